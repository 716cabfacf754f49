import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { git } from '../support/repo.js';
import { refusal } from '../support/script.js';
import { standing, World } from '../support/world.js';
import { GOOD_ONLY, phases, writes } from './scenes.js';

const world = World.shared();

describe('a run with attempts', () => {
  test('plans once, and reviews and repairs only the winner, in its own conversation', async () => {
    const { status, agent, repo, id } = await world.run({
      script: {
        '1/implementer': [writes('bad')],
        '2/implementer': [writes('good')],
        '3/implementer': [{ error: { kind: 'auth' } }],
        implementer: [writes('good, and mended')],
        reviewer: [refusal('F1'), {}],
      },
      config: GOOD_ONLY,
      request: { attempts: 3, attemptAgents: [':small', ':large'] },
    });

    expect(standing(status)).toBe('done');
    expect(status.result?.verified).toBe(true);
    expect(git(repo, 'show', `${status.commit}:change.txt`)).toBe('good, and mended');
    expect(phases(status)).toEqual(['finished', 'finished', 'failed']);
    expect(status.attempts?.winner).toMatchObject({ number: 2, by: 'evidence' });
    expect(agent.calls('planner')).toHaveLength(1);
    expect(agent.calls('reviewer')).toHaveLength(2);
    expect(agent.calls('1/implementer')).toMatchObject([{ attempt: 1, key: null, model: 'small' }]);
    expect(agent.calls('implementer')).toMatchObject([
      { conversation: 'implementer-1-of-2', model: 'large', round: 2 },
    ]);
    expect((await world.client.show(id)).comparison?.choice.ranking).toEqual([2, 1]);
    expect(existsSync(path.join(agent.calls('1/implementer')[0]!.cwd, 'change.txt'))).toBe(false);
  });
});
