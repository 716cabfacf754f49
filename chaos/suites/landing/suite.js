// Three runs from one base get a follow-up each, and land at once while the person commits.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CRASHES } from '../../harness/faults.js';
import { COMMITS, MERGES, times, turnsOf } from '../../harness/moments.js';
import { done, insisting } from '../../harness/patience.js';
import { commitsIn } from '../../harness/record.js';
import { makeRepository } from '../../harness/repository.js';
import { writeFiles } from '../../harness/setting.js';
import { Stage } from '../../harness/stage.js';
import { PROMISES } from './promises.js';

/** Two write to one file, and so conflict. */
const FILES = { a: 'own.txt', b: 'shared.txt', c: 'shared.txt' };
const WITH_GIT = ['git', 'git', 'git and worker', ...CRASHES];

function plansFor({ traps, below, pick }) {
  const blind = () => ({ afterMs: below(20_000), fault: pick(CRASHES) });
  const inARun = () => ({
    ...traps(1, times(1, [...turnsOf(['implementer', 'reviewer']), 'check']), CRASHES),
    ...traps(1, times(1, ['implementer-working', 'reviewer-working']), ['agent']),
    ...traps(2, times(1, COMMITS), WITH_GIT),
  });
  return {
    first: { traps: inARun() },
    followUp: { traps: inARun(), blind: blind() },
    landing: {
      traps: {
        ...traps(2, times(1, ['check', ...MERGES]), CRASHES),
        ...traps(1, times(1, COMMITS), WITH_GIT),
        ...traps(1, times(1, ['before-forward', 'after-forward']), WITH_GIT),
      },
      blind: blind(),
    },
  };
}

/** A command that a kill cuts short may have started it already. */
async function followUp({ trial, client, id }) {
  const exists = async () =>
    (await client.status(`${id}-f1`).catch((error) => {
      if (error.name !== 'InputError') throw error;
    })) !== undefined;
  await insisting(async () => (await exists()) || client.followUp(id, 'Add another line'));
  await done(trial, `${id}-f1`);
}

function commitAsPerson({ dir, git }, name) {
  return insisting(() => {
    writeFiles(dir, { [name]: 'Mine\n' });
    git('add', name);
    git('commit', '--only', '--message=Mine', name);
    return git('rev-list', '-1', 'main', '--', name);
  });
}

function historyOf(repo, start) {
  const { lines, dir } = repo;
  const files = lines('ls-tree', '--name-only', 'main').filter((name) => name.endsWith('.txt'));
  const positions = lines('for-each-ref', '--format=%(refname)', 'refs/heads').flatMap((branch) =>
    commitsIn(repo, '--walk-reflogs', branch).flatMap((position) =>
      position.commit === start ? [] : { branch, ...position },
    ),
  );
  const main = {
    commits: lines('rev-list', 'main'),
    merges: lines('rev-list', '--merges', 'main'),
    messageLines: lines('log', '--format=%B', 'main'),
    fileLines: files.flatMap((name) => readFileSync(path.join(dir, name), 'utf8').split('\n')),
  };
  return { main, positions };
}

async function play(trial) {
  const { die, signal } = trial;
  const repo = makeRepository(trial);
  const [start, before] = [repo.git('rev-parse', 'main'), repo.edits()];
  const agent = path.join(import.meta.dirname, 'agent.js');
  const stages = Object.entries(FILES).map(([key, file]) => {
    const stage = new Stage(trial, { id: `${trial.id}-${key}`, agent, scenario: { file } });
    return Object.assign(stage, { repo, plans: plansFor(die) });
  });
  const each = (phase, work) =>
    Promise.all(stages.map((stage) => stage.underFire(stage.plans[phase], () => work(stage))));

  await each('first', async (stage) => {
    await stage.start({ repo: repo.dir, yes: true });
    await done(trial, stage.id);
  });
  await each('followUp', followUp);
  const earlier = await commitAsPerson(repo, 'mine.md');
  const [later, landed] = await Promise.all([
    sleep(die.below(10_000)).then(() => commitAsPerson(repo, 'later.md')),
    each('landing', ({ client, id }) => insisting(() => client.land([id], { signal }))),
  ]);
  const checks = stages.flatMap((stage) => stage.checks());
  return {
    runs: stages.map(({ id }, index) => ({ id, delivery: landed[index][0].delivery })),
    ...historyOf(repo, start),
    checkedTrees: checks.filter(({ passed }) => passed).map(({ tree }) => tree),
    personsCommits: [earlier, later],
    user: { before, after: repo.edits() },
  };
}

export const landing = {
  alone: true,
  play,
  promises: PROMISES,
  summary: (trials) =>
    `${trials.flatMap(({ runs }) => runs).length} branches, ${trials.flatMap(({ positions }) => positions).length} positions in reflogs`,
  sabotage: {
    /** A branch is put at a tree that no check has seen. */
    branch: {
      moment: 'before-forward',
      act: ({ repo }) => repo.git('branch', '--force', 'unchecked', 'refs/stash'),
    },
  },
};
