import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { beforeEach, expect, test } from '@jest/globals';
import type { Notice } from '../../src/domain/render/notice.js';
import { desktopLaunch, hasDesktop } from '../../src/notifications/desktop.js';
import { atEnd, scratchDir, scratchEnv, until, writeFiles } from '../support/scratch.js';
import { standing, World } from '../support/world.js';

const SECRET = 'T000/B000/XXXXsecret';
const posted: { text: string; quintet: Notice }[] = [];
const refusals: number[] = [];
const server = http.createServer((request, response) => {
  void json(request).then((body) => {
    const status = refusals.shift() ?? 200;
    if (status === 200 && request.url === `/${SECRET}`) posted.push(body as never);
    response.writeHead(status).end();
  });
});
await once(server.listen(0, '127.0.0.1'), 'listening');
atEnd(() => server.close().closeAllConnections());
beforeEach(() => void posted.splice(0));

const webhook = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${SECRET}`;
const world = World.shared({ QUINTET_WEBHOOK_URL: webhook });
const events = () =>
  posted.map(({ quintet }) => `${quintet.event} ${quintet.gate ?? quintet.title}`);

test('a gate, its one reminder and the end reach all three channels, with the text as data', async () => {
  const dir = scratchDir();
  writeFiles(dir, { 'notify-send': `#!/bin/sh\nprintf '%s\\0' "$@" >> ${dir}/desktop` });
  const description = `-u "$(touch ${dir}/ran)" <!channel> @here \\n &`;
  const client = world.clientWith({ PATH: `${dir}:${world.env.PATH}`, DISPLAY: ':none' });
  const command = `printf '%s|' "$QUINTET_EVENT" "$QUINTET_DESCRIPTION" "$QUINTET_COMMAND" "$QUINTET_WEBHOOK_URL" >> ${dir}/command`;
  refusals.push(503);
  const run = await world.run(
    {
      request: { yes: false },
      config: { notify: { command, remind: '50ms' } },
      script: {
        planner: [
          { output: { description, questions: [{ id: 'q1', text: 'Which?', default: 'A' }] } },
        ],
      },
    },
    client,
  );
  await until('the reminder has come', () => posted.length === 2);
  const status = await run.answer('approve');

  expect([standing(status), ...status.warnings]).toEqual(['done']);
  expect(events()).toEqual(['gate plan-1', 'reminder plan-1', 'ended Quintet: done']);
  expect(posted[0]!.text).toMatch(
    /&lt;!channel&gt; @\u200Bhere[^]*q1: Which\?\nquintet approve \S+$/,
  );
  expect(readFileSync(`${dir}/command`, 'utf8').split('|').slice(0, 5)).toEqual([
    'gate',
    description,
    `quintet approve ${run.id}`,
    '',
    'reminder',
  ]);
  const desktop = readFileSync(`${dir}/desktop`, 'utf8').split('\0');
  expect(desktop).toHaveLength(3 * 4 + 1);
  expect(desktop.slice(1, 4)).toEqual([
    '--',
    'Quintet needs you at plan-1',
    expect.stringContaining('&lt;!channel&gt; @here \\\\n &amp;\nApprove this plan?'),
  ]);
  expect(existsSync(`${dir}/ran`)).toBe(false);

  const history = await world.historyText(run.id);
  expect(history).toContain('quintet approve');
  expect(history + JSON.stringify(run.agent.calls())).not.toContain(SECRET);
});

test("a child's gate is told once, and not again by its lead", async () => {
  const run = await world.run({ graph: [{ key: 'a', stopConditions: ['Careful'] }] });
  await world.client.clear(`${run.id}.a`, 'sc-1', 'Fine');
  expect(standing(await run.wait())).toBe('done');
  expect(events()).toEqual(['gate sc-1', 'ended Quintet: done']);
  expect(posted[0]!.quintet.command).toBe(`quintet clear ${run.id}.a sc-1 "DECISION"`);
});

test('a channel that fails is a warning, and a cancelled run is told of', async () => {
  refusals.push(404);
  const run = await world.run({
    request: { yes: false },
    config: { notify: { command: 'exit 7' } },
  });
  await until(
    'both have failed',
    async () => (await world.client.status(run.id)).warnings.length === 2,
  );
  const { warnings } = await world.client.cancel(run.id);
  expect(warnings.slice(0, 2)).toEqual([
    'The webhook failed. It answered 404.',
    'The notify command failed. Exit code 7.',
  ]);
  expect(posted.map(({ quintet }) => quintet.command)).toEqual([`quintet resume ${run.id}`]);
});

test('an address that is none is refused at the start, and not repeated', async () => {
  const start = world.start({}, world.clientWith({ QUINTET_WEBHOOK_URL: SECRET }));
  await expect(start).rejects.toThrow(/^QUINTET_WEBHOOK_URL must be an http or https URL[^X]*$/);
});

test.each([
  ['osascript', '__CFBundleIdentifier'],
  ['powershell.exe', 'WSL_DISTRO_NAME'],
])('%s gets the text apart from its script, and only on a desktop', (program, sign) => {
  const env = scratchEnv({ PATH: writeFiles(scratchDir(), { [program]: '#!/bin/sh' }) });
  expect([hasDesktop(env), hasDesktop({ ...env, [sign]: 'x' })]).toEqual([false, true]);
  const notice = {
    title: 'Quintet',
    description: '"; do shell script',
    text: 'Go?',
    command: 'quintet',
  };
  const launch = desktopLaunch(notice as Notice, env);
  const withText = [...launch.command, ...Object.values(launch.env ?? {})].filter((each) =>
    each.includes('shell script'),
  );
  expect(withText).toEqual(['"; do shell script\nGo?\nquintet']);
});
