// The real Claude Code and Codex as attempts, each talking to the scripted model server.
import { expect, test } from '@jest/globals';
import { codexEnv } from '../support/agent-programs.js';
import {
  call,
  claudeEnv,
  handOff,
  type ModelRequest,
  type Reply,
  say,
  startModelServer,
} from '../support/model-server.js';
import { git } from '../support/repo.js';
import { atEnd } from '../support/scratch.js';
import { refusal } from '../support/script.js';
import { standing, World } from '../support/world.js';
import { GOOD_ONLY } from './scenes.js';

const implementation = (fixes: object[]) => ({
  summary: 'Wrote it.',
  steps: [{ id: '1', status: 'done' }],
  fixes,
  commitMessage: 'feat: add the change file',
});
const FIXED = [{ finding: 'F1', status: 'fixed', note: 'Done.' }];

/** By API, turn and step. */
const REPLIES: Record<ModelRequest['api'], Reply[][]> = {
  messages: [
    [call('Bash', { command: 'echo good > change.txt' }), handOff(implementation([]))],
    [call('Bash', { command: 'echo by Claude >> change.txt' }), handOff(implementation(FIXED))],
  ],
  responses: [
    [
      call('exec_command', { cmd: 'echo bad > change.txt' }),
      say(JSON.stringify(implementation([]))),
    ],
    [
      call('exec_command', { cmd: 'echo made good by Codex >> change.txt' }),
      say(JSON.stringify(implementation([]))),
    ],
  ],
};

test("the winner and an attempt that is taken are each repaired in their own conversation, in the run's checkout", async () => {
  const server = await startModelServer(
    ({ api, prompts, toolResults }) => REPLIES[api][prompts.length - 1]![toolResults.length]!,
  );
  atEnd(() => server.close());
  const world = World.shared({ ...claudeEnv(server.url), ...codexEnv(server.url) });

  const { status, repo, id } = await world.run({
    script: { reviewer: [refusal('F1'), {}], 'f1/reviewer': [{}] },
    config: GOOD_ONLY,
    request: { attemptAgents: ['claude', 'codex'] },
  });
  expect(standing(status)).toBe('done');
  expect(git(repo, 'show', `${status.branch}:change.txt`)).toBe('good\nby Claude');
  expect(status.usage).toMatchObject({ inputTokens: 600, outputTokens: 120 });

  const taken = await world.client.wait((await world.client.take(id, 2)).status.id);
  expect(standing(taken)).toBe('done');
  expect(git(repo, 'show', `${status.branch}:change.txt`)).toBe('bad\nmade good by Codex');
  expect(taken.usage).toMatchObject({ inputTokens: 200, outputTokens: 40 });
});
