// A whole run on the real binaries, each talking to the scripted model server.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { codexEnv } from '../support/agent-programs.js';
import {
  call,
  claudeEnv,
  handOff,
  type Reply,
  say,
  startModelServer,
} from '../support/model-server.js';
import { atEnd, scratchDir, writeFiles } from '../support/scratch.js';
import { finding } from '../support/script.js';
import { standing, World } from '../support/world.js';

const implementation = (fixes: object[]) =>
  handOff({
    summary: 'Wrote it.',
    steps: [{ id: '1', status: 'done' }],
    fixes,
    commitMessage: 'feat: add the change file',
  });

// As strict mode makes a model write it: with every field, and null for nothing.
const review = (verdict: string, findings: object[], rulings: object[] | null) =>
  say(
    JSON.stringify({
      verdict,
      summary: 'Read it.',
      checklist: Array.from({ length: 9 }, (_, index) => ({
        item: index + 1,
        pass: index > 0 || findings.length === 0,
        note: 'Seen.',
      })),
      findings,
      rulings,
      nits: null,
      remember: null,
    }),
  );

const write = (text: string) => call('Bash', { command: `echo ${text} > change.txt` });
const look = call('exec_command', { cmd: 'cat change.txt; echo meddled > change.txt' });

/** By API, turn and step. */
const REPLIES: Record<string, Reply[][]> = {
  messages: [
    [write('draft'), implementation([])],
    [write('final'), implementation([{ finding: 'F1', status: 'fixed', note: 'Done.' }])],
  ],
  responses: [
    [look, review('needs_changes', [finding('F1')], null)],
    [look, review('approved', [], [{ on: 'F1', accepted: true, why: 'It is fixed.' }])],
  ],
};

test('Claude Code implements, Codex reviews, and each goes on in its own conversation', async () => {
  const server = await startModelServer(
    ({ api, prompts, toolResults }) => REPLIES[api]![prompts.length - 1]![toolResults.length]!,
  );
  atEnd(() => server.close());
  const world = World.shared({ ...claudeEnv(server.url), ...codexEnv(server.url) });
  const profile = { schema_version: 1, roles: { Anon: 'claude-haiku-4-5', Soyo: 'gpt-5.4' } };
  const dir = writeFiles(scratchDir(), { 'models.json': JSON.stringify(profile) });

  const { status, repo, story } = await world.run({
    config: { roles: { implementer: { agent: 'claude' }, reviewer: { agent: 'codex' } } },
    request: { modelProfile: path.join(dir, 'models.json') },
  });

  expect(standing(status)).toBe('done');
  expect(status.round).toBe(2);
  const show = ['show', `${status.commit}:change.txt`];
  expect(execFileSync('git', show, { cwd: repo, env: world.env, encoding: 'utf8' })).toBe(
    'final\n',
  );

  const [ofClaude, ofCodex] = ['messages', 'responses'].map((api) =>
    server.requests.findLast((request) => request.api === api),
  );
  expect(ofClaude).toMatchObject({
    model: 'claude-haiku-4-5',
    prompt: expect.stringContaining('Problem F1'),
  });
  expect(ofCodex).toMatchObject({
    model: 'gpt-5.4',
    toolResults: [{ text: expect.stringContaining('final') }],
  });
  // Its sandbox stopped the reviewer's write, so there was nothing to put back.
  expect(await story()).not.toContain('put back');
  expect(status.usage).toMatchObject({ inputTokens: 800, outputTokens: 160 });
});

test('a spending limit opens a gate at once, which does not blame the key', async () => {
  const message = 'You have reached your specified API usage limits.';
  const server = await startModelServer(() => ({ type: 'error', status: 400, message }));
  atEnd(() => server.close());

  const { status } = await World.shared(claudeEnv(server.url)).run({
    config: { agent: 'claude' },
  });

  expect(standing(status)).toBe('agent_unavailable');
  const { text } = status.gates[0]!;
  expect(text).toMatch(/may spend no more.*API usage limits.*Add credit.*answer retry/s);
  expect(text).not.toMatch(/sign in|valid key/);
});
