import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { standing, World } from '../support/world.js';

const world = new World({ ONLY_AT_FIRST: 'yes' });

test("a run gets its own shell's environment, which reaches neither history nor logs", async () => {
  await world.cli(['up']);
  const env = {
    ONLY_AT_FIRST: '',
    SERVICE_TOKEN: 'hunter2-hunter2',
    UNPRINTED: 'never-shown-value',
  };
  const { id, agent, status } = await world.run(
    {
      script: {
        explorer: [
          { sh: 'echo "agent $SERVICE_TOKEN"', output: { summary: `Found ${env.SERVICE_TOKEN}` } },
        ],
      },
      config: {
        checks: [{ name: 'test', run: 'echo "check $SERVICE_TOKEN"; ! grep -s 1 change.txt' }],
      },
    },
    world.clientWith(env),
  );
  expect(standing(status)).toBe('done');
  expect(agent.calls()[0]!.env).toMatchObject(env);

  const logs = readdirSync(path.join(world.home, 'logs')).map((name) =>
    readFileSync(path.join(world.home, 'logs', name)),
  );
  const written = [
    await world.historyText(id),
    (await world.cli(['logs', id])).stdout,
    ...logs,
  ].join('\n');
  for (const source of ['agent', 'check', 'Found']) {
    expect(written).toContain(`${source} [$SERVICE_TOKEN]`);
  }
  expect(written).not.toMatch(/hunter2|never-shown-value/);
  expect(existsSync(path.join(world.home, 'runs', id, 'env.json'))).toBe(false);
});

test('a 1 MB task, a 50 MB diff and 500 MB of output leave a small history, log and worker', async () => {
  const task = `Start\n${'A line of the task.\n'.repeat(52_000)}\n## Stop conditions\n- [x] At the very end`;
  const flood = (line: string) => `yes '${line} ${'.'.repeat(200)}' | head -c 500000000`;
  const { id, agent, status } = await world.run({
    request: { task },
    script: {
      explorer: [{ sh: `${flood('agent')}; echo` }],
      implementer: [
        { output: { summary: 'x'.repeat(100_000) } },
        { sh: 'seq 100000000 105000000 > big.txt' },
      ],
    },
    config: { checks: [{ name: 'test', run: `if [ -e big.txt ]; then ${flood('check')}; fi` }] },
  });
  expect(status).toMatchObject({ state: 'done', stopConditions: [{ text: 'At the very end' }] });
  const [, taskFile = ''] = /Read all of it in (.*task\.md)/.exec(agent.prompt('explorer'))!;
  expect(readFileSync(taskFile, 'utf8')).toBe(task);
  expect(agent.prompt('implementer', 1)).toContain('over 64000 bytes');

  const [, diff = ''] = /All of it is in (.*): read/.exec(agent.prompt('reviewer'))!;
  expect(statSync(diff).size).toBeGreaterThan(50e6);
  expect((await world.historyText(id)).length).toBeLessThan(300_000);
  expect(statSync(path.join(world.home, 'runs', id, 'log.jsonl')).size).toBeLessThan(45e6);
  const { stdout: kilobytes } = await execa('ps', [
    '-o',
    'rss=',
    '-p',
    String((await world.client.machine.up()).workerPid),
  ]);
  // Some of it is the diff, which the scan for secrets reads.
  expect(Number(kilobytes)).toBeLessThan(550_000);
}, 300_000);

test('control characters from agents and checks never reach the terminal', async () => {
  const hostile = 'a\u001B]0;title\u0007\u001B[2J\u009B31m\u202Eb';
  const { id } = await world.run({
    script: {
      planner: [
        {
          emit: [{ type: 'text', text: hostile }],
          output: { description: hostile, goal: hostile },
        },
      ],
      implementer: [{ sh: 'touch "$(printf "x\\033[2J")"' }],
    },
    config: { checks: [{ name: 'test', run: String.raw`printf '\033[2Jred'; exit 1` }] },
  });
  for (const args of [
    ['status', id],
    ['show', id],
    ['logs', id],
    ['wait', id],
    ['list'],
    ['inbox'],
  ]) {
    for (const format of [[], ['--json']]) {
      const { stdout, stderr } = await world.cli([...args, ...format]);
      expect(stdout).not.toBe('');
      expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202E/u);
    }
  }
});
