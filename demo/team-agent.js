// The agent of `quintet demo --split`. It follows a script and calls no model.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** Each part is one function, with one test. */
const PARTS = {
  length: {
    title: 'Check the length of a password',
    source: 'export const length = (password) => password.length >= 8;',
    cases: { '7 chars': false, '8 chars!': true },
  },
  common: {
    title: 'Recognise common passwords',
    source: "export const common = (password) => ['password', '12345678'].includes(password);",
    cases: { password: true, 'correct horse': false },
  },
  policy: {
    title: 'Combine the rules into a policy',
    after: ['length', 'common'],
    source: `import { common } from './common.js';
import { length } from './length.js';

export const policy = (password) => length(password) && !common(password);`,
    cases: { short: false, password: false, 'correct horse': true },
  },
};

const request = await json(process.stdin);
const { key } = request;
const part = PARTS[key];
const send = (message) => console.log(JSON.stringify(message));

const roles = {
  explorer: () => ({
    summary: part ? `There is no ${key}.js yet.` : 'Nothing checks a password today.',
  }),

  planner: () => ({
    description: part?.title ?? 'Add a password policy',
    kind: 'feature',
    goal: part
      ? `${key}() exists, and is tested.`
      : 'Two independent rules, and a policy that needs both.',
    steps: [
      {
        id: '1',
        text: part ? `Write ${key}.js and its test.` : 'Write the rules, then the policy.',
      },
    ],
    acceptance: [part ? 'Its test passes.' : 'policy() refuses short and common passwords.'],
    subIssues: Object.entries(part ? {} : PARTS).map(([name, { title, after }]) => ({
      key: name,
      title,
      after,
      owns: [`${name}.js`, `${name}.test.js`],
    })),
  }),

  lead: () => ({ approve: true, feedback: 'It stays within its two files.' }),

  implementer() {
    const assertions = Object.entries(part.cases).map(
      ([password, answer]) => `  assert.equal(${key}('${password}'), ${answer});\n`,
    );
    writeFileSync(`${key}.js`, `${part.source}\n`);
    writeFileSync(
      `${key}.test.js`,
      `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${key} } from './${key}.js';

await test('${key}', () => {\n${assertions.join('')}});\n`,
    );
    return {
      summary: `Added ${key}() in ${key}.js.`,
      steps: [{ id: '1', status: 'done' }],
      evidence: [
        { command: 'node --test', exitCode: spawnSync(process.execPath, ['--test']).status },
      ],
      commitMessage: `feat: ${part.title.toLowerCase()}`,
    };
  },

  reviewer: () => ({
    verdict: 'approved',
    summary: part ? `${key}() is small and tested.` : 'The three parts fit together.',
    checklist: Array.from({ length: 9 }, (_, index) => ({
      item: index + 1,
      pass: true,
      note: 'Scripted.',
    })),
    docs: part ? null : { needChange: false, why: 'The sample has no docs to change.' },
  }),
};

if (process.argv.includes('--paced')) await sleep(800);
send({ type: 'result', output: roles[request.role]() });
