// The CLI on a real terminal, which tmux provides.
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import which from 'which';
import { shellWord } from '../../src/domain/text.js';
import { doubted } from '../support/proofs.js';
import { atEnd, scratchDir, until } from '../support/scratch.js';
import { CLI, World } from '../support/world.js';

const world = World.shared();
const program = which.sync('tmux', { nothrow: true });
const withTmux = program || process.env.CI ? describe : describe.skip;

async function terminal(args: string[]) {
  const socket = path.join(scratchDir(), 'tmux');
  const tmux = (...words: string[]) =>
    execa(program!, ['-S', socket, ...words], { env: world.env, extendEnv: false });
  const command = [process.execPath, CLI, ...args].map(shellWord).join(' ');
  await tmux('new-session', '-d', '-x', '100', '-y', '80', `${command}; echo "exit $?"; read line`);
  atEnd(() => tmux('kill-server'));
  const screen = async () => (await tmux('capture-pane', '-p')).stdout;
  return {
    screen,
    press: (...keys: string[]) => tmux('send-keys', ...keys),
    shows: (text: string) =>
      until(`the screen shows "${text}"`, async () => (await screen()).includes(text)),
  };
}

withTmux('on a terminal (needs tmux)', () => {
  test('asks at each gate, and shows the live action and cost', async () => {
    const working = [
      { type: 'text', text: 'Edit change.txt' },
      { type: 'usage', inputTokens: 1, outputTokens: 1, costUsd: 0.25 },
    ];
    const { repo, config, agent } = world.arrange({
      script: {
        planner: [{ output: { questions: [{ id: 'q1', text: 'Which colour?' }] } }],
        implementer: [{ emit: working, holdUntil: 'go' }],
      },
    });
    const { shows, press, screen } = await terminal([
      'run',
      'Add',
      '--id=tty',
      '--stop-if=Careful',
      '--repo',
      repo,
      '--config',
      config,
    ]);

    await shows('Approve this plan?');
    expect(await screen()).toMatch(/Explored: One file[^]*1\. Write change.txt/);
    await press('Enter');
    await shows('◆  Which colour?');
    await press('Green', 'Enter');
    await shows('implement: Edit change.txt');
    await shows('$0.25');
    expect(agent.prompt('implementer')).toContain('Answer: Green');

    agent.release('go');
    await shows('revise: say no');
    await press('Down', 'Enter');
    await shows('What should change?');
    await press('Not yet', 'Enter');
    expect((await agent.called('implementer', 2)).prompt).toContain('Not yet');
    await until('it asks again', async () => (await screen()).split('at sc-1\n').length > 2);
    await world.client.clear('tty', 'sc-1', 'From another shell');
    await shows('exit 0');
    expect(await screen()).toMatch(/From another shell[^]*Take it/);
  });

  test('a proof gate shows the edit behind its doubt before it asks', async () => {
    const { id } = await world.run(doubted({ requireProof: true }));
    const { shows, press, screen } = await terminal(['watch', id]);
    await shows('accept: commit it');
    expect(await screen()).toMatch(/leaves 1 doubt[^]*The edit to price.test.js[^]*\+test.*12/);
    await press('Enter');
    await shows('exit 0');
    expect(await screen()).toContain('verified but with 1 doubt');
  });

  test('pause returns once it is safe to edit', async () => {
    const { id, agent } = await world.start({ script: { reviewer: [{ holdUntil: 'go' }] } });
    await agent.called('reviewer');
    const { shows, screen } = await terminal(['pause', id]);
    await shows('Not paused yet');
    expect(await screen()).not.toContain('exit');
    agent.release('go');
    await shows('exit 0');
    expect(await screen()).toContain('Paused. You may edit');
  });

  test('Ctrl-C at a prompt detaches, and decides nothing', async () => {
    const { id } = await world.run({ request: { yes: false } });
    const { shows, press, screen } = await terminal(['watch', id]);
    await shows('Approve this plan?');
    await press('C-c');
    await shows('exit 130');
    expect(await screen()).toContain(`quintet watch ${id}`);
    expect((await world.client.status(id)).state).toBe('waiting');
  });
});
