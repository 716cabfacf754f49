// `npm run histories` saves the history of each scenario that has none yet. A saved one stands for
// runs in flight on a released build, so it is never recorded again.
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { queueName } from '../../src/client/branch/queues.js';
import { commitOn, does } from '../branch/support.js';
import { outage, StandIn } from '../forge/stand-in.js';
import { Cluster, makeRemote } from '../support/cluster.js';
import { repoWithHeldHook } from '../support/held-hook.js';
import { doubted, FEE, feeFix, feeTests, writes } from '../support/proofs.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { until, writeFiles } from '../support/scratch.js';
import { refusal, ScriptedAgent } from '../support/script.js';
import { standing, World } from '../support/world.js';
import { watcherId } from '../../src/store/watchers.js';
import { standInPeople } from '../forge/people.js';
import { deliverySays } from '../pulls/support.js';
import { makeHistory, outcomesIn, SOLVE, startEval } from '../eval/support.js';

const hub = await StandIn.start();
const world = new World(hub.env);
const { client } = world;
const cluster = new Cluster();
const here = path.dirname(fileURLToPath(import.meta.url));

/** Each plays a run, and gives the ids of the workflows to save. */
const scenarios: Record<string, () => Promise<string[]>> = {
  async 'revise-and-repair'() {
    const run = await world.run({
      request: { yes: false },
      script: { reviewer: [refusal('F1'), {}] },
    });
    await run.answer('revise', 'Again');
    await client.approve(run.id, { revision: 1 }).catch(() => {});
    expect(standing(await run.answer('approve'))).toBe('done');
    return [run.id];
  },

  async 'set-up-beside-readers'() {
    const agent = new ScriptedAgent({ explorer: [{ error: { kind: 'auth' }, release: 'go' }, {}] });
    const there = (name: string) => `[ -e '${agent.stage}/${name}' ]`;
    const run = await world.run({
      config: {
        agents: { scripted: { type: 'command', command: agent.command, sandbox: true } },
        setup: `until ${there('go')}; do sleep 0.1; done; ${there('mended')}`,
      },
    });
    expect([standing(run.status), standing(await run.answer('retry'))]).toEqual([
      'agent_unavailable',
      'unverified',
    ]);
    agent.release('mended');
    expect(standing(await run.answer('retry'))).toBe('done');
    return [run.id];
  },

  async 'every-gate'() {
    const usage = { type: 'usage', inputTokens: 1, outputTokens: 1, costUsd: 2 };
    const errors = ['overloaded', 'auth'].map((kind) => ({ error: { kind } }));
    const run = await world.run({
      request: { budget: 1, stopIf: ['Careful'], sequential: true },
      config: { checks: [{ name: 'test', run: 'false' }], limits: { backoff: '10ms' } },
      script: {
        explorer: [...errors, { emit: [usage] }],
        reviewer: [refusal('F1'), refusal('F1'), {}],
      },
    });
    for (const choice of ['retry', 'continue', 'replan', 'approve', 'retry', 'accept']) {
      await run.answer(choice);
    }
    await client.clear(run.id, 'sc-1', 'Fine');
    expect(standing(await run.wait())).toBe('done');
    return [run.id];
  },

  async 'sub-issues'() {
    const run = await world.run({
      graph: [
        { key: 'a', owns: [] },
        { key: 'b', startConditions: ['Ready'] },
      ],
      request: { confirmClose: true, budget: 1 },
      script: { '*/implementer': [{ sh: 'echo $KEY > shared' }] },
    });
    const answer = async (key: string, gate: string, choice: string) => {
      await client.answer(key ? `${run.id}.${key}` : run.id, gate, choice);
      return run.wait();
    };
    await client.clear(run.id, 'b-start-1', 'Yes');
    await run.wait();
    await client.cancel(`${run.id}.b`);
    await run.wait();
    await answer('', 'sub_issue-1', 'retry');
    await answer('b', 'ownership-2', 'reassign');
    await answer('a', 'close-1', 'close');
    await answer('b', 'close-1', 'close');
    expect(standing(await answer('b', 'close-2', 'close'))).toBe('done');
    return [run.id, `${run.id}.b`];
  },

  async panel() {
    const assignments = ['A race', 'A cache'].map((title) => ({ title, brief: 'Test it.' }));
    const tested = { summary: 'Unsure.', verdict: 'inconclusive' };
    const run = await world.run({
      request: { panel: { template: 'debug', size: 2 }, planApproval: 'human', yes: false },
      script: {
        lead: [{ raw: { assignments } }, { raw: { summary: 'Unsure.' } }],
        '*/panelist': [{ raw: tested }],
      },
    });
    expect(standing(await run.answer('approve'))).toBe('done');
    return [run.id];
  },

  async github() {
    const { repo, site } = hub.open();
    site.add({ title: 'Add a file', body: '## Stop conditions\n- [ ] Careful' });
    const faults = [outage, { status: 403, body: { message: 'Forbidden' } }];
    hub.fault = ({ route }) => (/^POST.*pulls$/.test(route) ? faults.shift() : undefined);
    const run = await world.run({
      repo,
      graph: [{ key: 'a' }],
      request: { issue: 1, allow: ['comment', 'issues', 'push', 'pr'] },
      config: { notify: { command: 'true', remind: '10ms' }, limits: { backoff: '10ms' } },
    });
    await client.clear(run.id, 'sc-1', 'Fine');
    expect(standing(await run.wait())).toBe('github');
    expect(standing(await run.answer('retry'))).toBe('done');
    return [run.id, `${run.id}.a`];
  },

  async intake() {
    const { repo, site } = hub.open();
    site.add({ title: 'Add a file', labels: ['quintet'] });
    const intakes = await client.intakes();
    const { id } = await intakes.add({ label: 'quintet', repo, config: world.arrange().config });
    await until('it has looked', async () => (await intakes.list())[0]?.last !== null);
    await intakes.remove(id);
    const [started] = (await world.history('acme-app-1')).events!;
    return [started!.workflowExecutionStartedEventAttributes!.parentWorkflowExecution!.workflowId!];
  },

  async fleet() {
    await cluster.start();
    const remote = makeRemote();
    const first = await cluster.host();
    const run = await cluster.run(remote.url, {
      graph: [{ key: 'a' }],
      config: { limits: { backoff: '1ms' } },
      script: { 'a/implementer': [{ holdUntil: 'never' }, { holdUntil: 'go' }] },
    });
    await run.agent.called('a/implementer');
    await first.destroy();
    await cluster.host();
    await run.agent.called('a/implementer', 2);
    renameSync(remote.dir, `${remote.dir}.away`);
    run.agent.release('go');
    expect(standing((await run.wait()).children[0]!)).toBe('host');
    renameSync(`${remote.dir}.away`, remote.dir);
    await cluster.world.client.answer(`${run.id}.a`, 'host-1', 'retry');
    expect(standing(await run.wait())).toBe('done');
    return [run.id, `${run.id}.a`];
  },

  async 'low-disk'() {
    const run = await world.run({ config: { limits: { freeDisk: '900PB' } } });
    expect(standing(await run.answer('abort'))).toBe('cancelled');
    return [run.id];
  },

  async 'pause-in-mid-turn'() {
    const run = await world.start({ script: { implementer: [{ holdUntil: 'go' }] } });
    await run.agent.called('implementer');
    await client.pause(run.id);
    run.agent.release('go');
    expect(standing(await run.wait())).toBe('paused');
    await client.resume(run.id);
    expect(standing(await run.wait())).toBe('done');
    return [run.id];
  },

  async 'known-green'() {
    const { repo } = await world.run();
    const run = await world.run({ repo });
    expect(standing(run.status)).toBe('done');
    return [run.id];
  },

  async 'steer-and-cancel'() {
    const run = await world.start({ script: { implementer: [{ holdUntil: 'never' }] } });
    await run.agent.called('implementer');
    await client.tell(run.id, 'Hello');
    await client.pause(run.id);
    await client.resume(run.id);
    expect(standing(await client.cancel(run.id))).toBe('cancelled');
    return [run.id];
  },

  async 'steered-team'() {
    const hook = repoWithHeldHook();
    const graph = [{ key: 'a' }, { key: 'b', after: ['a'] }];
    const run = await world.start({ repo: hook.repo, graph, request: { planApproval: 'none' } });
    await hook.reached();
    await client.tell(run.id, 'To all');
    await client.pause(run.id);
    await until('a has heard', async () => (await client.status(`${run.id}.a`)).pausing === true);
    hook.release();
    await run.wait();
    await client.tell(`${run.id}.a`, 'To one');
    await client.resume(run.id);
    expect(standing(await run.wait())).toBe('done');
    return [run.id, `${run.id}.a`];
  },

  async notes() {
    const run = await world.start({
      request: { yes: false, stopIf: ['Careful'] },
      config: { checks: [{ name: 'test', run: 'false' }] },
      script: {
        planner: [{ holdUntil: 'go' }],
        reviewer: [refusal('F1'), refusal('F1'), {}, { error: { kind: 'auth' } }, {}],
      },
    });
    await run.agent.called('planner');
    await client.pause(run.id);
    run.agent.release('go');
    await run.wait();
    await client.resume(run.id);
    for (const choice of ['revise', 'approve', 'continue', 'repair', 'retry']) {
      await run.answer(choice, `A note with ${choice}`);
    }
    while (standing(await run.wait()) === 'unverified') await run.answer('accept', 'Fine');
    await client.clear(run.id, 'sc-1', 'Fine');
    expect(standing(await run.wait())).toBe('done');
    return [run.id];
  },

  async 'sent-back'() {
    const run = await world.start({
      request: { stopIf: ['Careful', 'Also this'] },
      script: { reviewer: [{ holdUntil: 'go' }] },
    });
    await run.agent.called('reviewer');
    await client.pause(run.id);
    run.agent.release('go');
    await run.wait();
    await client.resume(run.id);
    await run.wait();
    await run.answer('revise', 'No');
    expect(standing(await run.answer('abort', 'Still no'))).toBe('cancelled');
    return [run.id];
  },

  async continued() {
    const run = await world.run({
      request: { yes: false },
      config: { limits: { historyEvents: 1 } },
      script: { reviewer: [refusal('F1'), {}] },
    });
    await client.tell(run.id, 'Hello');
    expect(standing(await run.answer('approve'))).toBe('done');
    return [run.id];
  },

  async 'withdrawn-offer'() {
    const run = await world.start({
      graph: [{ key: 'a' }, { key: 'b', after: ['a'] }, { key: 'c', after: ['a'] }],
      request: { planApproval: 'none' },
      script: { 'b/reviewer': [{ holdUntil: 'b' }], 'c/reviewer': [{ holdUntil: 'c' }] },
    });
    await run.agent.called('b/reviewer');
    git(run.repo, 'switch', `quintet/${run.id}`);
    run.agent.release('b');
    await until('the lead asks', async () => (await client.status(run.id)).gates.length > 0);
    run.agent.release('c');
    await run.wait();
    await client.pause(`${run.id}.c`, { wait: true });
    await client.resume(`${run.id}.c`);
    git(run.repo, 'switch', 'main');
    expect(standing(await run.answer('continue', 'To all'))).toBe('done');
    return [run.id, `${run.id}.c`];
  },

  async proof() {
    const run = await world.run(doubted({ requireProof: true }));
    await run.answer('repair', 'Once more');
    expect(standing(await run.answer('accept'))).toBe('done');
    return [run.id];
  },

  async tester() {
    const script = {
      tester: [writes({ 'more.test.js': feeTests({ 'fee(300)': 150 }) })],
      implementer: [writes({ ...FEE.fix, ...FEE.test })],
    };
    const run = await world.run(feeFix(script, { proof: { tester: true } }));
    expect(standing(run.status)).toBe('done');
    return [run.id];
  },

  async verify() {
    const repo = writeFiles(makeRepo(), { 'new.txt': 'one\n' });
    const request = { verify: { review: true } };
    const run = await world.run({ repo, request, script: { reviewer: [refusal('F1')] } });
    expect(standing(run.status)).toBe('done');
    return [run.id];
  },

  async 'follow-up'() {
    const asks = { raw: { summary: 'Large.', needsPlan: 'It is large.' } };
    const adds = does('echo more > more.txt', 'feat: more', { holdUntil: 'go' });
    const run = await world.run({ script: { 'f1/implementer': [asks, ...adds] } });
    const { status } = await client.followUp(run.id, { text: 'More', yes: true });
    await run.agent.called('implementer', 3);
    commitOn(run.repo, status.branch, { 'own.txt': 'Mine\n' }, 'Mine');
    run.agent.release('go');
    expect(standing(await client.wait(status.id))).toBe('done');
    return [status.id];
  },

  async 'quick-taken-over'() {
    const asks = { raw: { summary: 'Large.', needsPlan: 'It is large.' } };
    const script = { implementer: [asks, { holdUntil: 'go' }] };
    const run = await world.start({ script, request: { quick: true } });
    await run.agent.called('implementer', 2);
    await client.takeOver(run.id, async ({ dir }) => Boolean(writeFiles(dir, { own: 'Mine\n' })), {
      onWaiting: () => run.agent.release('go'),
    });
    expect(standing(await run.wait())).toBe('done');
    return [run.id];
  },

  async attempts() {
    const stops = { output: { stopCondition: { id: 'sc-1', situation: 'Here.' } } };
    const turns = (text: string) => [
      { error: { kind: 'auth' } },
      stops,
      ...does(`echo ${text} > change.txt`, `feat: ${text}`),
    ];
    const run = await world.run({
      request: { attempts: 2, stopIf: ['Careful'], budgetTokens: 1000 },
      script: {
        '1/implementer': turns('one'),
        '2/implementer': turns('two'),
        'f1/reviewer': [{}],
        reviewer: [
          { raw: { attempt: 1 } },
          { output: { ...refusal('F1').output, verdict: 'blocked' } },
          {},
        ],
      },
    });
    expect([standing(run.status), standing(await run.answer('retry'))]).toEqual([
      'attempts',
      'stop_condition',
    ]);
    await client.clear(run.id, 'sc-1', 'Fine');
    expect(standing(await run.wait())).toBe('stuck');
    await client.take(run.id, 2);
    expect(standing(await run.wait())).toBe('done');
    const again = await client.take(run.id, 1);
    expect(standing(await client.wait(again.status.id))).toBe('done');
    return [run.id, `${run.id}.attempt-2`, again.status.id];
  },

  async landing() {
    const repo = makeRepo();
    const edits = (text: string) => does(`echo ${text} > README.md`, `feat: ${text}`);
    const clean = await world.run({ repo });
    const script = { implementer: edits('run'), 'f1/implementer': edits('both') };
    const { id } = await world.run({ repo, script });
    commitFiles(repo, { 'README.md': 'Main\n' });
    await client.sync(clean.id);
    const landed = await client.land([id, clean.id]);
    expect(landed.map(({ delivery }) => delivery.state)).toEqual(['landed', 'landed']);
    return [queueName(landed[0]!.gitDir!, 'main').workflowId, `${id}-f1`];
  },

  async 'pull-watcher'() {
    const { repo, site } = hub.open();
    const people = standInPeople(hub);
    const { id, status } = await world.run({
      repo,
      config: { checks: [], forge: { poll: '1s' }, watch: { followUps: 1 } },
      request: { watch: true, allow: ['comment', 'push', 'pr', 'merge'] },
      script: {
        'f1/implementer': [{ sh: 'true' }],
        'f2/implementer': does('echo both > change.txt', 'Merge main'),
      },
    });
    const pull = { owner: 'acme', repo: 'app', number: 1 };
    await people.review(pull, { by: 'maintainer', verdict: 'commented', body: 'Why?' });
    await until('it is answered', () => site.pulls[0]!.comments.length > 0);
    await people.push('main', { 'change.txt': 'Main\n' });
    await deliverySays(client, id, 'the limit');
    await client.answer(id, 'watch-1', 'continue');
    await deliverySays(client, id, 'waits for CI');
    const head = await people.push(status.branch, { 'more.txt': 'More\n' });
    site.pulls[0]!.pull!.draft = false;
    await people.setStatus(head, { name: 'ci', state: 'success' });
    await people.review(pull, { by: 'maintainer', verdict: 'approved', body: '' });
    await deliverySays(client, id, 'unverified');
    await client.answer(id, 'merge-2', 'accept');
    await deliverySays(client, id, 'was merged');
    return [watcherId(status.github!.pullRequest!), id, `${id}-f1`, `${id}-f2`];
  },

  async eval() {
    const { repo } = makeHistory('a');
    const script = { implementer: [{ sh: SOLVE }], reviewer: [{ error: { kind: 'auth' } }] };
    const { id, wait } = await startEval(world, { repo, script }, { yes: false });
    expect(standing(await wait())).toBe('eval');
    await client.answer(id, 'eval-1', 'start');
    expect(outcomesIn(await wait())).toEqual([{ bare: 'resolved', team: 'unresolved' }]);
    return [id, `${id}.1`, `${id}.2`];
  },

  async sandbox() {
    const run = await world.run({
      config: { sandbox: { mode: 'required' }, checks: [{ name: 'test', run: 'touch ~/used' }] },
    });
    expect(standing(await run.answer('retry'))).toBe('sandbox');
    expect(standing(await run.answer('accept'))).toBe('done');
    return [run.id];
  },

  async 'verifying-panel'() {
    const run = await world.run({
      repo: writeFiles(makeRepo(), { 'new.txt': 'one\n' }),
      request: { panel: { template: 'review', size: 1 }, verify: {} },
      script: {
        '*/panelist': [{ raw: { summary: 'Fine.' } }],
        lead: [{ raw: { summary: 'Go.' } }],
      },
    });
    expect(standing(run.status)).toBe('done');
    return [run.id];
  },
};

/** Takes out the paths and the name of the machine that recorded it. */
function anonymous(json: string): string {
  const scrub = (text: string) =>
    text
      .replaceAll(path.resolve(here, '../..'), '/quintet')
      .replaceAll(`@${os.hostname()}`, '@host')
      .replaceAll(new RegExp(`\\b${os.hostname()}(?=-[\\da-f]{8})`, 'g'), 'host');
  const scrubData = (key: string, value: unknown) =>
    key === 'data'
      ? Buffer.from(scrub(Buffer.from(String(value), 'base64').toString())).toString('base64')
      : value;
  return scrub(JSON.stringify(JSON.parse(json), scrubData));
}

test.each(Object.entries(scenarios))('%s', async (name, play) => {
  const file = (index: number) => path.join(here, `${name}${index > 0 ? `-${index}` : ''}.json.gz`);
  if (!existsSync(file(0))) {
    for (const [index, id] of (await play()).entries()) {
      const history = await (name === 'fleet' ? cluster.world : world).history(id);
      writeFileSync(file(index), gzipSync(anonymous(historyToJSON(history))));
    }
  }
  expect(existsSync(file(0))).toBe(true);
});
