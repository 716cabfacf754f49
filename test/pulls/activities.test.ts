// A watcher's activities when the forge, a channel or the server does not do as usual.
import path from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { asyncLocalStorage, type Context } from '@temporalio/activity';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import type { Dependencies } from '../../src/activities/dependencies.js';
import { connectRun } from '../../src/activities/forge/forge-activity.js';
import { look } from '../../src/activities/pulls/look.js';
import { prepareFollowUp, reportOn } from '../../src/activities/pulls/runs.js';
import type { Watching } from '../../src/activities/pulls/watching.js';
import { environmentOf } from '../../src/activities/run/environment.js';
import { openAsks } from '../../src/domain/pulls/reviews.js';
import {
  afterStart,
  KEYS,
  newWatchState,
  withHandled,
  type Work,
} from '../../src/domain/pulls/state.js';
import { watcherSpec } from '../../src/domain/pulls/watch.js';
import { gateNotice } from '../../src/domain/render/notice.js';
import { initialState } from '../../src/domain/run/state.js';
import { AT_THE_START, type RunStatus, statusOf } from '../../src/domain/run/status.js';
import { putAnswers } from '../../src/forge/writes/answers.js';
import { Repository } from '../../src/git/repository.js';
import { Supervisor } from '../../src/processes/supervisor.js';
import { buildSpec } from '../../src/request/spec.js';
import { Home } from '../../src/store/home.js';
import { readRuns } from '../../src/worker/activities/branch-runs.js';
import { createWatcherActivities } from '../../src/worker/activities/watcher.js';
import { standInPeople } from '../forge/people.js';
import { StandIn } from '../forge/stand-in.js';
import { commitFiles, git } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

const hub = await StandIn.start();
const pull = { owner: 'acme', repo: 'app', number: 1 };
const { signal } = new AbortController();

/** The runs that the server still has. */
const statuses = new Map<string, RunStatus>();
const getHandle = (id: string) => ({
  async describe() {
    const status = statuses.get(id);
    if (!status) throw new WorkflowNotFoundError('Not found', id, undefined);
    return {
      status: { name: status.state === 'done' ? 'COMPLETED' : 'RUNNING' },
      memo: { status },
    };
  },
});
const server = { workflow: { getHandle } } as unknown as Client;

let watching: Watching;
let head: string;

beforeEach(async () => {
  statuses.clear();
  const { repo, site } = hub.open();
  git(repo, 'switch', '--create', 'topic');
  head = commitFiles(repo, { 'topic.txt': 'One\n' });
  git(repo, 'push', 'origin', 'topic');
  site.add({ title: 'Topic', pull: { head: 'topic', base: 'main' } });
  const agents = { idle: { type: 'command', command: ['true'] } };
  const dir = writeFiles(scratchDir(), { 'q.yaml': JSON.stringify({ agent: 'idle', agents }) });
  const [env, home] = [scratchEnv(hub.env), new Home(path.join(dir, 'home'))];
  const { spec: first } = await buildSpec(
    { id: 'w', repo, config: path.join(dir, 'q.yaml'), pr: 1, watch: true, allow: ['push'] },
    { env, home, fleet: null },
  );
  const spec = watcherSpec(first, { host: null, stopConditions: [] }, first.github!.pull!);
  watching = {
    ...(await connectRun(spec, env, signal)),
    ...environmentOf(spec, env, {}),
    remoteRepo: new Repository(spec.repo, env),
    signal,
    home,
    runs: readRuns({ home }, server),
  };
});

function serverHas(id: string, more: Partial<RunStatus> = {}): void {
  const spec = { ...watching.spec, id };
  statuses.set(id, {
    ...statusOf(spec, initialState({ spec }), AT_THE_START),
    first: 'w',
    ...more,
  });
}

async function review(...bodies: string[]) {
  const comments = bodies.map((body) => ({ path: 'topic.txt', line: 1, body }));
  await standInPeople(hub).review(pull, {
    by: 'maintainer',
    verdict: 'commented',
    body: '',
    comments,
  });
  return hub.site.pulls[0]!.pull!.reviews!.at(-1)!;
}

