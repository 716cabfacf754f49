// What differs between ACP agents. The conformance suite has the rest.
import { describe, expect, test } from '@jest/globals';
import { describeAgent } from '../../../src/agents/probe.js';
import { OPENCODE, opencodeEnv } from '../../support/agent-programs.js';
import { say, startModelServer } from '../../support/model-server.js';
import { atEnd, scratchDir } from '../../support/scratch.js';
import { createSetting, SCHEMA } from '../setting.js';
import { smallAcpAgent } from '../subjects.js';

const small = (...can: string[]) =>
  createSetting({ type: 'acp', name: 'small', command: smallAcpAgent(...can) });

describe('an ACP agent', () => {
  test.each([
    ['write', 'edit', 'allow_once'],
    ['read', 'edit', 'reject_once'],
    ['read', 'execute', 'allow_once'],
  ] as const)('with %s access that asks to %s gets %s', async (access, kind, summary) => {
    const turn = await small().take({ access, prompt: `Ask ${kind}` });
    expect(turn.end).toEqual({ type: 'result', output: { summary } });
    expect(turn.texts()).toEqual([JSON.stringify({ summary })]);
  });

  test('that does not say that it takes images is sent none', async () => {
    const images = [{ name: 'a.png', path: process.execPath, mediaType: 'image/png' as const }];
    const turn = await small().take({ prompt: 'List' }, { images });
    expect(turn.end).toEqual({ type: 'result', output: { summary: 'text' } });
  });

  test('that replays a conversation does not hand off its past, and is not moved', async () => {
    const { take } = small('load');
    const conversation = (await take()).conversation();
    expect((await take({ conversation })).end).toEqual({ type: 'result', output: undefined });
    const moved = await take({ conversation, cwd: scratchDir() });
    expect(moved.end).toMatchObject({ kind: 'conversation_lost' });
  });

  test.each([
    ['cannot resume', [], { conversation: 'one' }, 'conversation_lost', /one/],
    ['is signed out', ['signed-out'], {}, 'auth', /Sign in/],
    ['has no choice of model', [], { model: 'big' }, 'other', /cannot take "big"/],
    ['refuses', [], { prompt: 'Refuse' }, 'other', /refusal/],
  ])('that %s fails its turn', async (_, can, request, kind, message) => {
    const turn = await small(...can).take(request);
    expect(turn.end).toEqual({ type: 'error', kind, message: expect.stringMatching(message) });
  });
});

test('opencode is described, and asks the chosen model with the schema', async () => {
  const server = await startModelServer(() => say('{"summary":"Done"}'));
  atEnd(() => server.close());
  const spec = { type: 'acp', name: 'opencode', command: OPENCODE } as const;
  const { take, env, cwd, changes } = createSetting(spec, opencodeEnv(server.url));
  const model = 'anthropic/claude-haiku-4-5';

  expect(await describeAgent(spec, { env, repo: cwd }, [model])).toMatchObject({
    version: expect.stringMatching(/^\d+\.\d+/),
    capabilities: { model: 'yes', resume: 'yes', steering: 'no' },
  });
  expect([server.requests, changes()]).toEqual([[], []]);

  await take({ model });
  expect(server.requests).toMatchObject([
    { model: 'claude-haiku-4-5', prompt: expect.stringContaining(JSON.stringify(SCHEMA)) },
  ]);
});
