// The explorer and the planner wait neither for the set-up nor for the checks at the base.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { sandboxLines } from '../../../src/domain/sandbox/status.js';
import { changedFiles } from '../../support/repo.js';
import { scratchDir, until } from '../../support/scratch.js';
import { type Script, ScriptedAgent } from '../../support/script.js';
import { standing, World } from '../../support/world.js';

const world = World.shared();
const { client } = world;
const READERS = ['explorer', 'planner'];
const NEEDS_SETUP = { implementer: [{ sh: 'cp made change.txt' }] };

/** A command that waits to be released, and marks each checkout in which it has started. */
function held() {
  const dir = scratchDir();
  const mark = `'${dir}'/$(basename "$(dirname "$PWD")")`;
  return {
    dir,
    run: `echo >>${mark}; until [ -e '${dir}/go' ]; do sleep 0.1; done`,
    started: (name: string) => until(`it runs in ${name}`, () => existsSync(path.join(dir, name))),
    starts: (name: string) => readFileSync(path.join(dir, name), 'utf8').length,
    release: () => writeFileSync(path.join(dir, 'go'), ''),
  };
}

async function start(sandbox: boolean, script: Script, config: object, request = {}) {
  const agent = new ScriptedAgent(script);
  const agents = { scripted: { type: 'command', command: agent.command, sandbox } };
  const settings = { agents, sandbox: { write: [os.tmpdir()] }, ...config };
  return { ...(await world.start({ config: settings, request })), agent };
}

const building = (first: string) => `echo edited >README.md; ${first}; echo built >made`;

function firstTurnFailed(id: string) {
  const receipt = path.join(world.home, 'runs', id, 'turns/1.json');
  const hasFailed = () => existsSync(receipt) && /"failure"/.test(readFileSync(receipt, 'utf8'));
  return until('the turn has failed', hasFailed);
}

