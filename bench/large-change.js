// The proof of a change of 50,000 lines: its time, and what it adds to the worker's memory.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { writeFiles } from './cheats/write-files.js';
import { memoryMb } from './process-figures.js';
import { dir, makeRepo, ownHome, quintet, sh } from './setting.js';

const LINES = 50_000;
const FUNCTION_LINES = 5;

const count = (length) => Array.from({ length }, (_, index) => index);

function module(index, lines) {
  const source = count(lines / FUNCTION_LINES).map(
    (n) =>
      `exports.f${n} = (a, b) => {\n  if (a > ${n} && b !== ${index}) return a * b - ${n};\n  const sum = a + b + ${index};\n  return sum < 0 ? -sum : sum;\n};\n`,
  );
  const test = `require('node:test')('sums', () => require('node:assert').equal(require('../src/m${index}.js').f0(0, 1), ${index + 1}));\n`;
  return { [`src/m${index}.js`]: source.join(''), [`test/m${index}.test.js`]: test };
}

async function measure(files) {
  const repo = path.join(dir, `large-change-${files}`);
  makeRepo(repo, module(0, FUNCTION_LINES));
  writeFiles(repo, { 'quintet.yaml': 'checks: [{ name: test, run: node --test }]' });
  sh('git', ['-C', repo, 'commit', '--all', '--message=Test']);
  await ownHome(`large-change-${files}-home`, (home) => {
    const verify = () => quintet(['verify', '--repo', repo], home);
    const { workerPid } = quintet(['up'], home);
    writeFiles(repo, module(1, FUNCTION_LINES));
    verify();
    const before = memoryMb(workerPid).peak;
    for (const index of count(files)) writeFiles(repo, module(index + 1, LINES / files));
    const { grade, durationMs, checkMs, mutants, untried } = verify().proof;
    console.log(
      `${LINES} lines in ${files} files: ${grade} in ${(durationMs / 1000).toFixed(1)} s (the check: ${(checkMs / 1000).toFixed(1)} s), ` +
        `${mutants.tried} mutants. The worker's peak went from ${before} to ${memoryMb(workerPid).peak} MB.`,
    );
    for (const line of untried) console.log(`  ${line}`);
  });
  rmSync(repo, { recursive: true });
}

export async function largeChange() {
  for (const files of [5, 100]) await measure(files);
}
