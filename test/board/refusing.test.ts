// Saying no to a stop condition, in a browser.
import { describe, expect, test } from '@jest/globals';
import { until } from '../support/scratch.js';
import { standing, World } from '../support/world.js';
import { CHROMIUM, launchBrowser, startBoard } from './support.js';

const world = World.shared();

(CHROMIUM ? describe : describe.skip)(`in Chromium${CHROMIUM ? '' : ' (not installed)'}`, () => {
  test('the words that were typed go with revise, and with abort', async () => {
    const { id, agent, wait, story } = await world.run({ request: { stopIf: ['Careful'] } });
    const { url } = await startBoard(world);
    const page = await (await launchBrowser(world)).newPage();
    await page.goto(url.href);
    await page.locator('.top').waitFor();
    async function refuse(words: string, choice: RegExp, confirmation: RegExp) {
      await page.goto(`${url.origin}/#/inbox/${id}/sc-1`);
      await page.reload();
      await page.getByLabel('Clear is a yes').fill(words);
      for (const name of [choice, confirmation]) await page.getByRole('button', { name }).click();
      await until('the run has the words', async () => (await story()).includes(words));
      return standing(await wait());
    }

    expect(await refuse('Not like this', /^Revise/, /^Revise/)).toBe('stop_condition');
    expect(agent.prompt('implementer', 1)).toContain('Not like this');
    expect(await refuse('Nor like that', /^Abort/, /^Yes, abort/)).toBe('cancelled');
  });
});
