// Following up and landing, from the CLI's views, MCP and the board.
import { describe, expect, test } from '@jest/globals';
import { CHROMIUM, expectText, launchBrowser, startBoard } from '../board/support.js';
import { connect, fills } from '../mcp/support.js';
import { commitFiles } from '../support/repo.js';
import { until } from '../support/scratch.js';
import { World } from '../support/world.js';
import { does, subjects, tipOf } from './support.js';

const world = new World();
const { client } = world;
const script = { 'f1/implementer': does('echo more > more.txt', 'feat: more') };
const landed = (id: string) =>
  until('it has landed', async () => (await client.status(id)).delivery?.state === 'landed');

test('status and list say where the branch stands, and what to do next', async () => {
  const { id, repo } = await world.run();
  const shown = async () =>
    `${(await world.cli(['status', id])).stdout}\n${(await world.cli(['list'])).stdout}`;
  expect(await shown()).toMatch(/quintet follow-up[^]*quintet land[^]*git .*merge/);
  commitFiles(repo, { other: '' });
  expect(await shown()).toMatch(/main has 1 commit more\n[^]*quintet sync[^]*done +behind/);
  commitFiles(repo, { 'change.txt': 'Other\n' });
  const conflicting = await shown();
  expect(conflicting).toMatch(/with conflicts in change\.txt[^]*done +conflicts/);
  expect(conflicting).not.toContain(' merge ');
});

test('over MCP a model asks, and only the person approves and lands', async () => {
  const { id, repo, status } = await world.run({ script });
  const mcp = await connect(world, { forms: true });
  await expect(mcp.call('follow_up', { id, text: 'More', yes: true })).rejects.toThrow('"yes"');
  const more = await mcp.call('follow_up', {
    id,
    text: 'More',
    at: [{ path: 'change.txt', line: 1 }],
  });
  expect(await mcp.wait(more.id)).toMatchObject({ follows: id, gates: [{ kind: 'plan' }] });
  mcp.person(fills({ choice: 'approve' }));
  await mcp.call('decide', { id: more.id });
  await mcp.wait(more.id);

  await expect(mcp.call('land', { id, acceptDoubts: true })).rejects.toThrow('"acceptDoubts"');
  expect(await mcp.call('land', { id })).toMatchObject({ outcome: 'declined' });
  expect(tipOf(repo, 'main')).toBe(status.base);
  mcp.person(fills({ choice: 'land' }));
  expect(await mcp.call('land', { id })).toMatchObject({ outcome: 'taken' });
  expect(mcp.forms.at(-1)!.message).toContain(`land ${more.id} on main`);
  await landed(id);
  expect((await mcp.call('status', { id })).delivery.commit).toBe(tipOf(repo, 'main'));
});

(CHROMIUM ? describe : describe.skip)('in Chromium', () => {
  test('the board follows up, syncs and lands', async () => {
    const { id, repo } = await world.run({ script });
    const board = await startBoard(world);
    const page = await (await launchBrowser(world)).newPage();
    page.setDefaultTimeout(30_000);
    await page.goto(board.url.href);
    await page.locator('.top').waitFor();
    await page.goto(`${board.url.origin}/#/runs/${id}`);
    const press = (name: string) => page.getByRole('button', { name, exact: true }).click();

    await press('Follow up');
    await page.keyboard.type('One more');
    await press('Start the follow-up');
    await expectText(page.locator('.heading'), `Follows ${id}`);
    await client.wait(`${id}-f1`);
    commitFiles(repo, { other: '' }, 'Other');
    await expectText(page.locator('main'), 'main has 1 commit more');
    await press('Sync');
    await until('it is synced', async () => {
      const { behind, delivery } = await client.status(id);
      return !behind && !delivery;
    });
    await press('Land');
    await press('Land it');
    await expectText(page.locator('main'), 'main is now at');
    expect(subjects(repo, 'main').slice(1)).toEqual([
      'Other',
      'feat: add the change file',
      'feat: more',
    ]);
    await page.goto(`${board.url.origin}/#/runs`);
    await expectText(page.locator('.run-card'), 'Landed');
  });
});
