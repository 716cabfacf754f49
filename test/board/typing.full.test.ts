// Words that are meant for one box never decide anything else, whatever happens to that box.
import { beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { standing, World } from '../support/world.js';
import { CHROMIUM, dropDrafts, expectText, launchBrowser, startBoard } from './support.js';

/** As shortcuts, these would move to the next gate, enter its box, and open a new run. */
const MORE = ' just check on it, and no more';
const AT_A_CONDITION = { request: { stopIf: ['A route changes'] } };
const REACHED = { output: { stopCondition: { id: 'sc-1', situation: 'The route must move.' } } };

(CHROMIUM ? describe : describe.skip)(`in Chromium${CHROMIUM ? '' : ' (not installed)'}`, () => {
  const world = new World();
  const ada = world.clientWith({ USER: 'ada' });
  let board: Awaited<ReturnType<typeof startBoard>>;
  let page: Page;
  let posted: string[] = [];

  const open = (route: string) => page.goto(`${board.url.origin}/#/${route}`);
  const focused = () => page.locator(':focus').inputValue();
  async function typeIn(label: string, text: string) {
    await page.getByLabel(label).first().click();
    await page.keyboard.type(text);
  }
  async function goOnTyping() {
    await page.keyboard.type(MORE);
    await page.keyboard.press('Control+Enter');
  }
  const atCondition = () =>
    world.run({ ...AT_A_CONDITION, script: { implementer: [REACHED, {}] } });

  beforeAll(async () => {
    board = await startBoard(world);
    page = await (await launchBrowser(world)).newPage();
    page.setDefaultTimeout(30_000);
    await page.goto(board.url.href);
    await page.locator('.top').waitFor();
    page.on('request', (request) => request.method() === 'POST' && posted.push(request.url()));
  });
  beforeEach(async () => {
    await open('runs');
    await dropDrafts(page);
    await page.reload();
    posted = [];
  });

  test('a gate that is decided elsewhere keeps its box, and says who decided what', async () => {
    const [mine, other] = await Promise.all([atCondition(), atCondition()]);
    await open(`inbox/${mine.id}/sc-1`);
    await typeIn('Your decision', 'Wait,');
    await ada.clear(mine.id, 'sc-1', 'Move it');
    await expectText(page.locator('.gate [role=alert]'), 'ada cleared sc-1: Move it');
    await expectText(page.locator('.queue h2'), '1 decision waits');
    await goOnTyping();
    expect([await focused(), posted]).toEqual([`Wait,${MORE}`, []]);

    // With no gate left, and after a look at another view, the words are still there.
    await ada.cancel(other.id);
    await open('runs');
    await page.locator('.run-card').first().waitFor();
    await open('inbox');
    expect(await page.getByLabel('Your decision').inputValue()).toBe(`Wait,${MORE}`);
    await page.getByRole('button', { name: 'Dismiss' }).click();
    await expectText(page.locator('h2'), 'Nothing is waiting');
  });

  test('a box outlives a revised plan and a cancelled run, on the page of the run', async () => {
    const questions = [{ id: 'q1', text: 'Which name?' }];
    const { id } = await world.run({
      request: { yes: false, ...AT_A_CONDITION.request },
      script: { planner: [{ output: { questions } }, {}] },
    });
    await open(`runs/${id}`);
    await typeIn('Which name?', '');
    await ada.revise(id, 'Shorter');
    await expectText(page.locator('.gate [role=alert]'), 'ada chose revise at plan-1: Shorter');
    await page.getByRole('form', { name: `plan-2 of ${id}` }).waitFor();
    await goOnTyping();
    expect(await focused()).toBe(MORE);

    await page.getByRole('button', { name: 'Decide now' }).click();
    await ada.clear(id, 'sc-1', 'Allowed');
    await expectText(page.locator('dialog [role=alert]'), 'ada cleared sc-1: Allowed');
    await goOnTyping();
    expect(await focused()).toBe(MORE);
    await page.keyboard.press('Escape');

    await page.getByRole('button', { name: 'Message' }).click();
    await ada.cancel(id);
    await expectText(page.locator('dialog [role=alert]'), 'The run has ended (cancelled)');
    await goOnTyping();
    expect([await focused(), posted]).toEqual([MORE, []]);
    await page.keyboard.press('Escape');
  });

  test("a sub-issue's box keeps the focus as the gates around it close", async () => {
    const keys = ['a', 'b', 'c'];
    const { id } = await world.start({
      graph: keys.map((key) => ({ key, stopConditions: ['A route changes'] })),
      script: Object.fromEntries(keys.map((key) => [`${key}/implementer`, [REACHED, {}]])),
    });
    const formOf = (key: string) => page.getByRole('form', { name: `sc-1 of ${id}.${key}` });
    await open(`runs/${id}`);
    for (const key of keys) await formOf(key).waitFor();
    await formOf('b').getByRole('textbox').click();
    await ada.clear(`${id}.a`, 'sc-1', 'Yes');
    await formOf('a').waitFor({ state: 'detached' });
    await ada.cancel(id);
    await expectText(formOf('b').getByRole('alert'), 'The run has ended (cancelled)');
    await goOnTyping();
    expect([await focused(), posted]).toEqual([MORE, []]);
    await page.getByRole('button', { name: 'Dismiss' }).click();
    await formOf('b').waitFor({ state: 'detached' });
  });

  test('words typed outside a box, or into one that is hidden, do nothing', async () => {
    const { id, wait } = await atCondition();
    await open('inbox');
    const box = page.getByLabel('Your decision');
    for (const words of ['approve it, once', 'just carry on', 'no, not now']) {
      await page.locator('h1').click();
      await page.keyboard.type(words);
      await page.keyboard.press('Control+Enter');
      await page.keyboard.press('Escape');
    }
    expect([await box.inputValue(), posted]).toEqual(['', []]);

    // A narrow window shows only the list.
    await box.click();
    await page.setViewportSize({ width: 600, height: 720 });
    await page.locator('textarea:focus').waitFor({ state: 'detached' });
    await page.keyboard.type('n');
    await expectText(page.getByRole('status'), 'Press Escape');
    expect(await page.locator('dialog').count()).toBe(0);
    await page.setViewportSize({ width: 1280, height: 720 });
    await page.keyboard.press('Escape');
    await page.keyboard.press('c');
    await page.keyboard.type('Go on');
    expect([await focused(), standing(await wait())]).toEqual(['Go on', 'stop_condition']);
    await ada.cancel(id);
  });

  test('a box outlives the token, and the board itself', async () => {
    const { id } = await world.run({ request: { yes: false } });
    await open(`runs/${id}`);
    const revise = page.getByRole('button', { name: /^Revise/ });
    await revise.click();
    await page.evaluate(`localStorage.setItem('token', 'that of an earlier start')`);
    await expectText(page.locator('.banner'), 'This board is locked');
    await board.stop();
    await expectText(page.locator('.banner'), 'The board has stopped');
    await page.keyboard.type(MORE);
    expect(await focused()).toBe(MORE);
  });
});
