// Tests run the built CLI and worker against a real Temporal server, so both must exist first.
import { execFileSync } from 'node:child_process';

export default async function setUp() {
  execFileSync(process.execPath, ['scripts/build.js'], { stdio: 'inherit' });
  const { findTemporal } = await import('../../dist/local/temporal-binary.js');
  process.env.QUINTET_TEMPORAL_BIN = await findTemporal({
    env: process.env,
    onProgress: console.error,
  });
}
