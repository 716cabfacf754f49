// What the tests of each face show: a proof with a bit of everything, and a run that earns a doubt.
import { emptyProof, type GradedProof } from '../../src/domain/verdicts/proof.js';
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
