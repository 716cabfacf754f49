// A submodule's git directory is the agent's to write, and its settings can make git run any program
// or write anywhere. So the git commands that Quintet runs on submodules are confined too.
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { shellWord } from '../../domain/text.js';
import { sandboxFinder } from '../../sandbox/find-sandbox.js';
import { otherCredentials, registryCredentials } from '../../sandbox/needs/credentials.js';
import type { CheckoutPlace } from '../../store/checkout-place.js';
import type { Repository } from '../repository.js';

export interface Submodules {
  place: CheckoutPlace;
  setAside: string;
  repo: Repository;
  run: Pick<RunSpec, 'sandbox'>;
}

/** One that has worked is not tried again, so a busy machine cannot seem to have none. */
const findSandbox = sandboxFinder();

/** Gives `use` an environment whose `git` is confined, where there are submodules and a sandbox. */
export async function withConfinedGit<T>(
  { place, setAside, repo, run }: Submodules,
  use: (env: Environment) => Promise<T>,
): Promise<T> {
  const { env, spec } = repo;
  const isWanted = (run.sandbox?.mode ?? 'off') !== 'off' && existsSync(`${place.dir}/.gitmodules`);
  const sandbox = isWanted && (await findSandbox(env)).sandbox;
  if (!sandbox) return use(env);

  // Its proxy would slow the start of every command of the CLI.
  const { confineWith } = await import('../../sandbox/confine.js');
  mkdirSync(setAside, { recursive: true });
  const runs = path.dirname(path.dirname(place.link));
  const confine = confineWith(sandbox, {
    write: [place.dir, setAside],
    read: spec.later ? [spec.gitDir] : [spec.root, spec.gitDir],
    hide: [
      runs,
      ...(spec.later?.folders ?? []),
      ...otherCredentials(env),
      ...registryCredentials(env),
    ],
    sockets: [],
    guarded: [],
    hosts: [],
    anyPublicHost: false,
    ports: [],
    closed: [],
  });
  const confined = await confine({ command: ['git'], cwd: place.dir, env });
  const bin = mkdtempSync(path.join(os.tmpdir(), 'quintet-git-'));
  try {
    const start = `PATH=${shellWord(env.PATH ?? '')} exec ${confined.command.map(shellWord).join(' ')}`;
    writeFileSync(`${bin}/git`, `#!/bin/sh\n${start} -C "$(pwd -P)" "$@"\n`, { mode: 0o700 });
    return await use({ ...confined.env, PATH: `${bin}${path.delimiter}${env.PATH}` });
  } finally {
    confined.close();
    rmSync(bin, { recursive: true, force: true });
  }
}
