import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { InputError } from '../../src/domain/errors.js';
import { readStopConditions } from '../../src/intake/stop-conditions.js';

const read = (task: string, extra: string[] = []) => readStopConditions(task, extra);
const texts = async (task: string) => (await read(task)).map(({ text }) => text);
const under = (body: string) => `Do it.\n\n## Stop conditions\n${body}`;

test('keeps ids and ticks, and makes the missing ids around the taken ones', async () => {
  const task = under('- [ ] One\n- [x] Two <!-- sc-1 -->\n- [ ] Three <!--sc-142-1-->');
  expect(await read(task, [' Four '])).toEqual([
    { id: 'sc-2', text: 'One', cleared: false },
    { id: 'sc-1', text: 'Two', cleared: true },
    { id: 'sc-142-1', text: 'Three', cleared: false },
    { id: 'sc-3', text: 'Four', cleared: false },
  ]);
});

const HEADINGS = [
  '# STOP CONDITIONS',
  '###### stop condition ##',
  '##Stop conditions',
  '## 3. 🛑 Stop Conditions (note: ask first)',
  '## Stop conditions / 停止条件',
  '## Stop conditions: ask me first',
  '＃＃　停止条件',
  '## Ｓｔｏｐ　ｃｏｎｄｉｔｉｏｎｓ',
  'Stop conditions\n---------',
  '**Stop conditions**',
  '**Stop conditions:**',
  '__Stop-conditions__:',
  'Stop conditions:',
  '【停止条件】',
  '停止条件：',
  '<details><summary>Stop conditions</summary>',
];
const BULLETS = [
  '- ',
  '* ',
  '+ ',
  '1. ',
  '7) ',
  '(1) ',
  'a. ',
  '・',
  '• ',
  '１．',
  '①',
  '－ ',
  '    - ',
  '\t- ',
];
const BOXES = {
  '': false,
  '[ ] ': false,
  '[] ': false,
  '［　］': false,
  '☐ ': false,
  '[X] ': true,
  '［ｘ］': true,
  '✅ ': true,
};

test('reads any mix of heading, bullet, box, spacing and line ending', async () => {
  const item = fc.record({
    bullet: fc.constantFrom(...BULLETS),
    box: fc.constantFrom(...Object.entries(BOXES)),
    text: fc.constantFrom(
      'The `a_b` API changes',
      'src/**/*.ts moves',
      '本番ＤＢを変更する',
      'None of it works',
    ),
  });
  const breaks = fc.constantFrom('\n', '\r\n', '\r', '\n\n', '  \r\n\r\n');
  const start = fc.constantFrom('', '\uFEFF', 'Do it.\n\n');
  await fc.assert(
    fc.asyncProperty(
      start,
      fc.constantFrom(...HEADINGS),
      item,
      fc.nat(3),
      breaks,
      async (before, heading, { bullet, box, text }, more, gap) => {
        const items = Array<string>(more + 1).fill(bullet + box[0] + text);
        const task = before + [heading, ...items, '# Next', '- [ ] Not one'].join(gap);
        expect(await read(task)).toEqual(
          items.map((_, index) => ({ id: `sc-${index + 1}`, text, cleared: box[1] })),
        );
      },
    ),
    { numRuns: 1000 },
  );
});

test('a boxed item under the heading is read or refused, whatever lies between', async () => {
  const noise = fc.constantFrom(
    '',
    'text',
    '  more',
    'Notes:',
    '- a',
    '  - b:',
    '- c:',
    '### Sub',
    '> q',
    '<!-- c d -->',
    '| a |',
    'None',
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(noise),
      fc.constantFrom('', '  ', '      '),
      async (lines, indent) => {
        const outcome = await read(under([...lines, `${indent}- [ ] needle`].join('\n'))).then(
          (found) => found.some(({ text, cleared }) => text.includes('needle') && !cleared),
          (error) => error instanceof InputError,
        );
        expect(outcome).toBe(true);
      },
    ),
  );
});

