// Runs the release's own tests and crash test, and keeps the database of every server they start.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { shellWord } from '../../dist/domain/text.js';
import { installRelease } from '../release.js';
import { openScratchRoot } from '../scratch-root.js';

/** Stands in for Temporal's CLI. A test removes its folders, so a new database is made elsewhere. */
const keeper = (temporal, databases) => `#!/bin/sh
if [ "$1 $2 $3" = 'server start-dev --ip' ]; then
  kept=$(mktemp -u ${shellWord(databases)}/XXXXXXXX).db
  given= previous=
  for word in "$@"; do
    [ "$previous" = --db-filename ] && given=$word
    previous=$word
  done
  if [ -z "$given" ]; then
    set -- "$@" --db-filename "$kept" --sqlite-pragma journal_mode=WAL --sqlite-pragma synchronous=OFF
  elif [ ! -e "$given" ]; then
    ln -sf "$kept" "$given"
  fi
fi
exec ${shellWord(temporal)} "$@"
`;

export async function record({ temporal, databases, patterns, crashRuns, signal }) {
  const cwd = installRelease();
  mkdirSync(databases, { recursive: true });
  const scratch = openScratchRoot();
  const env = {
    PATH: process.env.PATH,
    HOME: scratch.dir,
    TMPDIR: scratch.dir,
    // rustup's cargo looks for its toolchain in the home, which is an empty one here.
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'),
    QUINTET_TEMPORAL_BIN: path.join(scratch.dir, 'temporal'),
    npm_config_update_notifier: 'false',
  };
  writeFileSync(env.QUINTET_TEMPORAL_BIN, keeper(temporal, databases), { mode: 0o755 });
  try {
    for (const [script, ...args] of [
      ['test', ...patterns],
      ['chaos', '--runs', crashRuns],
    ]) {
      const options = { cwd, env, signal, stdio: ['ignore', 'inherit', 'inherit'] };
      const [code] = await once(spawn('npm', ['run', script, '--', ...args], options), 'exit');
      // A few tests look at the database's file, and find a link.
      if (code !== 0) console.error(`The release's ${script} failed, but its histories count.`);
    }
  } finally {
    await scratch.close();
  }
}
