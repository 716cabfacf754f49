// One real run with attempts, as `show`, MCP and the board give it.
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { expectText, inChromium, shared, sharedTab } from '../board/support.js';
import { connect } from '../mcp/support.js';
import { FEE, feeFix, feeTests, writes } from '../support/proofs.js';
import { git } from '../support/repo.js';
import { World } from '../support/world.js';

const world = World.shared();

const WRONG = {
  'fee.js': 'exports.fee = (sum) => {\n  return sum > 100 ? sum / 2 : sum;\n};\n',
  ...FEE.test,
};
const RIGHT = { ...FEE.fix, 'fee.test.js': feeTests({ 'fee(10)': 10, 'fee(100)': 50 }) };
const WHY = 'Attempt 2 won on the tests: attempt 1 fails 1 test of attempt 2.';

const finished = shared(() =>
  world.run(
    feeFix(
      {
        '1/implementer': [writes(WRONG)],
        '2/implementer': [writes(RIGHT)],
        '3/implementer': [{ error: { kind: 'auth' } }],
      },
      {},
      { attempts: 3, attemptAgents: [':small', ':<b>large</b>'] },
    ),
  ),
);

test('show compares the attempts, and its command gives the diff of one that lost', async () => {
  const { id, repo, status } = await finished();
  expect(git(repo, 'show', `${status.commit}:fee.js`)).toContain('>= 100');
  const { stdout } = await world.cli(['show', id]);
  expect(stdout).toContain(WHY);
  expect(stdout).toMatch(/State +finished +chosen +failed/);
  expect(stdout).toMatch(/Others' tests +1 of \d failed +\d passed +-/);
  const [, command = ''] = /Diff of 1 +quintet (.*)/.exec(stdout) ?? [];
  expect((await world.cli(command.split(' '))).stdout).toContain('sum > 100');
});

test('MCP gives the same facts', async () => {
  const { id } = await finished();
  const mcp = await connect(world, { forms: false });
  const shown = parse((await mcp.raw('show', { id, part: 'attempts' }))[0]!);
  expect(shown).toMatchObject({
    why: WHY,
    attempts: [
      { state: 'finished', checks: 'passed', othersTests: expect.stringContaining('failed') },
      { state: 'chosen', proof: 'proved' },
      { state: 'failed' },
    ],
  });
  expect((await mcp.raw('diff', { id: shown.attempts[0].id }))[0]).toContain('sum > 100');
});

inChromium(() => {
  const tab = sharedTab(world);

  test('the board compares them, shows the diff of each, and takes another', async () => {
    const { id, repo } = await finished();
    await tab.load(`runs/${id}`);
    await tab.page.getByRole('link', { name: 'Compare the attempts' }).click();
    await tab.expectShown('.attempts .why', WHY);
    await tab.expectShown('td.chosen', '<b>large</b>');
    await tab.expectShown('.attempts li', 'fee(100)');

    await tab.page.getByRole('link', { name: 'See the diff' }).first().click();
    await tab.expectShown('[data-path="fee.js"]', 'sum > 100');
    await tab.page.goBack();

    // Only the first can be taken: the second is chosen, and the third has no change.
    await tab.button('Take this one').click();
    await expectText(tab.page.getByRole('dialog'), 'fee(100)');
    await tab.button('Take it').click();
    await tab.page.getByRole('dialog').waitFor({ state: 'detached' });
    const { commit } = await world.client.wait(`${id}-f1`);
    expect(git(repo, 'show', `${commit}:fee.js`)).toContain('sum > 100');
  });
});
