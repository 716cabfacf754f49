// The CLI on a real terminal, which tmux provides.
import { expect, test } from '@jest/globals';
import { doubted } from '../support/proofs.js';
import { until } from '../support/scratch.js';
import { openTerminal, withTmux } from '../support/terminal.js';
import { World } from '../support/world.js';

const world = World.shared();
const terminal = (args: string[]) => openTerminal(world.env, args);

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
