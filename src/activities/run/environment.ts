import { type Environment, redactor, withoutOwnSecrets } from '../../domain/environment.js';
import type { RunSpec } from '../../domain/run/spec.js';

export interface RunEnvironment {
  /** For agents, checks and hooks. */
  env: Environment;
  /** For Quintet's own calls to other services: it has the tokens that `env` lacks. */
  ownEnv: Environment;
  /** Hides the secrets in a text, or in every text of a JSON value. */
  redacted: <T>(value: T) => T;
}

/** The person who started the run is the author. A host with no identity commits as them too. */
export function identityOf({ repo }: Pick<RunSpec, 'repo'>, env: Environment): Environment {
  if (!repo.remote) return {};
  const { name, email } = repo.remote.author;
  return {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: env.GIT_COMMITTER_NAME || name,
    GIT_COMMITTER_EMAIL: env.GIT_COMMITTER_EMAIL || email,
  };
}

/** `secrets` are further values to hide, and `hideFound` hides those that a scan has found. */
export function environmentOf(
  spec: RunSpec,
  shell: Environment,
  secrets: Environment,
  hideFound = (text: string) => text,
) {
  const ownEnv = { ...shell, ...identityOf(spec, shell) };
  const hideKnown = redactor({ ...secrets, ...ownEnv });
  const redact = (text: string) => hideFound(hideKnown(text));
  const hide = (_key: string, each: unknown) => (typeof each === 'string' ? redact(each) : each);
  const redacted = <T>(value: T) =>
    (typeof value === 'string' ? redact(value) : JSON.parse(JSON.stringify(value, hide))) as T;
  return { env: withoutOwnSecrets(ownEnv), ownEnv, redacted } satisfies RunEnvironment;
}
