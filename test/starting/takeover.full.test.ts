// A person takes a run over, on a real terminal.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { Takeover } from '../../src/client/index.js';
import type { Environment } from '../../src/domain/environment.js';
import { isHeld } from '../../src/domain/run/status.js';
import { codexEnv } from '../support/agent-programs.js';
import {
  call,
  claudeEnv,
  DUMMY_KEY,
  handOff,
  type Reply,
  say,
  startModelServer,
} from '../support/model-server.js';
import { changedFiles } from '../support/repo.js';
import { atEnd, scratchDir, until, writeFiles } from '../support/scratch.js';
import { openTerminal, withTmux } from '../support/terminal.js';
import { CLI, standing, World } from '../support/world.js';

const world = World.shared({ SHELL: '/bin/sh' });
const { client } = world;
const takeOver = (id: string, env: Environment = {}) =>
  openTerminal({ ...world.env, ...env }, ['takeover', id]);
const request = { quick: true };

type Terminal = Awaited<ReturnType<typeof takeOver>>;

/** An agent's program takes text that comes with its Enter for a paste. */
async function type({ shows, press }: Terminal, text: string): Promise<void> {
  await press('-l', text);
  await shows(text);
  await press('End');
  await press('Enter');
}

withTmux('on a terminal (needs tmux)', () => {
  test("waits for the turn, and has the person's edits judged with the implementer's", async () => {
    const script = { implementer: [{ holdUntil: 'go' }] };
    const { id, agent, repo, wait } = await world.start({ script, request });
    await agent.called('implementer');

    const impatient = await takeOver(id);
    await impatient.shows('Waiting for what is under way');
    await impatient.press('C-c');
    await impatient.shows('exit 130');
    expect(await client.status(id)).not.toHaveProperty('pausing');

    const { shows, press } = await takeOver(id);
    await shows('Waiting for what is under way');
    agent.release('go');
    await shows('This is a shell');
    await expect(client.resume(id)).rejects.toThrow(/taken over in another terminal/);
    expect((await world.cli(['takeover', id])).stderr).toMatch(/taken over in another terminal/);
    await press('cp change.txt mine.txt; echo $((6 * 7)); sleep 600', 'Enter');
    await shows('\n42');
    await press('C-c');
    await press('exit 1', 'Enter');
    await shows('Handed back');
    await shows('exit 0');

    const status = await wait();
    expect(changedFiles(repo, status.commit)).toEqual(['change.txt', 'mine.txt']);
    expect(agent.roles()).toEqual(['implementer', 'reviewer']);
    expect(agent.prompt('reviewer')).toMatch(/mine.txt \(added\)[^]*A person edited/);
  });

  test('holds a gate that is answered meanwhile, and stays paused when the terminal is killed', async () => {
    const { id, agent, repo, status, wait } = await world.run({ request: { yes: false } });
    const { shows, press, close } = await takeOver(id);
    await shows('The implementer has had no turn yet');
    await press('touch half.txt', 'Enter');
    await until('it is written', () => existsSync(path.join(status.worktree!, 'half.txt')));
    await client.approve(id);
    await close();

    // With no terminal, a shell reads its commands from stdin.
    const again = () =>
      world.cli(['takeover', id, '--json'], { input: 'echo noise; touch whole.txt' });
    await until('it can be taken over again', async () => (await again()).exitCode === 3);
    expect(JSON.parse(String((await again()).stdout))).toMatchObject({ state: 'paused' });
    expect(agent.calls('implementer')).toEqual([]);

    await client.resume(id);
    expect(changedFiles(repo, (await wait()).commit)).toEqual([
      'change.txt',
      'half.txt',
      'whole.txt',
    ]);
    expect((await world.cli(['takeover', id])).stderr).toMatch(/has ended.*\nhint: .*follow-up/);
  });

  const checklist = [1, 4, 5, 7].map((item) => ({ item, pass: true, note: 'Seen.' }));
  const review = { verdict: 'approved', summary: 's', checklist };
  const work = { summary: 's', steps: [{ id: 's1', status: 'done' }], commitMessage: 'fix: it' };

  /** As for someone who has used it before. */
  function claudeHome(url: string): Environment {
    const settings = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)] },
    };
    const dir = writeFiles(scratchDir(), { '.claude.json': JSON.stringify(settings) });
    return { ...claudeEnv(url), CLAUDE_CONFIG_DIR: dir };
  }

  test.each([
    {
      agent: 'claude',
      envFor: claudeHome,
      run: (command: string) => call('Bash', { command }),
      finish: handOff,
      trusts: async ({ shows, press, screen }: Terminal) => {
        await shows('Trust this folder?');
        // It takes no key for a moment.
        await until('yes is chosen', async () => {
          if ((await screen()).includes('❯ Yes')) return true;
          await press('Down');
          return false;
        });
        await press('Enter');
      },
      quit: '/exit',
    },
    {
      agent: 'codex',
      envFor: (url: string) => codexEnv(url),
      run: (cmd: string) => call('exec_command', { cmd }),
      finish: (output: object): Reply => say(JSON.stringify(output)),
      trusts: async ({ shows, press }: Terminal) => {
        await shows('Open restricted');
        await press('Enter');
        await shows('Use existing model');
        await press('2');
      },
      quit: '/quit',
    },
  ])(
    "$agent goes on in the implementer's conversation",
    async ({ agent, envFor, run, finish, trusts, quit }) => {
      const server = await startModelServer(({ prompt, toolResults }) => {
        if (prompt.includes('You are the reviewer')) return finish(review);
        if (!prompt.includes('You are the implementer')) return say('Because you asked.');
        return toolResults.length === 0 ? run('echo one > change.txt') : finish(work);
      });
      atEnd(() => server.close());
      const env = envFor(server.url);
      const hookRan = path.join(scratchDir(), 'ran');
      const hooks = {
        SessionStart: [{ hooks: [{ type: 'command', command: `touch ${hookRan}` }] }],
      };
      const files = { '.claude/settings.json': JSON.stringify({ hooks }) };
      const { id, status, wait } = await world.run(
        { files, config: { agent }, request: { ...request, stopIf: ['Always'] } },
        world.clientWith(env),
      );
      expect(standing(status)).toBe('stop_condition');

      await world.clientWith(env).takeOver(id, async ({ commandEnv }) => {
        const { stderr } = await world.cli(['clear', id, 'sc-1', 'Fine'], { env: commandEnv });
        expect(stderr).toContain('only a person may decide');
        return true;
      });

      // The server refuses whatever else the program's own screen would fetch.
      const terminal = await takeOver(id, {
        ...env,
        HTTPS_PROXY: server.url,
        NO_PROXY: '127.0.0.1',
      });
      const { shows } = terminal;
      await trusts(terminal);
      await shows('Your sandbox');
      await type(terminal, 'Why that name');
      await shows('Because you asked.');
      await type(terminal, quit);
      await shows('It still waits for you at sc-1');
      expect(existsSync(hookRan)).toBe(false);

      await client.answer(id, 'sc-1', 'revise', 'Do as we said');
      expect(standing(await wait())).toBe('stop_condition');
      const resumed = server.requests.findLast(({ prompt }) =>
        prompt.includes('You are the implementer'),
      );
      expect(resumed!.prompts).toEqual([
        expect.stringContaining('You are the implementer'),
        'Why that name',
        expect.stringContaining('Do as we said'),
      ]);
      await client.cancel(id);
    },
  );
});