describe('reads', () => {
  test.each<[string, string, string[]]>([
    [
      'wrapped lines',
      under('- [ ] A\n  b\nc\n\n  d\n- [ ] E\n#12 lands'),
      ['A b c d', 'E #12 lands'],
    ],
    ['an introduction', under('Ask me first.\n\nStop when:\n2. A\n-[ ] B\n[ ] C'), ['A', 'B', 'C']],
    [
      'its own name in a wrapped line',
      under('- A drops\n  stop conditions'),
      ['A drops stop conditions'],
    ],
    ['text copied with its colours', '\x1b[1m## Stop conditions\x1b[0m\n\x1b[2m-\x1b[0m A', ['A']],
    ['nested boxes', under('- [ ] A\n  - [ ] B'), ['A', 'B']],
    ['nested detail', under('- [ ] A\n  - b\n    - c\n- D'), ['A; b; c', 'D']],
    ['a caption', under('- Data:\n  - [ ] A\n  - B'), ['Data: A', 'Data: B']],
    ['subsections', under('### Data\n- A\n### API\n- B\n## Notes\n- C'), ['A', 'B']],
    ['several sections', under('- A\n\n## Notes\n- B\n\n## 停止条件\n- C'), ['A', 'C']],
    ['up to a rule', under('- A\n\n---\n\nThanks!'), ['A']],
    ['up to an underlined heading', under('- A\n\nNotes\n-----\n- B'), ['A']],
    ['up to the next caption', 'Stop conditions:\n- A\nSteps:\n- B', ['A']],
    ['up to the next paragraph', '**Stop conditions**\n\n- A\n\nThen do:\n\n- B', ['A']],
    ['one on the label', 'Do it.\n**Stop condition:** A (b: c)\n\n- step', ['A (b: c)']],
    ['a label in a list', '- Stop conditions:\n  - A\n- Owner: me', ['A']],
    ['a flat list after its label', '- Stop conditions:\n- A\n- B', ['A', 'B']],
    ['a quotation', '> ## Stop conditions\n> - A\n\n- B', ['A']],
    ['around comments', under('<!--\n- [ ] Sample\n-->\n- A\n<!-- add more -->\n- B'), ['A', 'B']],
    ['a comment in code as text', under('- Drop `<!-- x y -->`'), ['Drop `<!-- x y -->`']],
    ['after a fence', '````md\n```\n## Stop conditions\n- A\n````\n## Stop conditions\n- B', ['B']],
  ])('%s', async (_, task, expected) => {
    expect(await texts(task)).toEqual(expected);
  });

  test('an id on its own line, before the text, or with typographic dashes', async () => {
    const found = await read(under('- A\n  <!-- a -->\n- [ ] <!-- b --> B\n- C <!— c —>'));
    expect(found.map(({ id, text }) => id + text)).toEqual(['aA', 'bB', 'cC']);
  });

  test('a section at the end of a 1 MB task', async () => {
    const bulk = `${'- [ ] a `b` *c\n'.repeat(30_000)}${'<!-- `(> '.repeat(30_000)}-->\n${' '.repeat(300_000)}x\n`;
    expect(await texts(bulk + under('- A'))).toEqual(['A']);
  });
});

test.each([
  'Just do it.\n- [ ] A step',
  '```\n## Stop conditions\n- [ ] A <!-- sc-1 -->\n```',
  '- Example:\n  ~~~\n  ## Stop conditions\n  - A\n  ~~~',
  '<!--\n## Stop conditions\n- A\n-->',
  '# Stop conditions are lost on restart\n\nFix it.',
  'Document the new\nstop conditions.\n\nBe brief.',
  'Document:\n- stop conditions\n- memory',
  '## Parse `stop conditions`\n- [ ] A step',
  'Stop conditions: none\n\n- A step',
  ...['', 'None.', 'N/A', '- none', '_No response_', '特になし', '- [ ]'].map(under),
])('finds none in %j', async (task) => {
  expect(await read(task)).toEqual([]);
});

test.each<[string, string, RegExp]>([
  ['a duplicate id', under('- A <!-- x -->\n- B <!-- x -->'), /^Line 5 .*x is also on line 4/],
  ['an id that is no token', under('- A <!-- ask Bo -->'), /^Line 4 .*"ask Bo" cannot be an id/],
  ['two ids', under('- A <!-- x --> <!-- y -->'), /^Line 4 .*two ids/],
  ['an id with no text', under('- [ ] <!-- x -->'), /^Line 4 .*no text/],
  ['51 conditions', under('- A\n'.repeat(51)), /^Line 54 .*may have 50/],
  ['a long condition', under(`- ${'a'.repeat(2001)}`), /^Line 4 .*has 2001/],
  ['prose with no list', under('Stop if the API changes.'), /^Line 4 .*must be a list/],
  [
    'a label cut off by a heading',
    '**Stop conditions**\n### Data\n- A',
    /^Line 1 .*must be a list/,
  ],
  ['a table', under('| When |\n|---|\n| A |'), /^Line 4 .*must be a list/],
  ['prose after the list', under('- A\n\nAlso if B.'), /^Line 6 .*not in their list/],
  ['an open fence', '```\ncode\n## Stop conditions\n- A', /^Line 1 .*never closed/],
  ['a mixed heading', '## Risks and stop conditions\n\n- A', /^Line 1 .*may be meant/],
  ['a longer heading', 'Do it.\n## Stop conditions for the API\nIf A.', /^Line 2 .*may be meant/],
  ['a misspelt heading', '## Stop condtions\n- [ ] A <!-- sc-1 -->', /^Line 2 .*may be meant/],
  ['a label inside a line', 'Do it. Stop condition: A', /^Line 1 .*may be meant/],
])('refuses %s', async (_, task, message) => {
  await expect(read(task)).rejects.toThrow(InputError);
  await expect(read(task)).rejects.toThrow(message);
});

test('the limits are reached before they are passed, and count --stop-if', async () => {
  const full = under(`- ${'a'.repeat(2000)}\n`.repeat(50));
  expect(await read(full)).toHaveLength(50);
  await expect(read(full, ['B'])).rejects.toThrow('--stop-if number 1: a run may have 50');
  await expect(read('', ['A', ' '])).rejects.toThrow(
    '--stop-if number 2: this stop condition has no text',
  );
});
