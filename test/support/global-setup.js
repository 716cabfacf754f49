// Tests run the built CLI and worker against a real Temporal server, so both must exist first.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export default async function setUp() {
  execFileSync(process.execPath, ['scripts/build.js'], { stdio: 'inherit' });
  const { findTemporal } = await import('../../dist/local/temporal-binary.js');
  process.env.QUINTET_TEMPORAL_BIN = await findTemporal({
    env: process.env,
    onProgress: console.error,
  });
  // For `World.shared`. The first test that needs its services starts them.
  const dir = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'quintet-')));
  process.env.SHARED_TEST_HOME = path.join(dir, 'quintet home');
}
