// Follow-ups, as whole runs.
import { expect, test } from '@jest/globals';
import type { FollowUpRequest } from '../../src/client/index.js';
import { changedFiles, git, userState } from '../support/repo.js';
import { until } from '../support/scratch.js';
import { standing, World } from '../support/world.js';
import { commitOn, does, markPushed, subjects, tipOf } from './support.js';

const world = World.shared();
const { client } = world;

const more = does('echo more > more.txt', 'feat: more');
const followUp = async (id: string, request: string | FollowUpRequest) =>
  client.wait((await client.followUp(id, request)).status.id);

test("it costs two turns in the same conversations, after close and the person's own commit", async () => {
  const { id, repo, agent, status } = await world.run({ script: { 'f1/implementer': more } });
  await client.close(id);
  await expect(client.tell(id, 'More')).rejects.toThrow(`quintet follow-up ${id}`);
  const own = commitOn(repo, status.branch, { 'own.txt': 'Mine\n' }, 'Mine');
  const before = userState(repo);

  const args = ['follow-up', id, 'Add more', '--at', 'change.txt:1-2', '--json'];
  const { stdout, exitCode } = await world.cli(args);
  const { branch, base } = status;
  expect(JSON.parse(stdout)).toMatchObject({ state: 'done', follows: id, branch, base });
  expect(exitCode).toBe(0);
  expect(subjects(repo, `main..${branch}`)).toEqual([
    'feat: add the change file',
    'Mine',
    'feat: more',
  ]);
  expect([tipOf(repo, `${branch}^`), changedFiles(repo, branch)]).toEqual([own, ['more.txt']]);
  const turns = agent.calls().slice(4);
  expect(turns.map(({ conversation }) => conversation)).toEqual(['implementer-1', 'reviewer-1']);
  expect(turns[0]!.prompt).toMatch(/change\.txt, lines 1 to 2[^]*The file exists/);
  expect(turns[1]!.prompt).toMatch(/change\.txt \(added\)[^]*more\.txt \(added\)/);
  expect(userState(repo)).toEqual(before);

  for (const [request, why] of [
    [{ text: ' ' }, 'Say what to change'],
    [{ text: 'Go', at: [{ path: '../else' }] }, 'has no file'],
    [{ text: 'Go', at: [{ path: 'own.txt', line: 3, endLine: 2 }] }, 'the first one first'],
  ] satisfies [FollowUpRequest, string][]) {
    await expect(client.followUp(id, request)).rejects.toThrow(why);
  }
});

test('--amend folds it in, unless the commit was pushed', async () => {
  const { id, repo, status } = await world.run({ script: { 'f1/implementer': more } });
  expect(standing(await followUp(id, { text: 'More', amend: true }))).toBe('done');
  expect(subjects(repo, `main..${status.branch}`)).toEqual(['feat: more']);
  expect(changedFiles(repo, status.branch)).toEqual(['change.txt', 'more.txt']);

  markPushed(repo, status);
  await expect(client.followUp(id, { text: 'More', amend: true })).rejects.toThrow('been pushed');
});

test("one that waits its turn amends a run's commit, and never the person's", async () => {
  const { id, repo, agent, status } = await world.run({
    script: {
      'f1/implementer': does('echo 1 > one.txt', 'feat: one', { holdUntil: 'never' }),
      'f2/implementer': does('echo 2 > two.txt', 'feat: two'),
      'f3/implementer': does('echo 3 > three.txt', 'feat: two and three'),
    },
  });
  await client.followUp(id, 'One');
  for (const text of ['Two', 'Three']) await client.followUp(id, { text, amend: true });
  await agent.called('implementer');
  commitOn(repo, status.branch, { 'own.txt': 'Mine\n' }, 'Mine');
  await client.cancel(`${id}-f1`);

  expect(standing(await client.wait(`${id}-f3`))).toBe('done');
  expect(subjects(repo, `main..${status.branch}`)).toEqual([
    'feat: add the change file',
    'Mine',
    'feat: two and three',
  ]);
});

test('two on a lead take turns, and keep a commit that the person makes meanwhile', async () => {
  const { id, repo, agent, status } = await world.run({
    graph: [{ key: 'a' }],
    script: {
      'f1/implementer': does('echo 1 > one.txt', 'feat: one', { holdUntil: 'go' }),
      'f2/implementer': does('cp one.txt two.txt', 'feat: two'),
    },
  });
  await Promise.all([client.followUp(id, 'One'), client.followUp(id, 'Two')]);
  await agent.called('implementer');
  await until('the second waits', async () =>
    (await client.show(`${id}-f2`)).events.some(({ text }) => text.includes(`for ${id}-f1`)),
  );
  commitOn(repo, status.branch, { 'own.txt': 'Mine\n' }, 'Mine');
  agent.release('go');

  expect(standing(await client.wait(`${id}-f2`))).toBe('done');
  expect(subjects(repo, `main..${status.branch}`)).toEqual([
    'feat: a',
    'Mine',
    'feat: one',
    'feat: two',
  ]);
  expect(git(repo, 'diff', '--name-only', 'main', status.branch)).toBe(
    'a/file\none.txt\nown.txt\ntwo.txt',
  );
  const { rounds, status: one } = await client.show(`${id}-f1`);
  expect(rounds.at(-1)!.verification!.tree).toBe(tipOf(repo, `${one.commit}^{tree}`));
});

test('the implementer may ask for a plan; a stop condition and a checked-out branch hold the commit', async () => {
  const asks = { sh: 'true', raw: { summary: 'Large.', needsPlan: 'It touches everything.' } };
  const { id, repo, agent, status } = await world.run({
    script: { 'f1/implementer': [asks, ...more] },
  });
  const asked = await followUp(id, { text: 'Redo it', stopIf: ['Data is lost'] });
  expect(asked.gates).toMatchObject([{ id: 'plan-2' }]);
  expect(agent.prompt('planner', -1)).toContain('It touches everything.');
  await client.approve(asked.id);
  expect(standing(await client.wait(asked.id))).toBe('stop_condition');

  git(repo, 'switch', status.branch);
  await client.clear(asked.id, 'sc-1', 'None is');
  const [gate] = (await client.wait(asked.id)).gates;
  expect(gate!.text).toContain('is checked out in');
  expect(tipOf(repo, 'HEAD')).toBe(status.commit);
  git(repo, 'switch', 'main');
  await client.answer(asked.id, gate!.id, 'continue');
  expect(standing(await client.wait(asked.id))).toBe('done');
});

test("a model's request waits for the person, and one that changes nothing is not committed", async () => {
  const { id, agent } = await world.run({ script: { 'f1/implementer': [{ sh: 'true' }] } });
  const asked = (await client.followUpForModel(id, { text: 'More' })).status.id;
  expect(standing(await client.wait(asked))).toBe('plan');
  expect(agent.calls()).toHaveLength(4);
  await client.approve(asked);
  expect((await client.wait(asked)).gates[0]!.text).toContain('Nothing was changed');
  await client.cancel(asked);
});
