// At a gate, nothing typed is lost, no key falls on a skipped gate, and a refusal reads as one.
import { expect, test } from '@jest/globals';
import { standing, World } from '../support/world.js';
import { asksAQuestion, waitsAtItsPlan } from './scenarios.js';
import { inChromium, shared, sharedTab } from './support.js';

inChromium(() => {
  const world = new World();
  const { client } = world;
  const ada = world.clientWith({ USER: 'ada' });
  const tab = sharedTab(world);
  const { load, button, expectShown, texts } = tab;
  const press = (key: string) => tab.page.keyboard.press(key);
  const ready = () => button(/^Approve/).click({ trial: true });
  /** In the inbox's order. The first is never approved. */
  const plans = shared(async () => {
    const skipped = await world.start(waitsAtItsPlan('Skipped'));
    const asking = await world.start(asksAQuestion('Asking'));
    const last = await world.start(waitsAtItsPlan('Last'));
    await Promise.all([skipped, asking, last].map(({ wait }) => wait()));
    return { skipped, asking, last };
  });

  test('a half-written revision and a message outlive another gate, Escape and a reload', async () => {
    const { skipped } = await plans();
    await load('inbox');
    await button(/^Revise/).click();
    await tab.page.keyboard.type('Half a thou');
    await press('Escape');
    await press('j');
    await expectShown('h1', 'Asking');
    await press('k');
    const box = tab.page.getByLabel('What should change?');
    expect([await box.inputValue(), await button(/^Approve/).count()]).toEqual(['Half a thou', 0]);
    await tab.page.reload();
    expect(await box.inputValue()).toBe('Half a thou');

    await tab.open(`runs/${skipped.id}`);
    await button('Message').click();
    await tab.page.keyboard.type('Mind the till');
    await press('Escape');
    await tab.page.reload();
    await button('Message').click();
    expect(await tab.page.locator('dialog textarea').inputValue()).toBe('Mind the till');
  });

  test('one Tab reaches an answer, Alt-Enter approves from it, and the inbox goes on and never back', async () => {
    const { skipped, asking, last } = await plans();
    await load('inbox');
    await ready();
    await press('j');
    await expectShown('.gate', 'Which name?');
    await ready();
    await press('Tab');
    await tab.page.keyboard.type('Navy');
    await press('Alt+Enter');
    await expectShown('h1', 'Last');

    // A note that was begun as a revision stays in sight, and goes with the approval.
    await button(/^Revise/).click();
    await tab.page.keyboard.type('Keep it short');
    await button('Back').click();
    expect(await tab.page.getByLabel('Approve gives it to the agents').inputValue()).toBe(
      'Keep it short',
    );
    await press('Alt+Enter');
    await expectShown('.in-hand h2', 'That gate is closed');
    await press('Alt+Enter');

    expect(
      (await Promise.all([skipped, asking, last].map(({ wait }) => wait()))).map(standing),
    ).toEqual(['plan', 'done', 'done']);
    expect(asking.agent.prompt('implementer')).toContain('Navy');
    expect(last.agent.prompt('implementer')).toContain('Keep it short');
  });

  test('the loser of two decisions hears that it lost, and to whom', async () => {
    const {
      skipped: { id, wait },
    } = await plans();
    await load(`inbox/${id}/plan-1`);
    await tab.page.route(`**/api/runs/${id}`, async (route) => {
      if (route.request().method() === 'POST') {
        await ada.revise(id, 'Make it blue');
        await ada.tell(id, 'And mind the till');
      }
      await route.continue();
    });
    await button(/^Approve/).click();
    await expectShown(
      '.gate .problem',
      /approve, was not taken.*ada chose revise at plan-1: Make it blue/,
    );
    await tab.page.unrouteAll({ behavior: 'wait' });
    await button(/^Dismiss/).click();
    await expect(client.answer(id, 'plan-1', 'reject')).rejects.toThrow(
      'not taken. Before it, ada chose revise at plan-1',
    );
    expect(standing(await wait())).toBe('plan');
  });

  test('a revision shows its feedback, and not a later message', async () => {
    const { id, agent, wait } = await world.run({
      request: { yes: false },
      script: { planner: [{}, { holdUntil: 'told' }] },
    });
    await client.revise(id, 'Make it green');
    await client.tell(id, 'Lunch is at noon');
    agent.release('told');
    await wait();
    await load(`runs/${id}`);
    await expectShown('.plan blockquote', 'chose revise at plan-1: Make it green');
    await client.cancel(id);
  });

  test("two stop conditions have rows of their own, and a paused run's gate says so", async () => {
    const { id } = await world.run({ request: { stopIf: ['A route changes', 'A table goes'] } });
    await client.pause(id, { wait: true });
    await load(`inbox/${id}/sc-2`);
    await expectShown('.gate .notice', 'This run is paused');
    const rows = `.queue a[href*="${id}"]`;
    expect(await texts(`${rows} :is(.pill, .asked)`)).toEqual([
      'Paused',
      'A route changes',
      'Paused',
      'A table goes',
    ]);
    expect((await world.cli(['inbox'])).stdout).toContain(
      `paused, so after your answer it needs: quintet resume ${id}`,
    );
    await button('resume it').click();
    await tab.page.locator('.gate .notice').waitFor({ state: 'detached' });
  });

  test('a gate no longer says that Quintet is down once it is back', async () => {
    const {
      skipped: { id },
    } = await plans();
    await load(`runs/${id}`);
    await ready();
    await client.machine.down();
    await button(/^Approve/).click();
    await expectShown('.gate .problem', /down|stopped|not running/);
    await button('Start it').click();
    await expectShown('.gate .problem', 'answers again');
    await tab.page.locator('.banner').waitFor({ state: 'detached' });
  });
});
