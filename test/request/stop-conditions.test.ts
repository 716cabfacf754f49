import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readStopConditions, unreadNotice } from '../../src/domain/gates/written-conditions.js';

const texts = async (task: string) => (await readStopConditions(task, [])).map(({ text }) => text);

test('keeps ids, makes the missing ones, and takes a ticked box as cleared', async () => {
  const task = `Migrate.

## Stop conditions
- [ ] A table is dropped <!-- sc-142-1 -->
- [x] The API changes <!-- sc-1 -->
- [ ] \`a <!-- b -->\` is seen <!-- ask the owner -->

## Notes
- Not a condition`;
  expect(await readStopConditions(task, ['It costs money'])).toEqual([
    { id: 'sc-142-1', text: 'A table is dropped', cleared: false },
    { id: 'sc-1', text: 'The API changes', cleared: true },
    { id: 'sc-2', text: '`a <!-- b -->` is seen', cleared: false },
    { id: 'sc-3', text: 'It costs money', cleared: false },
  ]);
});

test('any way of writing a section gives the same conditions', async () => {
  const form = fc.record({
    bom: fc.constantFrom('', '\uFEFF'),
    before: fc.constantFrom('', 'Do it.\n\n', '# Task\n'),
    title: fc.constantFrom(
      '# Stop conditions',
      '###### STOP CONDITIONS:',
      '##Stop Condition',
      '## 3. **Stop conditions** (ask first) ##',
      '## 停止条件',
      '##　停止条件（Stop conditions）',
      'Stop conditions\n---',
      '**Stop conditions:**',
    ),
    gap: fc.constantFrom('\n', '\n\n'),
    bullet: fc.constantFrom('- ', '* ', '+ ', '1. ', '1) ', '・', '• ', '(1) ', 'a) ', '  - '),
    box: fc.constantFrom('', '[ ] ', '[] ', '☐ '),
    wrap: fc.constantFrom(' ', '\n', '\n      '),
    after: fc.constantFrom('', '\n', '\n\nThanks.\n', '\n# Later\n- Other'),
    eol: fc.constantFrom('\n', '\r\n', '\r'),
  });
  await fc.assert(
    fc.asyncProperty(form, async ({ bom, before, title, gap, bullet, box, wrap, after, eol }) => {
      const items = [`Data would${wrap}be lost`, '課金 <!-- pay -->'].map(
        (text) => bullet + box + text,
      );
      const task = bom + (before + title + gap + items.join(gap) + after).replaceAll('\n', eol);
      expect(await readStopConditions(task, [])).toEqual([
        { id: 'sc-1', text: 'Data would be lost', cleared: false },
        { id: 'pay', text: '課金', cleared: false },
      ]);
    }),
  );
});

test.each([
  ['a fenced section', '```md\n## Stop conditions\n- [ ] a\n```', []],
  ['a heading that only mentions them', '## Fix the stop conditions parser\n- a', []],
  ['"None"', '## Stop conditions\n_None._', []],
  ['a fence within the section', '## Stop conditions\n- a\n\n```\n## x\n- b\n```\n- c', ['a', 'c']],
  ['sub-headings', '## Stop conditions\nIntro:\n- a\n### Data\n- b\n## Other\n- c', ['a', 'b']],
  ['a longer heading', 'Do.\n## Stop conditions for this task\n- a', ['a']],
  ['a quoted list', '## Stop conditions\n> - [ ] a', ['a']],
  ['details', '<details>\n<summary>Stop conditions</summary>\n- a\n</details>', ['a']],
  ['details under the heading', '## Stop conditions\n<details>\n- a\n</details>', ['a']],
  ['a section in a list', '1. Migrate\n2. Stop conditions:\n   - a', ['a']],
  ['a lead-in with no blank line', '**Stopping conditions**\nStop when:\n- [ ] a', ['a']],
  ['two sections', '## Stop conditions\n- a\n## 停止条件\n- b', ['a', 'b']],
  ['a quotation', '> ## Stop conditions\n> - a\n>   b', ['a b']],
  ['boxes with no bullet', '## Stop conditions\n[ ] a\n-[ ] b', ['a', 'b']],
  [
    'nesting',
    '## Stop conditions\n- [ ] a\n  - detail\n- [ ] b\n  - [ ] c',
    ['a - detail', 'b', 'c'],
  ],
])('reads %s', async (_, task, expected) => {
  expect(await texts(task)).toEqual(expected);
});

test.each([
  ['Stop if data is lost.', /Line 2 .*must be a list/],
  ['- a <!-- x -->\n- b <!-- x -->', /Line 3 .*also on line 2/],
  ['- a <!-- x --> <!-- y -->', /two ids/],
  ['- a <!-- $(x) -->', /cannot be an id/],
  ['- a <!-- plan-1 -->', /cannot be an id/],
  ['- [ ] <!-- x -->', /has no text/],
  [`- ${'a'.repeat(2001)}`, /2000 characters/],
  ['- a\n'.repeat(51), /Line 52 .*50 stop conditions/],
])('refuses, with the line and the mend: %#', async (body, message) => {
  await expect(texts(`## Stop conditions\n${body}`)).rejects.toThrow(message);
});

test('a mention that gives no condition is pointed out', () => {
  expect(unreadNotice('Do it.\nStop conditions: data is lost', 0)).toEqual([
    expect.stringMatching(/^Line 2/),
  ]);
  expect(unreadNotice('Do it.', 0)).toEqual([]);
});
