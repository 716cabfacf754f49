// Says of finished runs whether they are behind, queued or landed. Their workflows have ended, so
// this is read from the queues and from git, which also knows of a merge by hand.
import { runEnvironment } from '../../domain/environment.js';
import type { Behind, Delivery, PublishedDelivery } from '../../domain/landing/delivery.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { hasBranch, hasEnded, type RunStatus } from '../../domain/run/status.js';
import { isGitUrl } from '../../domain/git-url.js';
import { gitIn, lines } from '../../git/git.js';
import { checkpointOf } from '../../git/history/commits.js';
import { compareBranches } from '../../git/history/compare.js';
import { Repository, runRef } from '../../git/repository.js';
import type { Backend } from '../backend.js';
import { findRun } from '../reading/find-run.js';
import { lastQueue, type QueueReading, readQueue } from './queues.js';
import { watchAt, watchOf, withWatch } from './watchers.js';

type Standing = { contained: true } | { contained: false; behind?: Behind };

const LISTED_CONFLICTS = 20;
const REMEMBERED = 1000;

/** By the commits that were compared, since the board asks again and again. */
const compared = new Map<string, Promise<Standing>>();

/** A queue does not know that the run which it waits for has a gate open. */
export async function deliveryOf(backend: Backend, entry: PublishedDelivery): Promise<Delivery> {
  const { branch: _branch, requests: _requests, at: _at, ...delivery } = entry;
  const run = !entry.withdrawn && entry.run && (await findRun(backend, entry.run))?.status;
  if (!run || (run.state !== 'waiting' && run.state !== 'paused')) return delivery;
  const text = `${run.id} is making it fit, and waits for you: quintet watch ${run.id}`;
  return { ...delivery, state: 'waiting', text };
}

/** The commits of branches and of runs that `tip` has. One call answers for every run that has landed. */
async function mergedInto({ git }: Repository, tip: string): Promise<Set<string>> {
  const refs = ['refs/heads', runRef('*', 'commit')];
  const asked = ['for-each-ref', `--merged=${tip}`, '--format=%(objectname)', ...refs];
  return new Set(lines(await git(asked)));
}

async function compare(
  repo: Repository,
  status: RunStatus,
  onto: string,
  [head, tip]: [Checkpoint, Checkpoint],
): Promise<Standing> {
  const run = { first: status.first ?? status.id, base: status.base };
  const { contained, conflicts } = await compareBranches(repo, run, head, tip);
  if (contained) return { contained };
  const commits = Number(await repo.git(['rev-list', '--count', `${head.commit}..${tip.commit}`]));
  const behind = { onto, commits, conflicts: conflicts.slice(0, LISTED_CONFLICTS) };
  return { contained, behind: commits > 0 ? behind : undefined };
}

function once<T>(known: Map<string, T>, key: string, find: () => T): T {
  const value = known.get(key) ?? find();
  known.set(key, value);
  return value;
}

/** Reads each repository's branches, and each queue, once. */
export function deliveryReader(backend: Backend): (status: RunStatus) => Promise<RunStatus> {
  const env = runEnvironment(backend.options.env);
  const queues = new Map<string, Promise<QueueReading>>();
  const repositories = new Map<string, ReturnType<typeof open>>();
  const merged = new Map<string, Promise<Set<string>>>();

  async function open({ repo: root, gitDir: known }: RunStatus) {
    const common = ['--path-format=absolute', '--git-common-dir'];
    const gitDir = known ?? (await gitIn(root, { env }).revparse(common));
    const repo = new Repository({ root, gitDir, startDir: '.' }, env);
    const format = '--format=%(refname:lstrip=2) %(objectname) %(tree)';
    const listed = lines(await repo.git(['for-each-ref', format, 'refs/heads']));
    const rows = listed.map((line) => line.split(' '));
    return {
      repo,
      tips: new Map(rows.map(([name, commit = '', tree = '']) => [name, { commit, tree }])),
    };
  }

  async function standingOf(status: RunStatus, branch: string, onto: string) {
    const { repo, tips } = await once(repositories, status.repo, () => open(status));
    const tip = tips.get(onto);
    const head = tips.get(branch) ?? (await checkpointOf(repo, status.commit ?? ''));
    const isAsItWasLeft = tip?.commit === status.base && head.commit === status.commit;
    if (!tip || isAsItWasLeft) return undefined;
    if (compared.size > REMEMBERED) compared.clear();
    const key = [repo.spec.gitDir, onto, status.base, head.commit, tip.commit].join();
    return once(compared, key, async (): Promise<Standing> => {
      const landed = await once(merged, `${status.repo} ${onto}`, () =>
        mergedInto(repo, tip.commit),
      );
      return landed.has(head.commit)
        ? { contained: true }
        : compare(repo, status, onto, [head, tip]);
    });
  }

  const watches = new Map<string, ReturnType<typeof watchAt>>();
  const readWatch = (_: Backend, url: string) => once(watches, url, () => watchAt(backend, url));

  return async (status) => {
    const watch = hasEnded(status) ? await watchOf(backend, status, readWatch) : undefined;
    if (watch?.delivery) return withWatch(backend, status, watch);
    if (!hasBranch(status) || isGitUrl(status.repo)) return status;
    const first = status.first ?? status.id;
    const queue = lastQueue(backend, first);
    const onto = queue?.onto ?? status.onto;
    if (!onto) return status;
    const reading =
      queue && (await once(queues, queue.workflowId, () => readQueue(backend, queue)));
    const entry = reading?.entryOf(first);
    // The repository, or the commit, may be gone.
    const standing = await standingOf(status, entry?.branch ?? status.branch, onto).catch(
      () => undefined,
    );
    const said = entry && (await deliveryOf(backend, entry));
    if (standing?.contained && entry?.state !== 'queued') {
      const byHand = { state: 'landed', onto, text: `${onto} has this change.` } as const;
      return { ...status, onto, delivery: said?.commit && said.state === 'landed' ? said : byHand };
    }
    // A follow-up may have mended what it once waited for.
    const isRecent = entry && entry.at > (status.endedAt ?? '');
    const isOpen =
      entry?.state === 'queued' || (entry?.state === 'waiting' && isRecent && !entry.withdrawn);
    const behind = standing && !standing.contained && standing.behind;
    return { ...status, onto, delivery: isOpen ? said : null, ...(behind && { behind }) };
  };
}
