// The crash test itself: a short seeded run of it, and proof that each of its checks can fail.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { verdictsOn } from '../../chaos/promises.js';
import { scratchDir, scratchEnv } from '../support/scratch.js';

const PATIENCE_MS = 300_000;

function chaos(...args: string[]) {
  const script = fileURLToPath(new URL('../../chaos/run.js', import.meta.url));
  const env = scratchEnv({
    QUINTET_TEMPORAL_BIN: process.env.QUINTET_TEMPORAL_BIN!,
    TMPDIR: scratchDir(),
  });
  const options = { env, extendEnv: false, reject: false, timeout: PATIENCE_MS - 30_000 };
  return execa(process.execPath, [script, ...args], options);
}

const saved = path.join(scratchDir(), 'evidence.json');
let honest: Awaited<ReturnType<typeof chaos>>;
let sabotaged: typeof honest;

// Side by side, because each spends much of its time waiting for a restart.
beforeAll(async () => {
  [honest, sabotaged] = await Promise.all([
    chaos('--runs=1', '--seed=1', `--evidence=${saved}`),
    chaos('--runs=1', '--seed=1', '--break=receipts'),
  ]);
}, PATIENCE_MS);

test('a run keeps all seven promises through its faults', () => {
  expect(honest.stdout).not.toContain('BROKEN');
  expect(honest.stdout.match(/ kept$/gm)).toHaveLength(7);
  for (const fault of ['kill -9 agent', 'kill -9 git', 'kill -9 worker', 'duplicated signal']) {
    expect(honest.stdout).toContain(fault);
  }
  expect(honest.exitCode).toBe(0);
});

test('a worker that is made to forget a finished turn is caught', () => {
  expect(sabotaged.stdout).toMatch(/^5\..*BROKEN.*\n +A finished turn of \S+implementer/m);
  expect(sabotaged.exitCode).toBe(1);
});

describe('doctored evidence', () => {
  const load = () => JSON.parse(readFileSync(saved, 'utf8'));
  type Data = ReturnType<typeof load>;
  const last = ({ history }: Data, activity: string) =>
    history.findLast((step: Data) => step.activity === activity).result;
  const stray = { pid: 1, command: 'sleep' };

  const cases: [number, string, (parts: { all: Data; run: Data; workflow: Data }) => unknown][] = [
    [
      1,
      'no approved plan',
      ({ workflow }) =>
        (workflow.history = workflow.history.filter((step: Data) => step.note !== 'decision')),
    ],
    [
      1,
      'no approving review',
      ({ workflow }) => (last(workflow, 'review').handoff.verdict = 'blocked'),
    ],
    [
      1,
      'no passing verification',
      ({ workflow }) => (last(workflow, 'verify').checks[0].outcome = 'failed'),
    ],
    [2, 'did not see the tree', ({ workflow }) => (workflow.commits[0].tree = 'another')],
    [2, 'what a reader wrote', ({ workflow }) => workflow.files.push('scribble-1')],
    [
      3,
      'No process gave the verdict',
      ({ run }) => run.checks.forEach((check: Data) => (check.passed = false)),
    ],
    [3, 'took no baseline', ({ run }) => (run.baseTree = 'another')],
    [
      4,
      'other than the person',
      ({ workflow }) => workflow.history.push({ signal: 'approvePlan' }),
    ],
    [4, 'not taken just once', ({ workflow }) => workflow.history.push(...workflow.history)],
    [
      4,
      'before the person approved',
      ({ run }) => run.calls.forEach((call: Data) => (call.at = 0)),
    ],
    [5, 'is lost: failed', ({ workflow }) => (workflow.state = 'failed')],
    [5, 'has 2 commits', ({ workflow }) => workflow.commits.push(workflow.commits[0])],
    [
      5,
      'thrown away',
      ({ run }) => run.calls.push({ ...run.calls[0], call: 'again', finished: true }),
    ],
    [
      5,
      'in its conversation',
      ({ run }) => run.calls.forEach((call: Data) => (call.conversation = null)),
    ],
    [5, 'which is lost', ({ workflow }) => (workflow.files = [])],
    [5, 'in no checkpoint', ({ run }) => (run.calls[0].scribbled = 'scribble-1')],
    [6, 'index was changed', ({ all }) => (all.user.after['repo/.git/index'] = 'another')],
    [7, 'left running', ({ all }) => all.strays.push(stray)],
    [7, 'of an earlier turn was alive', ({ run }) => run.calls[1].overlaps.push(stray)],
  ];

  test.each(cases)('breaks promise %i: %s', (number, breach, doctor) => {
    const all = load();
    doctor({ all, run: all.runs[0], workflow: all.runs[0].workflows[0] });
    expect(verdictsOn(all)[number - 1]!.breaches).toContainEqual(expect.stringContaining(breach));
  });
});
