// Runs on a folder and on a URL, at whose moments `gc` takes all that it may, or is killed midway.
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import pRetry from 'p-retry';
import { listDir } from '../../../dist/store/files.js';
import { CHECKOUTS, COMMITS, FETCHES, ROLES, times, turnsOf } from '../../harness/moments.js';
import { done, settled } from '../../harness/patience.js';
import { makeRepository } from '../../harness/repository.js';
import { writeFiles } from '../../harness/setting.js';
import { Stage } from '../../harness/stage.js';
import { collect } from './collector.js';
import { PROMISES } from './promises.js';

const IN_A_RUN = times(1, [...turnsOf(ROLES), ...CHECKOUTS, ...COMMITS, 'check']);
const GCS = ['gc', 'killed gc', 'killed gc'];
const LONGEST_LIFE_MS = 60;
/** So long that it is kept in the repository, and not in the history. */
const LONG_TASK = 'Add notes. '.repeat(10_000);

/** Commands are not given again here: no server dies, so one that fails is gc's doing. */
function runner(trial, { collections, starts }) {
  const { setting, die } = trial;
  const agent = path.join(import.meta.dirname, 'agent.js');
  return (key, traps, work) => {
    const id = `${trial.id}-${key}`;
    async function gc(killAfterMs) {
      const collected = await collect(setting, killAfterMs);
      // An agent that stands still after its answer does not hold up its run.
      const { endedAt } = await setting.client.status(id).catch(() => ({}));
      collections.push({ beside: endedAt ? null : id, ...collected });
      return collected.killed ? 'kill -9 gc' : 'gc beside a run';
    }
    const faults = { gc, 'killed gc': () => gc(die.below(LONGEST_LIFE_MS)) };
    const stage = new Stage(trial, { id, agent, faults, env: { CHAOS_CLIENT: '1' } });
    async function start(request) {
      await stage.client.start(stage.request(request)).catch((error) => {
        starts.push({ id, error: error.message });
        return stage.start(request);
      });
      return settled(trial, id);
    }
    return stage.underFire({ traps }, () => work({ id, client: stage.client, start }));
  };
}

/** The mirror holds nothing of its own after a rejected run, so gc may take it from the next. */
async function onAUrl(trial, run, { origin }) {
  const { traps, pick } = trial.die;
  const repo = pathToFileURL(origin).href;
  const atTheStart = () => ({ ...traps(2, times(1, FETCHES), GCS), [`${pick(FETCHES)}.1`]: 'gc' });
  await run('rejected', atTheStart(), async ({ id, client, start }) => {
    await start({ repo });
    await client.reject(id);
    await settled(trial, id);
  });
  return run('url', { ...traps(6, IN_A_RUN, GCS), ...atTheStart() }, async ({ id, start }) => {
    await start({ repo, task: pick([LONG_TASK, 'Add notes']), yes: true });
    return done(trial, id);
  });
}

/** One run is cancelled and resumed. The person edits the checkout of the other, once it has ended. */
async function inAFolder(trial, run, { dir: repo }) {
  const { traps } = trial.die;
  const plan = () => ({ ...traps(6, IN_A_RUN, GCS), ...traps(1, IN_A_RUN, ['worker']) });
  const resumed = await run('resumed', plan(), async ({ id, client, start }) => {
    await start({ repo });
    await client.cancel(id);
    // The worker may be killed while it answers, which the person is told to try again.
    const shouldRetry = ({ error }) => error.message.includes('needs a worker');
    await Promise.all([collect(trial.setting), pRetry(() => client.resume(id), { shouldRetry })]);
    await settled(trial, id);
    await client.approve(id);
    return done(trial, id);
  });
  const edited = await run('edited', plan(), async ({ id, start }) => {
    await start({ repo, yes: true });
    return done(trial, id);
  });
  writeFiles(edited.worktree, { 'mine.md': 'Mine\n' });
  return { resumed, edited };
}

function has(git, object) {
  try {
    return git('cat-file', '-t', object) === 'blob';
  } catch {
    return false;
  }
}

async function play(trial) {
  const { setting } = trial;
  const repo = makeRepository(trial, { '.gitignore': '*.built\n' });
  const before = repo.digests();
  const seen = { collections: [], starts: [] };
  const run = runner(trial, seen);
  const remote = await onAUrl(trial, run, repo);
  const { resumed, edited } = await inAFolder(trial, run, repo);
  seen.collections.push(await collect(setting));

  const workOf = ({ id, branch }) => `${branch}:${id}.txt`;
  const halfRemoved = ['mirrors', 'caches', 'baselines'].flatMap((kind) =>
    listDir(path.join(setting.home, kind)).filter((name) => name.startsWith('.')),
  );
  return {
    ...seen,
    work: {
      'The unpushed branch in the mirror': has(setting.gitIn(remote.mirror), workOf(remote)),
      'The branch of the resumed run': has(repo.git, workOf(resumed)),
      "The person's edit": existsSync(path.join(edited.worktree, 'mine.md')),
    },
    left: [...halfRemoved, ...[remote.worktree, resumed.worktree].filter(existsSync)],
    user: { before, after: repo.digests() },
  };
}

export const gc = {
  // A gc works on the whole home.
  alone: true,
  play,
  promises: PROMISES,
  summary: (trials) =>
    `${trials.flatMap(({ collections }) => collections).flatMap(({ removed }) => removed).length} things removed`,
  sabotage: {
    /** Something takes the checkouts of a run that is at work. */
    greedy: {
      moment: 'reviewer-working',
      act({ trial, id }) {
        const link = path.join(trial.setting.home, 'runs', id, 'work');
        rmSync(path.join(link, `${id}.built`), { force: true });
      },
    },
  },
};
