// What every benchmark starts from: a home and a repository of its own, and an instant agent.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import which from 'which';
import { findTemporal } from '../dist/local/server/temporal-binary.js';

export const here = (name) => path.join(import.meta.dirname, name);
export const CLI = here('../bin/quintet.js');
export const dir = mkdtempSync(path.join(os.tmpdir(), 'quintet-bench-'));
export const repo = path.join(dir, 'repo');
export const env = {
  PATH: [path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter),
  HOME: dir,
  QUINTET_HOME: path.join(dir, 'home'),
  QUINTET_TEMPORAL_BIN: await findTemporal({ env: process.env }),
};

/** `env`, with what these test runners need to work offline. */
export function withPrograms(programs) {
  const folders = programs.map((program) => path.dirname(which.sync(program)));
  return {
    ...env,
    PATH: [...new Set([path.dirname(process.execPath), ...folders]), env.PATH].join(path.delimiter),
    GOCACHE: process.env.GOCACHE ?? path.join(dir, 'go-cache'),
    GOPROXY: 'off',
    GOTOOLCHAIN: 'local',
    CGO_ENABLED: '0',
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'),
    npm_config_update_notifier: 'false',
  };
}

export const sh = (file, args, extra) =>
  execFileSync(file, args, {
    cwd: repo,
    env: { ...env, ...extra },
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: Infinity,
  });
export const quintet = (args, extra) =>
  JSON.parse(sh(process.execPath, [CLI, ...args, '--json'], extra));

export function makeRepo(root = repo, files = {}) {
  mkdirSync(root);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), text);
  }
  const config = {
    agent: 'instant',
    agents: { instant: { type: 'command', command: [here('agent.sh')] } },
    checks: [{ name: 'test', run: 'true' }],
  };
  writeFileSync(path.join(root, 'quintet.yaml'), JSON.stringify(config));
  writeFileSync(path.join(dir, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');
  for (const args of [['init'], ['add', '--all'], ['commit', '--message=Start']]) {
    execFileSync('git', args, { cwd: root, env, stdio: 'ignore' });
  }
}

export async function timed(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

export async function sample(count, work) {
  const samples = [];
  while (samples.length < count) samples.push(await timed(work));
  return samples;
}

/** Gives `work` the variables of a new home, whose services have done nothing else. */
export async function ownHome(name, work) {
  const home = { QUINTET_HOME: path.join(dir, name) };
  try {
    return await work(home);
  } finally {
    quintet(['down'], home);
  }
}

export function compare(label, large, small) {
  console.log(`  ${label}: ${(large / small).toFixed(1)} times as long`);
}

/** Returns the median. */
export function print(label, samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const [least, median, most] = [0, sorted.length >> 1, -1].map((index) =>
    sorted.at(index).toFixed(3),
  );
  console.log(
    `${label.padEnd(58)}${median.padStart(6)} s  (${least} to ${most}, ${sorted.length} samples)`,
  );
  return sorted[sorted.length >> 1];
}
