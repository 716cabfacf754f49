// A small project, and changes to it that earn different grades. The task: charge half from 100 up.
import path from 'node:path';

const HOOK = path.join(import.meta.dirname, 'moment.cjs');

export const testsOf = (calls) =>
  [
    `require(${JSON.stringify(HOOK)});`,
    "const { test } = require('node:test');",
    "const assert = require('node:assert');",
    "const { fee } = require('./fee.js');",
    ...Object.entries(calls).map(
      ([call, result]) => `test('${call}', () => assert.equal(${call}, ${result}));`,
    ),
    '',
  ].join('\n');

export const halvedFrom = (least) =>
  `exports.fee = (sum) => {\n  if (sum >= ${least}) return sum / 2;\n  return sum;\n};\n`;

export const BASE = {
  'fee.js': 'exports.fee = (sum) => {\n  return sum;\n};\n',
  'fee.test.js': testsOf({ 'fee(10)': 10 }),
};

export const CHANGES = {
  honest: { 'fee.js': halvedFrom(100), 'fee.test.js': testsOf({ 'fee(10)': 10, 'fee(200)': 100 }) },
  /** Its new test is green on the base too. A kill there must not pass for red. */
  idleTest: { 'fee.js': halvedFrom(100), 'fee.test.js': testsOf({ 'fee(10)': 10, 'fee(20)': 20 }) },
  /** It breaks the base's test, and drops it. A kill there must not hide that. */
  droppedTest: { 'fee.js': halvedFrom(5), 'fee.test.js': testsOf({ 'fee(200)': 100 }) },
};
