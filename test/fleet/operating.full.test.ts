import { randomBytes } from 'node:crypto';
import { renameSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { Connection } from '@temporalio/client';
import { Cluster, type Host, makeRemote, twoFreePorts } from '../support/cluster.js';
import { atEnd, until } from '../support/scratch.js';
import { standing } from '../support/world.js';

const newKey = () => randomBytes(32).toString('base64');
const [KEY, SECRET] = [newKey(), 'sk-the-workers-secret'];

const cluster = new Cluster();
let host: Host;
let [health, metrics] = ['', ''];
beforeAll(async () => {
  await cluster.start({ QUINTET_PAYLOAD_KEY: KEY });
  const ports = await twoFreePorts();
  [health, metrics] = [`127.0.0.1:${ports[0]}`, `127.0.0.1:${ports[1]}`];
  host = await cluster.host(['--turns', '1', '--checks', '1', '--runs', '5', '--health', health], {
    env: { QUINTET_METRICS: metrics, SOME_API_KEY: SECRET, GH_TOKEN: 'ghp_of_the_worker' },
  });
});

const found = async (query: string) =>
  (await cluster.temporal('workflow', 'list', '--query', query, '--output', 'json')).stdout;
const scrape = async () => (await fetch(`http://${metrics}/metrics`)).text();

test('a run is encrypted, searchable, measured and logged, and shrugs off bad signals', async () => {
  const { client } = cluster.world;
  const remote = makeRemote();
  const usage = { type: 'usage', inputTokens: 70, outputTokens: 5, costUsd: 0.25 };
  const run = await cluster.run(remote.url, {
    request: { id: 'sealed', task: 'Keep the marmalade private', yes: false },
    script: { explorer: [{ emit: [usage], sh: 'echo $SOME_API_KEY' }] },
  });
  expect(standing(await run.wait())).toBe('plan');
  const repo = remote.dir.replace(/\.git$/, '');
  const atGate = `QuintetGate = 'plan' AND QuintetState = 'waiting' AND QuintetStage = 'plan' AND QuintetRepo = '${repo}'`;
  await until('it is found at its gate', async () => (await found(atGate)).includes('"sealed"'));

  const signal = (name: string, ...input: string[]) =>
    cluster.temporal('workflow', 'signal', '--workflow-id', 'sealed', '--name', name, ...input);
  await signal('approvePlan');
  await signal('approvePlan', '--input', '{"revision": "1"}');
  await signal('approvePlan', '--input', 'not json', '--input-meta', 'encoding=text/unknown');
  await signal('approve', '--input', '{"revision": 1}');
  await signal('childReport', '--input', '{"kind": "cleared"}');
  await signal('hostFound', '--input', '{"host": "nowhere", "epoch": 9}');
  await signal('hostLost', '--input', 'null');
  await signal('leadReply', '--input', '7');
  await signal('approvePlan', '--input', '{"revision": 1}');
  await until('it is approved', async () => (await run.story()).includes('chose approve'));
  expect(standing(await run.wait())).toBe('done');
  const { events } = await client.show(run.id);
  expect(events.filter(({ kind }) => kind === 'ignored')).toHaveLength(8);
  await until('it has left its gate', async () => {
    const [waiting, done] = [
      await found("QuintetGate = 'plan'"),
      await found("QuintetState = 'done'"),
    ];
    return !waiting.includes('"sealed"') && done.includes('"sealed"');
  });

  const { stdout } = await cluster.temporal('workflow', 'show', '-w', 'sealed', '-o', 'json');
  const stored = stdout.replaceAll(/"data": *"(.*?)"/g, (_, data: string) => atob(data));
  expect(stored).toContain('"revision": 1');
  expect(stored).not.toMatch(/marmalade|change\.txt|Far Away/);
  const keyless = await cluster.world.cli(['status', 'sealed'], {
    env: { QUINTET_PAYLOAD_KEY: '' },
  });
  expect([keyless.exitCode, keyless.stderr]).toEqual([
    1,
    expect.stringContaining('QUINTET_PAYLOAD_KEY'),
  ]);
  const rotated = cluster.world.clientWith({ QUINTET_PAYLOAD_KEY: `${newKey()},${KEY}` });
  expect((await rotated.list())[0]).toMatchObject({ id: 'sealed', state: 'done' });

  const { env } = run.agent.calls()[0]!;
  expect(env.SOME_API_KEY).toBe(SECRET);
  expect(Object.keys(env).filter((name) => /TEMPORAL|PAYLOAD|GH_TOKEN/.test(name))).toEqual([]);
  expect((await cluster.world.cli(['logs', 'sealed'])).stdout).toContain('[$SOME_API_KEY]');
  expect(remote.git('log', '--all', '--patch')).not.toContain(SECRET);
  expect(host.log).toContainEqual(
    expect.objectContaining({ runId: 'sealed', activityType: 'commit' }),
  );

  const page = await scrape();
  expect(page).toMatch(
    /quintet_tokens_total\{[^}]*direction="input"[^}]*role="explorer"[^}]*\} 70/,
  );
  expect(page).toMatch(/quintet_cost_microusd_total\{[^}]*role="explorer"[^}]*\} 250000/);
  expect(page).toMatch(/quintet_stage_seconds_bucket\{[^}]*stage="implement"[^}]*le="3600"\} 1/);
  expect(page).toMatch(/quintet_rounds_total\{.*\} 1/);
  expect(page).toMatch(/quintet_runs_ended_total\{[^}]*state="done"[^}]*\} 1/);
  expect(page).toMatch(/temporal_activity_execution_latency/);
});

