// Makes the parts of a run for one attempt of an activity. Each activity names those that it takes.
import os from 'node:os';
import type { Lease, RunSpec } from '../../domain/run/spec.js';
import { Checkout } from '../../git/checkout/checkout.js';
import { WorkCheckout } from '../../git/checkout/work-checkout.js';
import { Repository } from '../../git/repository.js';
import { checkoutPlace } from '../../store/checkout-place.js';
import { FoundSecrets } from '../../store/found-secrets.js';
import { loadEnvironment } from '../../store/run-environment.js';
import { logFile } from '../../store/run-log.js';
import type { Dependencies } from '../dependencies.js';
import { CheckpointSync } from '../host/checkpoint-sync.js';
import { commandRunner } from './commands.js';
import { environmentOf } from './environment.js';
import { RunOutput } from './output.js';
import { RunSandbox } from '../sandbox/run-sandbox.js';
import { Services } from '../sandbox/services.js';

export function partsOf(deps: Dependencies, given: RunSpec, signal: AbortSignal, lease?: Lease) {
  const { home } = deps;
  const spec = { ...given, repo: home.locate(given.repo) };
  const shell = loadEnvironment(home, spec.id) ?? deps.fallbackEnv;
  const secrets = new FoundSecrets(home, spec.id);
  const environment = environmentOf(spec, shell, deps.temporalEnv, secrets.hide);
  const { env, ownEnv, redacted } = environment;
  const output = new RunOutput(logFile(home, spec.id), redacted);
  const repo = new Repository(spec.repo, env);
  // The same repository with Quintet's tokens, for fetching and pushing.
  const remoteRepo = new Repository(spec.repo, ownEnv);
  const checkout = (name: string) => new Checkout(checkoutPlace(home, spec, name, env), repo, spec);
  const work = new WorkCheckout(checkoutPlace(home, spec, 'work', env), repo, spec);
  const checkouts = { repo, work, verify: checkout('verify'), checkout };
  // Where the run, and the programs that it starts, write.
  const temporary = [os.tmpdir(), env.TMPDIR || '/tmp'];
  const folders = [home.root, work.place.folder, spec.repo.gitDir, ...temporary];
  const run = { ...deps, ...environment, spec, signal, output, remoteRepo, secrets };
  const sync = new CheckpointSync(run, lease ?? { host: deps.host.name, epoch: 1 });
  const sandbox = new RunSandbox({ ...run, repo });
  const services = new Services({ ...run, checkout });
  const command = commandRunner(deps, { ...run, sandbox, services }, folders);
  return { ...run, ...checkouts, folders, sync, sandbox, services, command };
}

export type RunParts = ReturnType<typeof partsOf>;
