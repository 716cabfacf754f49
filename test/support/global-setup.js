// Tests run the built CLI and worker against a real Temporal server, so both must exist first.
import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { openScratchRoot } from '../../scripts/scratch-root.js';

// With --runInBand, a library under test may listen for these, and the tests would then go on.
for (const name of ['SIGINT', 'SIGTERM']) {
  process.once(name, () => process.exit(128 + os.constants.signals[name]));
}

/** Every temporary folder of the tests goes in it, and so every home of a service. */
function enterScratchRoot() {
  const before = os.tmpdir();
  const { dir, close } = openScratchRoot();
  process.env.TMPDIR = dir;
  globalThis.closeScratchRoot = () => {
    process.env.TMPDIR = before;
    return close();
  };
  return dir;
}

export default async function setUp() {
  execFileSync(process.execPath, ['scripts/build.js'], { stdio: 'inherit' });
  const { findTemporal } = await import('../../dist/local/server/temporal-binary.js');
  const { shellWord } = await import('../../dist/domain/text.js');
  // In watch mode, the variable names the last run's script by now.
  const temporal = (globalThis.realTemporal ??= await findTemporal({
    env: process.env,
    onProgress: console.error,
  }));
  const dir = enterScratchRoot();

  // A server hashes its own program as it starts, which is 600 MB in conda-forge's build. Started
  // through Linux's loader, it hashes that instead.
  const [loader = ''] = /\/\S*ld-linux\S*/.exec(spawnSync('ldd', [temporal]).stdout) ?? [];
  // Several servers share the cores, so each keeps to one thread and collects its garbage less often.
  const thrifty = `#!/bin/sh\nGOMAXPROCS=1 GOGC=400 exec ${loader} ${shellWord(temporal)} "$@"\n`;
  process.env.QUINTET_TEMPORAL_BIN = path.join(dir, 'temporal');
  writeFileSync(process.env.QUINTET_TEMPORAL_BIN, thrifty, { mode: 0o755 });

  // For `World.shared`. The first test that needs its services starts them.
  process.env.SHARED_TEST_HOME = path.join(dir, 'quintet home');
}