test('a lead names its sub-issues, and an agent is refused', async () => {
  const ask = `"${process.execPath}" "${CLI}" takeover "$RUN" 2> "$STAGE/refusal"`;
  const { id, agent } = await world.start({
    graph: [{ key: 'api' }],
    script: { 'api/implementer': [{ sh: ask, release: 'asked', holdUntil: 'never' }] },
  });
  await until('it has asked', () => existsSync(path.join(agent.stage, 'asked')));

  expect(agent.read('refusal')).toContain('only a person may decide');
  await expect(client.takeOver(id, async () => true)).rejects.toThrow(`one of them: ${id}.api`);
  expect(await client.status(id)).not.toHaveProperty('pausing');
  await client.cancel(id);
  await expect(client.takeOver(id, async () => true)).rejects.toThrow(`quintet resume ${id}`);
});

test('a pause that comes during a takeover outlasts it', async () => {
  const { id } = await world.run({ request: { yes: false } });
  const pauseMeanwhile = async () => Boolean(await client.pause(id));

  expect(isHeld(await client.takeOver(id, pauseMeanwhile))).toBe(true);
  await client.resume(id);
  expect(isHeld(await client.takeOver(id, async () => true))).toBe(false);
});

test("a person's edits to a sub-issue reach its lead's commit", async () => {
  const { id, agent, repo, wait } = await world.start({
    graph: [{ key: 'api' }],
    script: { 'api/implementer': [{ holdUntil: 'go' }] },
  });
  await agent.called('api/implementer');

  const edit = async ({ dir }: Takeover) => {
    await expect(client.resume(id)).rejects.toThrow(`${id}.api is taken over`);
    writeFiles(dir, { 'api/mine': 'x' });
    return true;
  };
  await client.takeOver(`${id}.api`, edit, { onWaiting: () => agent.release('go') });

  expect(changedFiles(repo, (await wait()).commit)).toEqual(['api/file', 'api/mine']);
});
