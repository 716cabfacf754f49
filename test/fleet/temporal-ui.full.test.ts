import { describe, expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { CHROMIUM, expectText, launchBrowser } from '../board/support.js';
import { until } from '../support/scratch.js';
import { World } from '../support/world.js';

if (!CHROMIUM && process.env.CI === 'true') throw new Error('CI must have chromium on PATH.');
const inBrowser = CHROMIUM ? describe : describe.skip;

const MARKUP = '<img src="/planted"> ![x](/planted) [click](/planted) **loud** `tick`';
const GOAL =
  'Nobody signs in without a password, whether they use the form, the API or the old mobile client.';
const PLAN = {
  description: 'Reject empty passwords at login',
  goal: `${GOAL}\r# Planted\n\n\`\`\`\n${MARKUP}`,
  steps: [{ id: '1', text: 'Make login() throw for a blank password.' }],
  questions: [{ id: 'q1', text: 'Do spaces count as empty?', default: 'Yes, "all" of them' }],
};
const SIGNALS = {
  approvePlan: 'Approve a plan',
  revisePlan: 'Ask for a new plan',
  rejectPlan: 'End the run at its plan',
  clearStopCondition: 'Clear a stop condition',
  answerGate: 'Answer a gate',
};

async function sendSignal(page: Page, name: string, json: string): Promise<string[]> {
  await page.getByRole('button', { name: 'More Actions' }).click();
  await page.getByText('Send a Signal').filter({ visible: true }).click();
  const dialog = page.getByRole('dialog', { name: 'Send a Signal' });
  await dialog.getByTestId('signal-select-button').click();
  const option = dialog.getByRole('option', { name });
  await option.waitFor();
  const offered = await dialog.getByRole('option').allInnerTexts();
  await option.click();
  const editor = dialog.locator('[contenteditable]');
  await editor.fill(json);
  // On losing the focus it spreads the JSON over lines, which moves the button from under a click.
  await editor.blur();
  await editor.locator('.cm-line').nth(1).waitFor();
  await dialog.getByRole('button', { name: 'Submit' }).click();
  return offered.map((text) => text.replaceAll(/\s+/g, ' '));
}

inBrowser(`the Temporal UI${CHROMIUM ? '' : ' (chromium is not installed)'}`, () => {
  test('shows a person the plan, and takes their approval', async () => {
    const world = World.shared();
    const { repo, config, agent } = world.arrange({ script: { planner: [{ output: PLAN }] } });
    const args = ['run', MARKUP, '--id', 'login', '--repo', repo, '--config', config];
    const { stderr, exitCode } = await world.cli(args);
    expect(exitCode).toBe(3);
    const link = new URL(/http:\/\/127\.0\.0\.1:\d+\/namespaces\/\S+/.exec(stderr)![0]);

    const page = await (await launchBrowser(world)).newPage();
    page.setDefaultTimeout(60_000);
    await page.route(
      (url) => url.origin !== link.origin,
      (route) => route.abort(),
    );
    await page.goto(link.href);
    await expectText(page.locator('svg'), 'Plan, revision 1');

    await page.getByText('User Metadata').click();
    const rendered = (index: number) =>
      page.locator('iframe').nth(index).contentFrame().locator('main');
    const [summary, details] = [rendered(0), rendered(1)];
    await expectText(details, 'Waiting for you: plan');
    await expectText(summary, MARKUP);
    const shown = await details.innerText();
    for (const text of [GOAL, MARKUP, PLAN.steps[0]!.text, PLAN.questions[0]!.text]) {
      expect(shown).toContain(text);
    }
    for (const part of [summary, details]) expect(await part.locator('img, a, h1').count()).toBe(0);
    // The UI cuts off what does not wrap.
    const lost = (main: { scrollWidth: number; clientWidth: number }) =>
      main.scrollWidth - main.clientWidth;
    expect(await details.evaluate(lost)).toBe(0);

    const [, name, json] = /To go ahead.* send (\w+) with:\n(.*)/.exec(shown)!;
    const offered = await sendSignal(page, name!, json!);
    for (const described of Object.entries(SIGNALS)) {
      expect(offered).toContainEqual(expect.stringContaining(described.join(' ')));
    }

    await until(
      'the run is done',
      async () => (await world.client.status('login')).state === 'done',
    );
    await page.goto(link.href);
    await expectText(page.getByTestId('workflow-status'), 'Completed');
    expect(agent.prompt('implementer')).toContain('Yes, "all" of them');
  });
});
