// Runs that the last release left, in each state that a run can be in, finish on today's build.
import { existsSync, renameSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import PQueue from 'p-queue';
import type { RunStatus } from '../../src/client/index.js';
import { identify } from '../../src/processes/table.js';
import { StandIn } from '../forge/stand-in.js';
import { makeRemote } from '../support/cluster.js';
import { changedFiles, git } from '../support/repo.js';
import { until, writeFiles } from '../support/scratch.js';
import { refusal } from '../support/script.js';
import { type Scenario, standing, World } from '../support/world.js';
import { Release, type StartedRun } from './release.js';

const hub = await StandIn.start();
const world = new World(hub.env);
const { client } = world;
const release = new Release(world);
writeFiles(world.env.HOME!, { '.gitconfig': '[user]\nname = Tester\nemail = t@example.com\n' });

const forge = hub.open();
const remote = makeRemote();
const RUN = ['run', 'Add a file'];
const YES = [...RUN, '--yes'];
const TEAM = [...YES, '--plan-approval', 'none'];

const RELEASED_GATES = [
  'plan',
  'stop_condition',
  'stuck',
  'unverified',
  'agent_unavailable',
  'ownership',
  'sub_issue',
  'close',
  'disk',
  'host',
  'github',
  'budget',
];

interface Case extends Scenario {
  command?: string[];
  /** With the release's CLI. By default, the run goes on until it needs a person. */
  leave?: (run: StartedRun) => Promise<unknown>;
  /** What the run and its sub-issues then wait for. */
  leftAt: string;
  /** With today's client. */
  finish: (run: StartedRun) => unknown;
  /** What its commit changes. */
  changes?: string[];
  /** How many turns the implementers have in all, on both builds. */
  implemented?: number;
}

const standings = (status: RunStatus) => [status, ...status.children].map(standing).join(' ');

/** Answers the one gate that is open in a run or its sub-issues. */
const answer =
  (choice: string) =>
  async ({ id }: StartedRun) => {
    const status = await client.wait(id);
    const asking = [status, ...status.children].find(({ gates }) => gates.length > 0)!;
    await client.answer(asking.id, asking.gates[0]!.id, choice);
  };

const usage = { type: 'usage', inputTokens: 1, outputTokens: 1, costUsd: 2 };
const inMidTurn = ({ agent }: StartedRun) => agent.called('implementer');

/** The first turn writes a file and never ends. The second writes another. */
const interrupted = {
  implementer: [{ sh: 'echo Begun > first.txt', release: 'edited', holdUntil: 'never' }, {}],
};
const hasEdited = ({ agent }: StartedRun) =>
  until('the implementer has edited', () => existsSync(path.join(agent.stage, 'edited')));

const cases: Record<string, Case> = {
  plan: { command: RUN, leftAt: 'plan', finish: ({ id }) => client.approve(id) },

  'stop-condition': {
    command: [...YES, '--stop-if', 'Careful'],
    leftAt: 'stop_condition',
    finish: ({ id }) => client.clear(id, 'sc-1', 'Fine'),
  },

  stuck: {
    script: { reviewer: [refusal('F1'), refusal('F1'), {}] },
    leftAt: 'stuck',
    finish: answer('continue'),
    implemented: 3,
  },

  unverified: {
    config: { checks: [{ name: 'test', run: 'no-such-tool' }] },
    leftAt: 'unverified',
    finish: answer('accept'),
  },

  'agent-unavailable': {
    script: { reviewer: [{ error: { kind: 'auth' } }, {}] },
    leftAt: 'agent_unavailable',
    finish: answer('retry'),
  },

  budget: {
    command: [...YES, '--budget', '1'],
    script: { planner: [{ emit: [usage] }] },
    leftAt: 'budget',
    finish: answer('continue'),
  },

  github: {
    command: ['run', '--issue', '1', '--yes', '--allow', 'comment,push,pr'],
    repo: forge.repo,
    leftAt: 'github',
    finish: answer('retry'),
  },

  host: {
    command: [...YES, '--checkpoints', 'origin'],
    repo: remote.url,
    config: { limits: { backoff: '1ms' } },
    script: { implementer: [{ holdUntil: 'go' }] },
    async leave(run) {
      await inMidTurn(run);
      renameSync(remote.dir, `${remote.dir}.away`);
      run.agent.release('go');
      await release.quintet('wait', run.id);
      renameSync(`${remote.dir}.away`, remote.dir);
    },
    leftAt: 'host',
    finish: answer('retry'),
  },

  ownership: {
    command: TEAM,
    graph: [{ key: 'a' }],
    script: { 'a/implementer': [{ sh: 'echo a > shared' }] },
    leftAt: 'waiting ownership',
    finish: answer('reassign'),
    changes: ['shared'],
    implemented: 2,
  },

  close: {
    command: [...TEAM, '--confirm-close'],
    graph: [{ key: 'a' }],
    leftAt: 'waiting close',
    finish: answer('close'),
    changes: ['a/file'],
  },

  'sub-issue': {
    command: TEAM,
    graph: [{ key: 'a' }],
    script: { 'a/implementer': [{ holdUntil: 'never' }, {}] },
    async leave({ id, agent }) {
      await agent.called('a/implementer');
      await release.quintet('cancel', `${id}.a`);
      await until(
        'the lead asks',
        async () => (await release.quintet('status', id)).gates.length > 0,
      );
    },
    leftAt: 'sub_issue cancelled',
    finish: answer('retry'),
    changes: ['a/file'],
    implemented: 2,
  },

  // One sub-issue is integrated, one is in a turn, and one has yet to start.
  lead: {
    command: TEAM,
    graph: [{ key: 'a' }, { key: 'b', after: ['a'] }, { key: 'c', after: ['b'] }],
    script: { 'b/reviewer': [{ holdUntil: 'never' }, {}] },
    leave: ({ agent }) => agent.called('b/reviewer'),
    leftAt: 'running done running',
    finish: () => {},
    changes: ['a/file', 'b/file', 'c/file'],
    implemented: 3,
  },

  'mid-turn': {
    script: interrupted,
    leave: hasEdited,
    leftAt: 'running',
    finish: () => {},
    changes: ['change.txt', 'first.txt'],
    implemented: 2,
  },

  paused: {
    script: { implementer: [{ holdUntil: 'go' }] },
    async leave(run) {
      await inMidTurn(run);
      await release.quintet('pause', run.id);
      run.agent.release('go');
      await release.quintet('wait', run.id);
    },
    leftAt: 'paused',
    finish: ({ id }) => client.resume(id),
  },

  cancelled: {
    script: interrupted,
    leave: (run) => hasEdited(run).then(() => release.quintet('cancel', run.id)),
    leftAt: 'cancelled',
    finish: ({ id }) => client.resume(id),
    changes: ['change.txt', 'first.txt'],
    implemented: 2,
  },
};

/** These two make no commit. */
const others = {
  disk: { config: { limits: { freeDisk: '900PB' } }, leftAt: 'disk' },
  panel: {
    command: ['team', 'debug', 'It hangs', '--debuggers', '2', '--plan-approval', 'human'],
    script: {
      lead: [
        {
          raw: {
            assignments: ['A race', 'A cache'].map((title) => ({ title, brief: 'Test it.' })),
          },
        },
        { raw: { summary: 'Unsure.' } },
      ],
      '*/panelist': [{ raw: { summary: 'Unsure.', verdict: 'inconclusive' } }],
    },
    leftAt: 'plan',
  },
} satisfies Record<string, Omit<Case, 'finish'>>;

const all: [string, Omit<Case, 'finish'>][] = Object.entries({ ...cases, ...others });
const runs: Record<string, StartedRun> = {};
const left: Record<string, RunStatus> = {};
let oldWorker: number;
let newWorker: number;

beforeAll(async () => {
  forge.site.add({ title: 'Add a file' });
  const forbidden = { status: 403, body: { message: 'Forbidden' } };
  hub.fault = ({ route }) => (/^POST.*pulls$/.test(route) ? forbidden : undefined);

  ({ workerPid: oldWorker } = await release.quintet<{ workerPid: number }>('up'));
  const leaveOne = async ([id, { command = YES, leave, ...scenario }]: (typeof all)[number]) => {
    const run = (runs[id] = await release.start(id, scenario, command));
    await (leave?.(run) ?? release.quintet('wait', id));
    left[id] = await release.quintet('status', id);
  };
  await new PQueue({ concurrency: 4 }).addAll(all.map((each) => () => leaveOne(each)));

  hub.fault = undefined;
  ({ workerPid: newWorker } = await client.machine.up());
}, 900_000);

test('the release left runs at every kind of gate, and its worker has been replaced', () => {
  expect(Object.fromEntries(all.map(([id]) => [id, standings(left[id]!)]))).toEqual(
    Object.fromEntries(all.map(([id, { leftAt }]) => [id, leftAt])),
  );
  const kinds = Object.values(left).flatMap((status) =>
    [status, ...status.children].flatMap(({ gates }) => gates.map(({ kind }) => kind)),
  );
  expect(new Set(kinds)).toEqual(new Set(RELEASED_GATES));
  expect(newWorker).not.toBe(oldWorker);
  expect(identify(oldWorker)).toBeUndefined();
});

describe("on today's build", () => {
  test.each(Object.entries(cases))(
    '%s ends in a commit, and repeats no finished turn',
    async (id, each) => {
      const { finish, changes = ['change.txt'], implemented = 1 } = each;
      const run = runs[id]!;
      const turnsOf = (role: string) => run.agent.calls().filter((call) => call.role === role);
      await finish(run);
      const status = await client.wait(id);
      expect(standing(status)).toBe('done');

      const [repo, branch] =
        run.repo === remote.url
          ? [remote.dir, `refs/quintet/${id}/branch`]
          : [run.repo, status.branch];
      expect(git(repo, 'diff', '--name-only', 'main', status.commit!).split('\n')).toEqual(changes);
      expect(git(repo, 'rev-parse', branch)).toBe(status.commit);
      expect(turnsOf('implementer')).toHaveLength(implemented);
      const planned = turnsOf('planner').map(({ runId }) => runId);
      expect(planned).toEqual([...new Set(planned)]);

      // The story has what both builds did.
      const { events } = await client.show(id);
      expect(events.map(({ text }) => text).join('\n')).toMatch(
        /(Planned|plan was approved)[^]*Committed/,
      );
    },
  );

  test('the pull request that was refused is opened', () => {
    expect(forge.site.pulls).toHaveLength(1);
  });

  test('a run that has no room asks again, and can be ended', async () => {
    await answer('retry')(runs.disk!);
    expect((await client.wait('disk')).gates).toMatchObject([{ id: 'disk-2' }]);
    await answer('abort')(runs.disk!);
    expect(standing(await client.wait('disk'))).toBe('cancelled');
  });

  test('a panel ends in its report', async () => {
    await client.approve('panel');
    expect(standing(await client.wait('panel'))).toBe('done');
    expect((await client.show('panel')).report).toContain('Unsure.');
  });
});

describe("the release's CLI, with today's worker", () => {
  test("reads and approves a run of today's build", async () => {
    const { id, status } = await world.run({ request: { yes: false } });
    const { state, branch, gates } = status;
    expect(await release.quintet('status', id)).toMatchObject({ id, state, branch, gates });
    expect(await release.quintet('list')).toContainEqual(expect.objectContaining({ id, state }));
    expect(await release.quintet('inbox')).toMatchObject([{ runId: id, kind: 'plan' }]);
    expect(JSON.stringify(await release.quintet('show', id))).toContain('Write change.txt.');

    await release.quintet('approve', id);
    expect(standing(await release.quintet('wait', id))).toBe('done');
  });

  test("resumes a run that was cancelled on today's build, with its work", async () => {
    const run = await world.start({ script: interrupted });
    await hasEdited(run);
    await client.cancel(run.id);

    await release.quintet('resume', run.id);
    const status = await release.quintet('wait', run.id);
    expect(standing(status)).toBe('done');
    expect(changedFiles(run.repo, status.commit)).toEqual(['change.txt', 'first.txt']);
    expect(run.agent.calls('planner')).toHaveLength(1);
  });

  test('starts a run', async () => {
    const { id } = await release.start('from-the-release', {}, YES);
    expect(standing(await release.quintet('wait', id))).toBe('done');
  });

  test('has left the worker in place through all that, and so does its `up`', async () => {
    expect(await release.quintet('up')).toMatchObject({ workerPid: newWorker });
  });
});
