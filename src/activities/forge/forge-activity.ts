// What the forge's activities share. They return errors and do not throw, so that the workflow can
// schedule the retry. Each write checks its own authority, whatever the workflow asked for.
import type { Environment } from '../../domain/environment.js';
import { known, QuintetError } from '../../domain/errors.js';
import { type Attempted, forgeOf } from '../../domain/forge/forge.js';
import { type Authority, may } from '../../domain/forge/authority.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { troubleOf } from '../../forge/errors.js';
import type { ConnectedRun } from '../../forge/forge.js';
import { connect } from '../../forge/providers.js';

export interface ForgeDependencies {
  /** With the token that agents do not get. */
  ownEnv: Environment;
  signal: AbortSignal;
  redacted<T>(value: T): T;
}

export async function connectRun(
  spec: RunSpec,
  env: Environment,
  signal: AbortSignal,
): Promise<ConnectedRun> {
  const forgeSpec = known(forgeOf(spec), 'forge');
  const forge = await connect(env, forgeSpec.choice, signal);
  if (forge.host !== forgeSpec.host) {
    throw new QuintetError(
      `The run is on ${forgeSpec.host}, but ${forge.provider.addressSetting} now leads to ${forge.host}.`,
      `Set it back to ${forgeSpec.host}.`,
    );
  }
  return { forge, spec, forgeSpec };
}

/** `work` gets its input with the secrets hidden, because that text may be published. */
export function forgeActivity<Input extends object, Output, Deps extends ForgeDependencies>(
  authority: Authority | null,
  work: (run: ConnectedRun, input: Input, deps: Deps) => Promise<Output>,
) {
  return async (deps: Deps, input: Input & { spec: RunSpec }): Promise<Attempted<Output>> => {
    const { spec } = input;
    const forgeSpec = known(forgeOf(spec), 'forge');
    try {
      if (authority && !may(forgeSpec, authority)) {
        throw new QuintetError(
          `"${authority}" is not allowed.`,
          `Start a run with --allow ${authority}.`,
        );
      }
      const run = await connectRun(spec, deps.ownEnv, deps.signal);
      return { value: await work(run, deps.redacted(input), deps) };
    } catch (error) {
      deps.signal.throwIfAborted();
      return { trouble: deps.redacted(troubleOf(error)) };
    }
  };
}
