// Runs that have something for the board to show.
import { writes } from '../support/proofs.js';
import { finding } from '../support/script.js';
import type { Scenario } from '../support/world.js';

const feeFile = (head: string, body: string) =>
  `${head}exports.fee = (sum) => {\n${body}  return sum;\n};\n`;

const feeTests = (more: string) => `const { test } = require('node:test');
const assert = require('node:assert');
const { fee } = require('./fee.js');
for (let n = 1; n <= 602; n++) test('case ' + n + ' of 602', () => assert.equal(fee(n / 10), n / 10));
${more}`;

const HALF = "test('halves a large sum', () => assert.equal(fee(200), 100));\n";
const HEAD = '// Fees, in cents.\n// See the price list.\n\n';
const spent = (costUsd: number) => [
  { type: 'usage', inputTokens: 12_000, outputTokens: 900, costUsd },
];

/** Round 1 has a red test among 603, and two findings. Round 2 mends one line, and adds three above both. */
export const twoRounds = (): Scenario => ({
  files: { 'fee.js': feeFile('', '  sum = Number(sum);\n'), 'fee.test.js': feeTests('') },
  config: { checks: [{ name: 'test', run: 'node --test --test-reporter=tap' }] },
  request: {
    task: 'Halve large fees\n\nThe invoice of PAY-4711 shows a*b*c, from src/__init__.py.',
  },
  script: {
    planner: [
      { emit: spent(0.25), output: { kind: 'fix', description: 'Charge half from 100 up' } },
    ],
    implementer: [
      {
        ...writes({
          'fee.js': feeFile('', '  if (sum >= 100) return sum / 4;\n'),
          'fee.test.js': feeTests(HALF),
        }),
        emit: spent(1),
        output: {
          summary: `${'The fee now has a second rate. '.repeat(12)}That is the end of the first summary.`,
          evidence: [{ command: 'node --test fee.test.js', exitCode: 1 }],
        },
      },
      {
        ...writes({ 'fee.js': feeFile(HEAD, '  if (sum >= 100) return sum / 2;\n') }),
        emit: spent(0.5),
        output: {
          summary: 'It is half now.',
          commitMessage: 'fix: halve large fees\n\nFinance asked for it in March.',
        },
      },
    ],
    reviewer: [
      {
        output: {
          verdict: 'needs_changes',
          summary: 'The rate is wrong.',
          findings: [
            { ...finding('F1'), path: 'fee.js', line: 2, problem: 'A quarter is not a half.' },
            {
              ...finding('F2'),
              path: 'fee.js',
              line: 3,
              problem: 'The plain rate is not explained.',
            },
          ],
          rulings: [{ on: 'rounding', accepted: true, why: 'Cents may stay fractions.' }],
        },
      },
      {
        output: {
          rulings: ['F1', 'F2'].map((on) => ({ on, accepted: true, why: `${on} is mended.` })),
        },
      },
    ],
    'f1/reviewer': [{}],
    'f1/implementer': [
      { sh: 'echo "Half from 100." > NOTES.md', output: { commitMessage: 'docs: note the rate' } },
    ],
  },
});

/** Its one round ends with a finding on a long change. */
export const stuck = (): Scenario => ({
  config: { limits: { rounds: 1 } },
  script: {
    planner: [{ output: { description: 'List the numbers' } }],
    implementer: [{ sh: 'seq 5000 > change.txt; seq -f "Line %.0f of the output" 30000' }],
    reviewer: [
      {
        output: {
          verdict: 'needs_changes',
          findings: [{ ...finding('F1'), line: 4900, problem: 'This number is unlucky.' }],
        },
      },
    ],
  },
});

/** Eight sub-issues, six of them side by side. `api` works on and on, and `deep` has one of its own that asks. */
export const wideTeam = (): Scenario => ({
  request: { task: 'Rebuild the shop' },
  graph: [
    { key: 'api', title: 'Serve the ledger' },
    { key: 'deep' },
    ...['a', 'b', 'c', 'd', 'e', 'f'].map((key) => ({ key, after: ['api'] })),
  ],
  script: {
    'api/implementer': [{ holdUntil: 'never' }],
    'deep/planner': [
      {
        output: {
          subIssues: [
            {
              key: 'inner',
              title: 'Inner',
              owns: ['deep/**'],
              startConditions: [],
              stopConditions: ['A route changes'],
            },
          ],
        },
      },
    ],
    'inner/implementer': [
      { output: { stopCondition: { id: 'sc-1', situation: 'It must move.' } } },
    ],
  },
});

export const asksAQuestion = (description: string): Scenario => ({
  request: { yes: false },
  script: {
    planner: [{ output: { description, questions: [{ id: 'q1', text: 'Which name?' }] } }],
  },
});

export const waitsAtItsPlan = (description: string): Scenario => ({
  request: { yes: false },
  script: { planner: [{ output: { description } }] },
});

export const PANEL_SUMMARY = 'Look at src/__init__.py and a*b*c, **first**.';

export const reviewPanel = (repo: string): Scenario => ({
  repo,
  request: { task: 'main..topic', panel: { template: 'review', size: 1 } },
  script: {
    lead: [{ raw: { summary: PANEL_SUMMARY } }],
    '*/panelist': [{ raw: { summary: 'Read it all.' } }],
  },
});
