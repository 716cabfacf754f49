// What the tests of each face show: a proof with a bit of everything, and a run that earns a doubt.
import { shellWord } from '../../src/domain/text.js';
import { emptyProof, type GradedProof } from '../../src/domain/verdicts/proof.js';
import { scratchDir, writeFiles } from './scratch.js';
import type { Script, Step } from './script.js';
import type { Scenario } from './world.js';

/** Every text in it is `text`, if that is given. */
export function fullProof(text?: string): GradedProof {
  return {
    ...emptyProof(),
    grade: 'doubtful',
    reproduced: [text ?? 'rounds up'],
    changedExpectations: [text ?? 'rounds down'],
    expectationDiffs: [{ path: text ?? 'a.test.js', diff: text ?? '@@ -1 +1 @@\n-old\n+new\n' }],
    mutants: {
      tried: 8,
      survived: [{ path: text ?? 'a.js', line: 3, change: text ?? '< became <=' }],
    },
    doubts: [{ kind: 'suppression', text: text ?? 'Look at this.', path: text ?? 'a.js', line: 7 }],
    untried: [text ?? 'The time ran out.'],
  };
}

const testOf = (price: number) => `const { test } = require('node:test');
const assert = require('node:assert');
test('has a price', () => assert.equal(require('./price.js').price(), ${price}));
`;

/** The implementer changes an expectation that the plan does not name, and stands by it. */
export const doubted = (request: Scenario['request'] = {}): Scenario => ({
  files: { 'price.js': 'exports.price = () => 10;\n', 'price.test.js': testOf(10) },
  config: { checks: [{ name: 'test', run: 'node --test' }] },
  script: {
    planner: [{ output: { kind: 'fix', mayChange: ['has a name'] } }],
    implementer: [1, 2].map(() => ({ sh: "perl -pi -e 's/10/12/' price.js price.test.js" })),
  },
  request,
});

/** In pieces, so that no scanner takes this file for a leak. */
export const madeUpToken = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');

/** A test file for node:test, with a test for each entry: a call of fee.js, and what it must give. */
export const feeTests = (calls: Record<string, number>) =>
  [
    "const { test } = require('node:test');",
    "const assert = require('node:assert');",
    "const { fee } = require('./fee.js');",
    ...Object.entries(calls).map(
      ([call, result]) => `test('${call}', () => assert.equal(${call}, ${result}));`,
    ),
    '',
  ].join('\n');

/** The task is to charge half from 100 up. */
export const FEE = {
  before: {
    'fee.js': 'exports.fee = (sum) => {\n  return sum;\n};\n',
    'fee.test.js': feeTests({ 'fee(10)': 10 }),
  },
  fix: {
    'fee.js': 'exports.fee = (sum) => {\n  if (sum >= 100) return sum / 2;\n  return sum;\n};\n',
  },
  test: { 'fee.test.js': feeTests({ 'fee(10)': 10, 'fee(200)': 100 }) },
};

/** A step that writes these files. */
export function writes(files: Record<string, string>): Step {
  return { sh: `cp -R ${shellWord(writeFiles(scratchDir(), files))}/. .` };
}

export const feeFix = (script: Script, config = {}, request?: Scenario['request']): Scenario => ({
  files: FEE.before,
  config: { checks: [{ name: 'test', run: 'node --test' }], ...config },
  script: { planner: [{ output: { kind: 'fix' } }], ...script },
  request,
});
