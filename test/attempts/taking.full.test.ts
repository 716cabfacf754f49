import { describe, expect, test } from '@jest/globals';
import { connect, fills } from '../mcp/support.js';
import { commitFiles, git } from '../support/repo.js';
import { standing, World } from '../support/world.js';
import { GOOD_ONLY, writes } from './scenes.js';

describe('taking an attempt', () => {
  test("resolves a conflict with the person's own commit, and refuses a change that the branch has", async () => {
    const world = World.shared();
    const { id, repo, agent, status } = await world.run({
      script: {
        '2/implementer': [writes('bad')],
        'f1/implementer': [writes('good, from both')],
        implementer: [writes('good')],
      },
      config: GOOD_ONLY,
      request: { quick: true, attempts: 3 },
    });
    await expect(world.client.take(id, 3)).rejects.toThrow('has the change of attempt 3 already');
    git(repo, 'switch', '-q', status.branch);
    const mine = commitFiles(repo, { 'change.txt': 'good, by hand\n' });
    git(repo, 'switch', '-q', 'main');

    const mcp = await connect(world, { forms: true });
    mcp.person(fills({ choice: '2' }));
    const taken = await world.client.wait((await mcp.call('take', { id })).run.id);

    expect(standing(taken)).toBe('done');
    expect(agent.prompt('implementer')).toMatch(/another in its place.*conflicts.*change\.txt/s);
    expect(agent.prompt('reviewer', -1)).toContain('another in its place');
    expect(git(repo, 'rev-parse', `${status.branch}^`)).toBe(mine);
    expect(git(repo, 'log', '-1', '--format=%b', status.branch)).toContain('replaces an earlier');
  });

  test("works on a follow-up's attempts until they have landed, and then says what gc has removed", async () => {
    const world = new World();
    const { client } = world;
    const { id, repo, status } = await world.run({
      script: {
        '1/implementer': [{ sh: 'seq 1 > one.js' }],
        '2/implementer': [{ sh: 'seq 2 > two.js' }],
      },
      request: { quick: true },
    });
    const more = (await client.followUp(id, { text: 'More', attempts: 2 })).status.id;
    expect((await client.wait(more)).attempts?.winner?.number).toBe(1);
    await client.gc();

    const taken = await client.wait((await client.take(more, 2)).status.id);
    expect(standing(taken)).toBe('done');
    expect(git(repo, 'rev-parse', `${status.branch}^`)).toBe(status.commit);
    expect(git(repo, 'diff', '--name-only', status.commit!, status.branch)).toBe('two.js');

    await client.land([id]);
    await client.gc();
    await expect(client.change(`${more}.attempt-1`)).rejects.toThrow('no longer kept');
    git(repo, 'reflog', 'expire', '--expire=now', '--all');
    git(repo, 'prune');
    await expect(client.take(more, 1)).rejects.toThrow('`quintet gc` has removed it');
  });
});