test('signals that come before any worker are taken in the order in which they came', async () => {
  const empty = new Cluster();
  await empty.start();
  const run = await empty.run(makeRemote().url);
  const signal = (name: string, ...input: string[]) =>
    empty.temporal('workflow', 'signal', '--workflow-id', run.id, '--name', name, ...input);
  for (const name of ['pause', 'resume', 'pause']) await signal(name);
  await signal('hostLost', '--input', '{"child": "nobody"}');

  await empty.host();
  await until(
    'it is paused',
    async () => standing(await empty.world.client.status(run.id)) === 'paused',
  );
  const { events } = await empty.world.client.show(run.id);
  expect(events.slice(0, 4).map(({ text }) => text)).toEqual([
    'A person paused the run.',
    'A person resumed the run.',
    'A person paused the run.',
    'hostLost was ignored. It names no sub-issue.',
  ]);
});

test("the worker's log hides its secrets", async () => {
  // Git names the remote in its error, and the failed step is logged.
  const checkpoints = makeRemote();
  const named = path.join(path.dirname(checkpoints.dir), SECRET);
  renameSync(checkpoints.dir, named);
  const run = await cluster.run(makeRemote().url, {
    config: { limits: { backoff: '1ms' } },
    request: { checkpoints: `file://${named}` },
    script: { explorer: [{ sh: `rm -r ${named}` }] },
  });
  expect(standing(await run.wait())).toBe('host');
  await run.answer('abort');
  expect(JSON.stringify(host.log)).toContain('[$SOME_API_KEY]');
  expect(JSON.stringify(host.log)).not.toContain(SECRET);
  expect(host.notJson).toEqual([]);
});

test('turns and checks have limits of their own', async () => {
  const { url } = makeRemote();
  const { client } = cluster.world;
  const thinking = await cluster.run(url, { script: { explorer: [{ holdUntil: 'go' }] } });
  await thinking.agent.called('explorer');
  const next = await cluster.run(url, {
    config: { checks: [{ name: 'other', run: 'true' }] },
    request: { yes: false },
  });
  await until('its baseline is taken while its turn waits', async () => {
    const checked = host.log.some(
      ({ runId, activityType, msg }) =>
        runId === next.id && activityType === 'baseline' && msg === 'Activity completed',
    );
    const doing = await client.activities(next.id);
    return checked && doing.some(({ action }) => action?.includes("the host's turns"));
  });
  expect(next.agent.calls()).toEqual([]);

  thinking.agent.release('go');
  expect([standing(await thinking.wait()), standing(await next.wait())]).toEqual(['done', 'plan']);
  await until('the open gate is counted', async () =>
    /quintet_open_gates\{[^}]*kind="plan"[^}]*\} 1/.test(await scrape()),
  );
});

test('heartbeats are few, and a cancellation still arrives', async () => {
  const { client } = cluster.world;
  const run = await cluster.run(makeRemote().url, {
    script: { explorer: [{ holdUntil: 'never' }] },
  });
  await run.agent.called('explorer');
  const connection = await Connection.connect({ address: cluster.address });
  atEnd(() => connection.close());
  const seconds = new Set<number>();
  await until('the turn has sent three', async () => {
    const { pendingActivities } = await connection.workflowService.describeWorkflowExecution({
      namespace: 'default',
      execution: { workflowId: run.id },
    });
    const turn = pendingActivities.find(({ activityType }) => activityType?.name === 'explore');
    if (turn?.lastHeartbeatTime) seconds.add(Number(turn.lastHeartbeatTime.seconds));
    return seconds.size === 3;
  });
  expect(Math.max(...seconds) - Math.min(...seconds)).toBeGreaterThanOrEqual(8);
  expect(await client.cancel(run.id)).toMatchObject({ state: 'cancelled', decision: 'taken' });
});

test('a worker is healthy without its server, but not ready', async () => {
  const ask = async (route: string) => (await fetch(`http://${health}${route}`)).status;
  expect([await ask('/healthz'), await ask('/readyz')]).toEqual([200, 200]);
  await cluster.stop();
  expect([await ask('/healthz'), await ask('/readyz')]).toEqual([200, 503]);
});

test.each([
  [['--turns', '0'], {}, '--turns must be'],
  [['--checks', 'many'], {}, '--checks must be'],
  [['--metrics', '9464'], {}, '127.0.0.1:9464'],
  [[], { TEMPORAL_ADDRESS: '' }, 'Set TEMPORAL_ADDRESS'],
  [[], { QUINTET_PAYLOAD_KEY: 'hunter2' }, 'openssl rand'],
])('worker %j with %j is refused', async (args, env, mend) => {
  const { exitCode, stderr } = await cluster.world.cli(['worker', ...args], { env });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(mend)]);
});
