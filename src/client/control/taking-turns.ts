// Several pull requests, judged a few at a time, since each needs a checkout and a set-up of its own.
import { existsSync, statfsSync } from 'node:fs';
import path from 'node:path';
import bytes from 'bytes';
import { runEnvironment } from '../../domain/environment.js';
import { InputError, QuintetError } from '../../domain/errors.js';
import { isGitUrl } from '../../domain/git-url.js';
import { hasEnded, type RunStatus } from '../../domain/run/status.js';
import { gitIn, lines } from '../../git/git.js';
import { readConfig } from '../../request/files/config-file.js';
import { itemNamed } from '../../request/forge/addresses.js';
import { locateRepository } from '../../request/repository/local.js';
import { checkOptions, type RunRequest } from '../../request/request.js';
import { checkoutPlace } from '../../store/checkout-place.js';
import type { Backend } from '../backend.js';
import type { Started } from './starting.js';

const MOST_CHECKOUTS = 3;

type Pull = NonNullable<RunRequest['pr']>;

/** A pull request's run as it ended or came to wait, or why it has none. */
export type Turn = { pr: Pull } & ({ status: RunStatus } | { error: Error });

interface Runs {
  start(request: RunRequest): Promise<Started>;
  wait(id: string): Promise<RunStatus>;
}

const nearestExisting = (dir: string): string =>
  existsSync(dir) ? dir : nearestExisting(path.dirname(dir));

/** Each checkout is taken to need the tracked files, and `limits.freeDisk` for its set-up. */
async function roomForCheckouts({ options }: Backend, request: RunRequest, least: number) {
  // The host that takes a URL's run looks at its own disk.
  if (isGitUrl(request.repo ?? '')) return MOST_CHECKOUTS;
  const env = runEnvironment(options.env);
  const repo = await locateRepository(request.repo ?? '.', env);
  const { limits } = await readConfig(repo.root, env, request.config, repo.startDir);
  const listed = await gitIn(repo.root, { env })(['ls-tree', '-r', '-l', 'HEAD'], { allow: [128] });
  const sizes = lines(listed).map((line) => Number(line.split(/\s+/, 4)[3]) || 0);
  const each = sizes.reduce((sum, size) => sum + size, limits.freeDisk);

  const { folder } = checkoutPlace(options.home, { id: 'any', repo }, 'verify', env);
  const disk = nearestExisting(folder);
  const { bavail, bsize } = statfsSync(disk);
  const room = Math.floor((bavail * bsize) / each);
  if (room >= least) return Math.min(room, MOST_CHECKOUTS);
  throw new QuintetError(
    `A pull request needs ${bytes.format(each * least)} free (its files, and limits.freeDisk), and ${disk} has ${bytes.format(bavail * bsize)}.`,
    "Make room: `quintet close ID` removes an ended run's checkouts.",
  );
}

export async function takeTurns(
  backend: Backend,
  runs: Runs,
  { request, pulls }: { request: RunRequest; pulls: Pull[] },
  onStart?: (started: Started) => void,
): Promise<Turn[]> {
  if (request.id !== undefined) {
    throw new InputError(
      'Each --pr is a run of its own, so several take no --id.',
      'Leave it out.',
    );
  }
  for (const pr of pulls) {
    itemNamed('--pr', pr);
    checkOptions({ ...request, pr });
  }
  // Agents read in a checkout of their own.
  const checkouts = request.panel || request.verify?.review ? 2 : 1;
  const atOnce = Math.floor((await roomForCheckouts(backend, request, checkouts)) / checkouts);

  const error = new QuintetError(
    'It was not started, because those before it wait for you.',
    'Answer them (`quintet inbox`), and ask again.',
  );
  const turns = [...new Set(pulls)].map((pr): Turn => ({ pr, error }));
  const queue = turns.entries();
  async function takeNext(): Promise<void> {
    for (const [index, { pr }] of queue) {
      try {
        const started = await runs.start({ ...request, pr });
        onStart?.(started);
        const status = await runs.wait(started.status.id);
        turns[index] = { pr, status };
        // It keeps its checkout.
        if (!hasEnded(status)) return;
      } catch (thrown) {
        if (!(thrown instanceof Error)) throw thrown;
        turns[index] = { pr, error: thrown };
      }
    }
  }
  await Promise.all(Array.from({ length: atOnce }, takeNext));
  return turns;
}
