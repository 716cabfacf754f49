// Every token that the real Claude Code uses is counted, and only once.
import { readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import {
  call,
  claudeEnv,
  handOff,
  type Reply,
  say,
  startModelServer,
} from '../../support/model-server.js';
import { atEnd, until } from '../../support/scratch.js';
import { createSetting } from '../setting.js';

const done = handOff({ summary: 'Done' });
const look = call('Glob', { pattern: '*' });
const summary = {
  ...say('<summary>In short</summary>'),
  usage: { inputTokens: 7000, outputTokens: 300 },
};
const COMPACTING = [
  look,
  look,
  { ...look, usage: { inputTokens: 990_000, outputTokens: 20 } },
  summary,
  done,
];
const WITH_COMPACTION = { inputTokens: 997_300, outputTokens: 380 };
const ONE_REPLY = { inputTokens: 100, outputTokens: 20 };

async function claude(replies: Reply[]) {
  const server = await startModelServer(({ prompt }) => {
    const reply = replies.shift()!;
    if (reply === summary && !prompt.includes('summary')) throw new Error('It did not compact.');
    return reply;
  });
  atEnd(() => server.close());
  return { server, ...createSetting({ type: 'claude', name: 'claude' }, claudeEnv(server.url)) };
}

test('a compaction counts in its own turn, and not again under another model', async () => {
  const { take } = await claude([...COMPACTING, done]);

  const first = await take();
  const second = await take({ conversation: first.conversation(), model: 'claude-haiku-4-5' });

  expect(first.usage()).toMatchObject(WITH_COMPACTION);
  expect(second.usage()).toMatchObject(ONE_REPLY);
});

test.each(['SIGTERM', 'SIGKILL'])(
  'after a turn that %s ended, the next counts its own',
  async (signal) => {
    const { start, take, server } = await claude([look, { type: 'hang' }, ...COMPACTING]);
    const ended = start();
    await until(
      'it asks again',
      () => server.requests.length === 2 && ended.usage().outputTokens === 20,
    );
    process.kill(ended.pid()!, signal);
    await ended.ended;

    const next = await take({ conversation: ended.conversation() });

    expect(next.usage()).toMatchObject(WITH_COMPACTION);
  },
);

test('a conversation whose tokens were not recorded is not counted again', async () => {
  const { take, run } = await claude([done, done, ...COMPACTING]);
  const conversation = (await take()).conversation();
  const state = path.join(run, 'agents');
  rmSync(
    path.join(
      state,
      readdirSync(state).find((name) => name.includes('tokens'))!,
    ),
  );

  expect((await take({ conversation })).usage()).toMatchObject(ONE_REPLY);
  expect((await take({ conversation })).usage()).toMatchObject(WITH_COMPACTION);
});
