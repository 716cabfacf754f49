// What the client does with a run's files on this machine.
import { createReadStream } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { runEnvironment } from '../domain/environment.js';
import { messageOf, QuintetError } from '../domain/errors.js';
import type { RunSpec } from '../domain/run/spec.js';
import { mirrorGoneText } from '../domain/upkeep/retention.js';
import { ensureMirror, fetchCommit } from '../git/remote/mirror.js';
import { branchRef } from '../git/branches.js';
import { Checkout } from '../git/checkout/checkout.js';
import { whyGone } from '../git/missing-repository.js';
import { Repository } from '../git/repository.js';
import { WorkCheckout } from '../git/checkout/work-checkout.js';
import { checkoutPlace } from '../store/checkout-place.js';
import { FoundSecrets } from '../store/found-secrets.js';
import type { Backend } from './backend.js';
import type { RunStatus } from '../domain/run/status.js';
import { remoteChange } from './reading/remote-runs.js';

export function workOf({ options }: Backend, spec: RunSpec): WorkCheckout {
  const here = options.home.locate(spec.repo);
  const repo = new Repository(here, runEnvironment(options.env));
  return new WorkCheckout(checkoutPlace(options.home, spec, 'work', repo.env), repo, spec);
}

/** For a run whose mirror `gc` has removed. */
async function refetchedChange(repo: Repository, { id, repo: url, commit }: RunStatus) {
  if (!commit) return { repo, to: undefined };
  await ensureMirror(repo, url);
  await fetchCommit(repo, commit).catch((error: unknown) => {
    const failure = `Its commit ${commit} cannot be fetched from there: ${messageOf(error)}`;
    throw new QuintetError(`${mirrorGoneText(id, url)} ${failure}`);
  });
  return { repo, to: commit };
}

async function localChange(backend: Backend, spec: RunSpec, status: RunStatus) {
  const work = workOf(backend, spec);
  if (status.removed?.mirror) return refetchedChange(work.repo, status);
  const gone = whyGone(work.repo.spec);
  if (gone) throw new QuintetError(gone);
  // A lead's change so far is what it has integrated.
  const integrated =
    status.subIssues.length > 0 &&
    (await work.repo.commitAt(branchRef({ ...spec, branch: status.branch })));
  const to =
    status.commit ??
    status.verifies?.commit ??
    (integrated ? integrated.commit : undefined) ??
    (work.exists() ? await work.peek() : (await work.lastCheckpoint()).tree);
  return { repo: work.repo, to };
}

/** The change as a patch that `git apply` takes: the commit, or else the files as they are now. */
export async function* patchOf(
  backend: Backend,
  spec: RunSpec,
  status: RunStatus,
): AsyncGenerator<Buffer> {
  const { repo, to } = await (backend.isElsewhere(status)
    ? remoteChange(backend, status)
    : localChange(backend, spec, status));
  if (!to) return;
  const dir = await mkdtemp(path.join(os.tmpdir(), 'quintet-diff-'));
  try {
    const file = path.join(dir, 'patch');
    await repo.writeDiff(status.base, to, file, ['--binary']);
    const secrets = new FoundSecrets(backend.options.home, spec.id);
    // Latin-1 gives back every byte as it was.
    if (secrets.any) yield Buffer.from(secrets.hide(await readFile(file, 'latin1')), 'latin1');
    else yield* createReadStream(file);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** Removes the checkouts, after saving whatever a person has left in them. Says where that is. */
export async function removeCheckouts(
  backend: Backend,
  spec: RunSpec,
  names = ['verify'],
): Promise<string[]> {
  const { home } = backend.options;
  const work = workOf(backend, spec);
  await work.close('Edits made before closing');
  for (const name of names.filter((each) => each !== 'work')) {
    await new Checkout(checkoutPlace(home, spec, name, work.repo.env), work.repo, spec).remove();
  }
  return work.notices.take();
}