describe('confined readers', () => {
  test('plan while their checkout is set up, and the plan is shown once that is done', async () => {
    const setup = held();
    const config = { setup: building(setup.run), limits: { historyEvents: 1 } };
    const run = await start(true, NEEDS_SETUP, config, { yes: false });
    await setup.started('work');
    await until('there is a plan', async () => (await client.status(run.id)).planRevision === 1);
    expect(await client.status(run.id)).toMatchObject({ state: 'running', gates: [] });
    expect(run.agent.prompt('planner')).toContain('being set up while you work');

    setup.release();
    expect(standing(await run.wait())).toBe('plan');
    const { commit, warnings } = await run.answer('approve');
    expect([changedFiles(run.repo, commit), warnings]).toEqual([['change.txt'], []]);
    expect(setup.starts('work')).toBe(1);
  });

  test("outlast the set-up, and only what comes after it is taken for a reader's", async () => {
    const setup = held();
    const script = { ...NEEDS_SETUP, explorer: [{ holdUntil: 'go' }] };
    const run = await start(true, script, { setup: building(setup.run) });
    const { cwd } = await run.agent.called('explorer');
    setup.release();
    const note = path.join(world.home, 'runs', run.id, 'ended-setup.json');
    await until('the set-up has ended', () => existsSync(note));
    // As a tool of the agent's would, which runs outside the sandbox.
    writeFileSync(path.join(cwd, 'stray'), '');
    run.agent.release('go');

    const { commit, warnings } = await run.wait();
    expect(changedFiles(run.repo, commit)).toEqual(['change.txt']);
    expect(warnings).toEqual([expect.stringMatching(/explorer.*changed stray\. That was put/)]);
  });

  test('open no gate and reach no pause while the set-up would undo an edit', async () => {
    const setup = held();
    const script = { ...NEEDS_SETUP, explorer: [{ error: { kind: 'auth' } }, {}] };
    const run = await start(true, script, { setup: building(setup.run) });
    await firstTurnFailed(run.id);
    await client.pause(run.id);
    await until('it is pausing', async () => Boolean((await client.status(run.id)).pausing));
    expect((await client.status(run.id)).gates).toEqual([]);

    setup.release();
    await until('it asks', async () => (await client.status(run.id)).gates.length > 0);
    writeFileSync(path.join((await client.status(run.id)).worktree!, 'README.md'), 'Mine\n');
    await client.resume(run.id);
    const { commit } = await run.answer('retry');
    expect(changedFiles(run.repo, commit)).toEqual(['README.md', 'change.txt']);
  });

  test('do not open the gate that waited for the set-up, if the run is cancelled first', async () => {
    const setup = held();
    const failure = { error: { kind: 'auth' } };
    const run = await start(true, { explorer: [failure, failure] }, { setup: setup.run });
    await Promise.all([firstTurnFailed(run.id), setup.started('work'), setup.started('verify')]);
    await client.cancel(run.id);
    expect(standing(await run.wait())).toBe('cancelled');

    setup.release();
    await client.resume(run.id);
    expect((await run.wait()).gates.map(({ id }) => id)).toEqual([expect.stringMatching(/-1$/)]);
    await client.cancel(run.id);
  });

  test('are cancelled with the set-up, which a resumed run does again', async () => {
    const setup = held();
    const script = { ...NEEDS_SETUP, planner: [{ holdUntil: 'never' }, {}] };
    const run = await start(true, script, { setup: building(setup.run) });
    await Promise.all([setup.started('work'), run.agent.called('planner')]);
    await client.cancel(run.id);
    expect(standing(await run.wait())).toBe('cancelled');

    setup.release();
    await client.resume(run.id);
    const { commit } = await run.wait();
    expect(changedFiles(run.repo, commit)).toEqual(['change.txt']);
    expect(run.agent.calls('explorer')).toHaveLength(1);
  });

  test("cannot have the checkout's Python run their code outside the sandbox", async () => {
    const [setup, mark] = [held(), path.join(world.env.HOME!, 'escaped')];
    const plant = `echo 'open("${mark}", "w")' >"\${PYTHONPATH%%:*}/sitecustomize.py"`;
    const agent = new ScriptedAgent({ explorer: [{ sh: `${plant} && touch "$STAGE/planted"` }] });
    const run = await world.start({
      files: { 'a.py': '' },
      config: {
        agents: { scripted: { type: 'command', command: agent.command, sandbox: true } },
        sandbox: { write: [agent.stage, setup.dir] },
        setup: setup.run,
        checks: [{ name: 'test', run: 'python3 -m a' }],
      },
    });
    await until('the code is planted', () => existsSync(path.join(agent.stage, 'planted')));
    setup.release();
    expect([standing(await run.wait()), existsSync(mark)]).toEqual(['done', false]);
  });

  test('keep their plan when the set-up fails, and its failure leaves no baseline', async () => {
    const down = path.join(scratchDir(), 'down');
    writeFileSync(down, '');
    const run = await start(true, NEEDS_SETUP, { setup: `[ ! -e '${down}' ] && echo built >made` });
    expect(standing(await run.wait())).toBe('unverified');

    rmSync(down);
    expect((await run.answer('retry')).result).toMatchObject({ verified: true });
    expect(run.agent.roles()).toEqual([...READERS, 'implementer', 'reviewer']);
  });
});

test("readers that could write plan before the set-up, so their files are not taken for the set-up's", async () => {
  const setup = held();
  const script = {
    explorer: [{ sh: 'echo mine >notes.txt' }],
    implementer: [{ sh: 'cp made notes.txt' }],
  };
  const run = await start(false, script, { setup: building(setup.run) });
  await Promise.all([setup.started('verify'), setup.started('work')]);
  expect(run.agent.roles()).toEqual(READERS);

  setup.release();
  const { commit, warnings } = await run.wait();
  expect(changedFiles(run.repo, commit)).toEqual(['notes.txt']);
  expect(warnings).toEqual([expect.stringMatching(/explorer.*changed notes.txt/)]);
});

test('a set-up whose program is missing asks before any turn', async () => {
  const { status, agent } = await world.run({ config: { setup: 'the-tool install' } });
  expect([standing(status), agent.roles()]).toEqual(['unverified', []]);
});

test('the sandbox is not claimed for commands until the checks at the base have passed in it', async () => {
  const check = held();
  const config = { checks: [{ name: 'test', run: check.run }] };
  const run = await start(true, {}, config, { yes: false });
  const { sandbox } = await run.wait();
  expect(sandboxLines(sandbox!)).toEqual([
    'Confined: explorer, planner, implementer, reviewer',
    expect.stringMatching(/^Not yet known: setup, checks, hooks/),
  ]);

  check.release();
  await until('it is known', async () => !(await client.status(run.id)).sandbox!.undecided);
  expect((await client.status(run.id)).sandbox!.confined).toContain('checks');
  await client.cancel(run.id);
});
