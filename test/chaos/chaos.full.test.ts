// The crash test itself: one trial of each suite, and proof that each of its checks can fail.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { SUITES } from '../../chaos/suites/index.js';
import { verdictsOn } from '../../chaos/verdicts.js';
import { scratchDir, scratchEnv } from '../support/scratch.js';
import { DOCTORINGS } from './doctorings.js';

const PATIENCE_MS = 900_000;

function chaos(...args: string[]) {
  const script = fileURLToPath(new URL('../../chaos/run.js', import.meta.url));
  const env = scratchEnv({
    QUINTET_TEMPORAL_BIN: process.env.QUINTET_TEMPORAL_BIN!,
    TMPDIR: scratchDir(),
    // Only for finding Gitea.
    PATH: process.env.PATH!,
  });
  const options = { env, extendEnv: false, reject: false, timeout: PATIENCE_MS - 30_000 };
  return execa(process.execPath, [script, ...args], options);
}

const names: string[] = [];
for (const [name, suite] of Object.entries(SUITES)) {
  if (process.env.CI === 'true' || !(await suite.lacks?.())) names.push(name);
}
const saved = path.join(scratchDir(), 'evidence.json');
let honest: Awaited<ReturnType<typeof chaos>>;
let sabotaged: typeof honest;

// Side by side, because each spends much of its time waiting for a restart.
beforeAll(async () => {
  [honest, sabotaged] = await Promise.all([
    chaos('--faults=1', `--evidence=${saved}`, '--suite', ...names),
    chaos('--break=receipts'),
  ]);
}, PATIENCE_MS);

test('every suite keeps its promises through its faults', () => {
  expect(honest.stdout).not.toContain('BROKEN');
  for (const name of names) expect(honest.stdout).toContain(`\n${name}: `);
  for (const victim of ['agent', 'git', 'worker', 'server']) {
    expect(honest.stdout).toContain(`kill -9 ${victim}`);
  }
  expect(honest.exitCode).toBe(0);
});

test('a worker that is made to forget a finished turn is caught', () => {
  expect(sabotaged.stdout).toMatch(/never repeated.*BROKEN.*\n.*A finished turn of \S+implementer/);
  expect(sabotaged.exitCode).toBe(1);
});

describe.each(names)('doctored evidence of %s', (name) => {
  const load = () => JSON.parse(readFileSync(saved, 'utf8'))[name];
  const breachesIn = (evidence: unknown) =>
    verdictsOn(SUITES[name], evidence).flatMap(({ breaches }) => breaches);

  test.each(Object.entries(DOCTORINGS[name]!))('shows "%s"', (breach, doctor) => {
    const evidence = load();
    doctor(evidence.trials[0], evidence);
    expect(breachesIn(evidence)).toContainEqual(expect.stringContaining(breach));
  });
});
