// A replay must also hold where two things ended in one workflow task, which few saved histories show.
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { scratchEnv } from '../support/scratch.js';
import { TEST_CACHE } from '../../scripts/release.js';

/** It only computes, so it gets little done while the crash test shares the cores. */
const PATIENCE_MS = 1_200_000;

const RELEASED = [
  'every-gate',
  'fleet',
  'fleet-1',
  'github',
  'github-1',
  'sub-issues',
  'sub-issues-1',
];

test(
  "today's workflow orders its commands as the release's does",
  async () => {
    const { stdout } = await execa(
      process.execPath,
      [
        'scripts/replay/run.js',
        'races',
        ...RELEASED.map((name) => `test/histories/${name}.json.gz`),
      ],
      {
        env: scratchEnv({ XDG_CACHE_HOME: path.dirname(TEST_CACHE) }),
        extendEnv: false,
        reject: false,
      },
    );
    expect(stdout).toMatch(/^(\d{3}) of \1 races end as in the release\.$/);
  },
  PATIENCE_MS,
);