async function reviewWork(): Promise<Work> {
  const asks = openAsks(await watching.forge.listReviews(pull), () => false);
  return { kind: 'reviews', head, asks, keys: asks.flatMap(({ keys }) => keys) };
}

test('a thread whose first comment is deleted still gives work, unless it is resolved', async () => {
  const { comments } = await review('Open', 'Settled');
  for (const each of comments) each.id = hub.site.nextId();
  hub.site.pulls[0]!.pull!.resolved = [comments[1]!.thread];
  const input = { state: newWatchState(), work: await reviewWork() };
  const { run, moot } = await prepareFollowUp(watching, input);
  expect(run?.spec.task.text).toMatch(/> Open$/);
  expect(moot).toEqual([`c${comments[1]!.id}`]);
});

test('answers that their threads refuse go into one comment, and are not written again', async () => {
  await review('One', 'Two');
  const outcome = { commit: null, summary: 'Because.', replies: {} };
  const answers = { run: 'w-f1', work: await reviewWork(), outcome };
  const refusal = { status: 404, body: { message: 'Not Found' } };
  hub.fault = ({ route }) => (route.endsWith('/replies') ? refusal : undefined);
  await putAnswers({ ...watching, pull }, answers);
  hub.fault = undefined;
  await putAnswers({ ...watching, pull }, answers);
  const [issue] = hub.site.pulls;
  expect(issue!.comments.map(({ body }) => body.match(/Because/g)?.length)).toEqual([2]);
  expect(issue!.pull!.reviews).toHaveLength(1);
});

test('it sees a follow-up, and finds a new id, past one that the server has forgotten', async () => {
  await review('Why?');
  const work = await reviewWork();
  const begun = withHandled(newWatchState(), [KEYS.target(0, 'main')]);
  const state = afterStart(afterStart(begun, 'w-f1', work), 'w-f2', work);
  serverHas('w-f2');
  expect(await look(watching, state)).toMatchObject({ kind: 'rest', rest: { run: 'w-f2' } });
  expect((await prepareFollowUp(watching, { state, work })).run?.spec.id).toBe('w-f3');
});

function serverHasPushed(id: string): void {
  const github = { pushedTo: 'origin' } as RunStatus['github'];
  serverHas(id, { state: 'done', commit: head, base: hub.site.tipOf('main'), github });
}

test("a run that has pushed has done its part, also when the base's branch is gone", async () => {
  serverHasPushed('w-f1');
  expect((await reportOn(watching, { run: 'w-f1' })).checked?.commit).toBe(head);
  hub.fault = ({ route }) =>
    route.includes('/branches/') ? { status: 404, body: { message: 'Not Found' } } : undefined;
  const { shortfall, checked } = await reportOn(watching, { run: 'w-f1' });
  expect([shortfall, checked]).toEqual([null, undefined]);
});

test("a follow-up lifts a tester's doubts only if it could inherit them", async () => {
  serverHasPushed('w-f1');
  expect((await reportOn(watching, { run: 'w-f1' })).lastingDoubts).toBeUndefined();
  serverHasPushed('w');
  expect((await reportOn(watching, { run: 'w-f1' })).lastingDoubts).toEqual([]);
});

test('a slow notify command is waited for with heartbeats, or the server would start it again', async () => {
  const dir = scratchDir();
  const command = `until [ -e ${dir}/beat ]; do sleep 0.1; done`;
  const spec = {
    ...watching.spec,
    notify: { desktop: false, webhook: null, command, remindMs: null },
  };
  const deps = {
    home: watching.home,
    host: { name: 'here', repos: null },
    supervisor: new Supervisor(scratchDir()),
    fallbackEnv: watching.ownEnv,
    temporalEnv: {},
  } as Dependencies;
  const context = { cancellationSignal: signal, heartbeat: () => writeFiles(dir, { beat: '' }) };
  const gate = { id: 'watch-1', kind: 'watch' as const, text: 'Used up.', choices: ['stop'] };
  const notice = gateNotice({ id: 'w', description: 'Topic' }, gate, 'gate');
  const warnings = await asyncLocalStorage.run(context as unknown as Context, () =>
    createWatcherActivities(deps, server).notifyOfPull(spec, notice),
  );
  expect(warnings).toEqual([]);
});
