// Judging a run's work on its page: the proof, each round, comments, and landing.
import { writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { commitOn, does, scratchFile, subjects } from '../branch/support.js';
import { connect } from '../mcp/support.js';
import { commitFiles, git, makeRepo } from '../support/repo.js';
import { until } from '../support/scratch.js';
import { standing, World } from '../support/world.js';
import { reviewPanel, stuck, twoRounds } from './scenarios.js';
import { inChromium, shared, sharedTab } from './support.js';

inChromium(() => {
  // It has a home of its own, for `gc` and the sums.
  const world = new World();
  const { client } = world;
  const tab = sharedTab(world);
  const { load, button, expectShown, texts } = tab;
  const finished = shared(() => world.run(twoRounds()));
  const atItsGate = shared(() => world.run(stuck()));

  /** The text of the line under which a mark or a comment hangs. */
  const lineAbove = (selector: string) =>
    tab.page
      .locator(selector)
      .first()
      .locator('xpath=preceding-sibling::div[contains(@class,"line")][1]/span')
      .textContent();
  const changed = () => texts('.line:is(.added, .removed) > span');

  test('the proof comes first, and a surviving mutant leads to its line', async () => {
    const { id, status } = await finished();
    expect(standing(status)).toBe('done');
    await load(`runs/${id}`);
    await expectShown(
      '.sheet section >> nth=0',
      /^Proof.*Proved.*red to green.*halves a large sum/,
    );
    await tab.page.locator('.proof').getByRole('link', { name: 'fee.js:5' }).first().click();
    await expectShown('.mark .mutant', 'Mutant survived');
    expect(await lineAbove('.mark:has(.mutant)')).toBe('  if (sum >= 100) return sum / 2;');
  });

  test("every round's check has its whole log, which can be searched", async () => {
    const { id } = await finished();
    await load(`runs/${id}/checks`);
    for (const [round, outcome, last] of [
      [1, 'Failed', /^not ok 603 - halves/],
      [2, 'Passed', /^ok 603 - halves/],
    ] as const) {
      const place = `[aria-label="Checks, round ${round}"]`;
      await tab.page.locator(`${place} .check-run > summary`, { hasText: outcome }).click();
      const search = tab.page.locator(place).getByLabel('Search the log');
      await search.fill('ok 603');
      await expectShown(`${place} .log span`, last);
      await search.fill('OK 1 - case 1 of');
      // A red check runs twice, to find flaky tests. The base's run is no part of a round.
      await expectShown(`${place} output`, round === 1 ? '2 lines match' : '1 line matches');
      await tab.page.locator(`${place} .log button`).first().click();
      await expectShown(`${place} .log .wanted`, 'ok 1 - case 1 of 602');
      await expectShown(`${place} .log`, 'ok 2 - case 2 of 602');
    }
    const { stdout } = await world.cli(['logs', id, '--round', '2', '--source', 'test']);
    expect([stdout.includes('ok 1 - case 1 of'), stdout.includes('not ok')]).toEqual([true, false]);
  });

  test('findings follow their lines, and a round shows what it changed by itself', async () => {
    const { id } = await finished();
    await load(`runs/${id}/changes`);
    expect(await lineAbove('[data-mark=F2]')).toBe('  return sum;');
    expect(await lineAbove('[data-mark=F1]')).toBe('  if (sum >= 100) return sum / 2;');
    await expectShown('[data-mark=F1]', 'has changed since');

    await button('Round 1').click();
    await expectShown('.line', 'sum / 4');
    expect(await lineAbove('[data-mark=F1]')).toBe('  if (sum >= 100) return sum / 4;');
    await button('Round 2').click();
    await tab.page.reload();
    await expectShown('.line.removed', 'sum / 4');
    const own = [
      '// Fees, in cents.',
      '// See the price list.',
      '',
      '  if (sum >= 100) return sum / 4;',
      '  if (sum >= 100) return sum / 2;',
    ];
    expect(await changed()).toEqual(own);
    const { stdout } = await world.cli(['diff', id, '--round', '2']);
    expect(stdout.match(/(?<=^[-+])(?![-+]).*/gm)).toEqual(own);
    expect((await world.cli(['diff', id, '--round', '3'])).stderr).toContain('Its rounds: 1, 2.');
  });

  test("every round's rulings and account are there, with the commit's body and the task as typed", async () => {
    const { id } = await finished();
    await load(`runs/${id}/review`);
    await expectShown(
      '[aria-label="Round 1"]',
      /Cents may stay fractions.*end of the first summary.*Exit code 1.*node --test fee/,
    );
    await expectShown('[aria-label="Round 2"]', /F1 is mended.*It is half now.*F1, fixed/);
    await tab.open(`runs/${id}`);
    await expectShown('.sheet blockquote', 'Finance asked for it in March.');
    await expectShown('.task', 'shows a*b*c, from src/__init__.py.');
    expect((await world.cli(['show', id])).stdout).toContain('Finance asked for it in March.');
  });

  test('checks that finish before the review are filed as checks; a cancelled run says so, and has no branch', async () => {
    const { id, story } = await world.start({ script: { reviewer: [{ holdUntil: 'never' }] } });
    await until('the checks have run', async () => (await story()).includes('Checks:'));
    await client.cancel(id);
    await load(`runs/${id}`);
    await expectShown('.timeline li', /^VerifyChecks: test passed/);
    await expectShown('.timeline li', 'The run was cancelled.');
    expect(await texts('.about dt')).toEqual(expect.arrayContaining(['Base', 'Checkout']));
    expect(await texts('.about dt')).not.toContain('Branch');
  });

  test("a finished panel has its question, its real base, and its report's paths as written", async () => {
    const repo = makeRepo();
    git(repo, 'branch', 'topic');
    const tip = commitOn(repo, 'topic', { 'a.txt': 'a\n' }, 'Add a');
    const { id } = await world.run(reviewPanel(repo));
    await load(`runs/${id}`);
    await expectShown('.markdown', 'Look at src/__init__.py and a*b*c, first.');
    expect(await texts('.markdown :is(strong, em)')).toEqual(['first']);
    await expectShown('.task', /^Question.*main\.\.topic/s);
    await expectShown(
      '.about dl',
      `Base${git(repo, 'rev-parse', 'main').slice(0, 7)}Reviews${tip.slice(0, 7)}`,
    );
  });

  test('a stuck gate says what is open, first, and leads to its line in a long change', async () => {
    const { id } = await atItsGate();
    await load(`inbox/${id}/stuck-1`);
    await expectShown('.gate', /used its 1 round.*F1 at change.txt:4900: This number is unlucky/s);
    await expectShown('.in-hand section >> nth=0', /^Open findings.*unlucky/);
    await tab.page.getByRole('link', { name: 'Show it in the change' }).click();
    await tab.expectTrue(`(() => {
      const { top, bottom } = document.querySelector('.sheet [data-mark=F1]')?.getBoundingClientRect() ?? {};
      return top > 0 && bottom < innerHeight;
    })()`);
    expect(await lineAbove('[data-mark=F1]')).toBe('4900');
    expect(await tab.page.locator('.line').count()).toBeLessThan(1000);
  });

  test('a long output is whole, though only what is in view is drawn', async () => {
    const { id } = await atItsGate();
    await load(`runs/${id}/output`);
    await expectShown('.log', 'Line 30000 of the output');
    expect(await tab.page.locator('[data-line]').count()).toBeLessThan(1000);
    await tab.page.locator('.log').evaluate((log) => log.scrollTo(0, 0));
    await expectShown('.log span', /^Line 1 of the output$/);
    await tab.page.keyboard.press('/');
    await tab.page.keyboard.type('line 1500');
    await expectShown('output', '11 lines match');
    await tab.page.getByLabel('Round').selectOption('0');
    await tab.page.waitForURL(/round=0/);
    await tab.page.getByLabel('Search the log').fill('of the output');
    await expectShown('output', '0 lines match');
  });

  test('comments on a run at work go to it as one message', async () => {
    const { id, story } = await atItsGate();
    await load(`inbox/${id}/stuck-1`);
    await tab.page.locator('.file').scrollIntoViewIfNeeded();
    await button('Comment on line 4900').click();
    await tab.page.keyboard.type('Keep this one');
    await button('Send as a message').click();
    await button('Send').click();
    await tab.page.locator('.comment-bar').waitFor({ state: 'detached' });
    expect(await story()).toContain(
      'said: - change.txt, line 4900: About the line `4900`: Keep this one',
    );
  });

  test('a comment stays within reach when its run ends with no branch', async () => {
    const { id } = await atItsGate();
    await load(`runs/${id}/changes`);
    await button('Comment on change.txt').click();
    await tab.page.keyboard.type('Too many');
    await client.cancel(id);
    await expectShown('.heading .pill', 'Cancelled');
    await button('Send as a message').click();
    await expectShown('dialog [role=alert]', 'The run has ended (cancelled).');
    expect(await tab.page.locator('dialog [data-comment]').inputValue()).toBe('Too many');
  });

  test("MCP gives a round's diff and log too, and finds a run by its task", async () => {
    const { id } = await finished();
    const mcp = await connect(world, { forms: false });
    const read = async (name: string, input: object) =>
      (await mcp.pages(name, { id, ...input })).join('');
    expect(await read('diff', { round: 2 })).toContain('\n-  if (sum >= 100) return sum / 4;');
    await expect(read('diff', { round: 2, own: true })).rejects.toThrow('not both');
    const log = await read('logs', { round: 2, source: 'test' });
    expect(log).toContain('ok 603 - halves');
    expect(log).not.toMatch(/not ok|^\S+Z (?!test:)/m);
    const found = async (search: string) => (await mcp.call('list_runs', { search })).items;
    expect([await found('pay-4711'), await found('pay-4712')]).toMatchObject([[{ id }], []]);
  });

  test('comments outlive a reload, go as one follow-up to where their lines are now, and its own diff is shown', async () => {
    const { id, repo, agent, status } = await finished();
    const inFee = (name: string) =>
      tab.page.locator('[data-path="fee.js"]').getByRole('button', { name, exact: true });
    await load(`runs/${id}/changes`);
    await inFee('Comment on line 1').click();
    await inFee('Comment on line 2').click({ modifiers: ['Shift'] });
    await tab.page.keyboard.type('Name the currency');
    await inFee('Comment on removed line 2').click();
    await tab.page.keyboard.type('Why is this gone?');
    await inFee('Comment on line 6').click();
    await button('Comment on fee.test.js').click();
    await tab.page.keyboard.type('Test the boundary');
    await tab.page.reload();
    expect(await lineAbove('.comment:has-text("lines 1 to 2")')).toBe('// See the price list.');
    await expectShown('.comment-bar', '3 comments');

    const fee = `'use strict';\n${git(repo, 'show', `${status.commit}:fee.js`)}\n`;
    commitOn(repo, status.branch, { 'fee.js': fee }, 'Be strict');
    await button('Send as a follow-up').click();
    await button('Start the follow-up').click();
    await expectShown('h1', 'Address 3 comments on fee.js, fee.test.js');
    expect(standing(await client.wait(`${id}-f1`))).toBe('done');
    expect(agent.prompt('implementer', -1)).toContain(
      [
        '- fee.js, lines 2 to 3: Name the currency',
        '- fee.js, line 5: About the removed line `sum = Number(sum);`: Why is this gone?',
        '- fee.test.js: Test the boundary',
      ].join('\n'),
    );

    await expectShown('.sheet .stat', /^3 files.*on the whole branch$/);
    await tab.open(`runs/${id}-f1/changes`);
    await expectShown('.line', 'use strict');
    await button('This follow-up').click();
    await expectShown('h3', '1 file changed');
    await expectShown('.line', 'Half from 100.');
    expect(await changed()).toEqual(['Half from 100.']);
    expect((await world.cli(['diff', `${id}-f1`, '--own'])).stdout.match(/^diff.*/gm)).toEqual([
      'diff --git a/NOTES.md b/NOTES.md',
    ]);

    await tab.open(`runs/${id}/changes`);
    await tab.page.getByRole('link', { name: 'The latest on this branch' }).waitFor();
    await tab.page.locator('.line').first().waitFor();
    expect([await button('Land').count(), await texts('.comment')]).toEqual([0, []]);
  });

  test('the queue is in view, in its order, until each has synced or landed', async () => {
    const go = scratchFile('go');
    const repo = makeRepo();
    const config = {
      checks: [{ name: 'test', run: `test ! -f other || until test -f ${go}; do sleep 0.1; done` }],
    };
    const run = (name: string) =>
      world.run({
        repo,
        config,
        script: {
          planner: [{ output: { description: `Add ${name}` } }],
          implementer: does(`echo > ${name}`, `feat: ${name}`),
        },
      });
    const [a, b] = await Promise.all([run('a'), run('b')]);
    commitFiles(repo, { other: '' }, 'Other');

    await load(`runs/${b.id}`);
    await button('Sync').click();
    await expectShown('.landing li', /Add b.*To sync.*being checked/);
    await tab.open(`runs/${a.id}`);
    await button('Land').click();
    await tab.page.getByLabel('Onto').fill('nowhere');
    await button('Land it').click();
    await expectShown('dialog [role=alert]', 'Name another local branch with “Onto”.');
    await tab.page.getByLabel('Onto').fill('main');
    await button('Land it').click();
    await expectShown('.landing ol', /^Add b.*Add a.*To land.*waits for its turn/);
    await button('Withdraw').click();
    await expectShown('.landing ol', /^Add b(?!.*Add a)/);
    await button('Land').click();
    await button('Land it').click();
    await button('Withdraw').waitFor();
    await tab.open('runs');
    await expectShown('.landing', /^The queue of main.*Add b.*Add a/);

    writeFileSync(go, '');
    await tab.page.locator('.landing').waitFor({ state: 'detached' });
    await expectShown('.run-card', /Landed.*Add a/);
    expect(subjects(repo, 'main')).toEqual(['Start', 'Other', 'feat: a']);
    expect(subjects(repo, b.status.branch)).toEqual(['Start', 'Other', 'feat: b']);
  });

  test('cost and disk use have their charts', async () => {
    await finished();
    await load('usage');
    await expectShown('[aria-label=Cost]', /\$1\.75.*By role.*Implementer\$1\.50.*Planner\$0\.25/);
    const today = tab.page.locator('.days li[title$="$1.75"] i');
    expect((await today.boundingBox())!.height).toBeGreaterThan(90);
    await expectShown('[aria-label=Disk]', /[\d.]+ MB.*Checkouts[\d.]+ [kM]B.*The largest runs/);
  });

  test('after gc the page says what is gone, and shows the rest', async () => {
    const { id, repo } = await finished();
    await client.land([id]);
    await client.gc();
    git(repo, 'gc', '--prune=now');
    await load(`runs/${id}/output`);
    await expectShown('.log', 'was removed by gc');
    await tab.open(`runs/${id}/checks`);
    await tab.page.locator('.check-run > summary', { hasText: 'Failed' }).click();
    await expectShown('.check-run', /removed by gc.*not ok 603/s);
    await tab.open(`runs/${id}/changes`);
    await expectShown('.line', 'sum / 2');
    // Its round's files are gone, so it has no line.
    await expectShown('.file > [data-mark=F2]', 'as of round 1');
    await button('Round 1').click();
    await expectShown('[role=alert]', 'no longer kept');
    await button('The whole change').click();
    await expectShown('.line', 'sum / 2');
  });
});
