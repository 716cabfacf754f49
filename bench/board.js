// Times the board in Chromium, in a home that holds 200 real runs. docs/figures.md has the method.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import which from 'which';
import { Quintet } from '../dist/client/index.js';
import { findTemporal } from '../dist/local/temporal-binary.js';

const RUNS = 200;
const WAITING = 20;
const AT_ONCE = 4;
const SAMPLES = 11;

const executablePath = await which('chromium');
const here = (name) => path.join(import.meta.dirname, name);
const dir = mkdtempSync(path.join(os.tmpdir(), 'quintet-bench-'));
const repo = path.join(dir, 'repo');
const env = {
  PATH: [path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter),
  HOME: dir,
  QUINTET_HOME: path.join(dir, 'home'),
  QUINTET_TEMPORAL_BIN: await findTemporal({ env: process.env }),
};
const quintet = new Quintet({ env });

async function makeRuns() {
  mkdirSync(repo);
  const config = {
    agent: 'instant',
    agents: { instant: { type: 'command', command: [here('agent.sh')] } },
    checks: [{ name: 'test', run: 'true' }],
  };
  writeFileSync(path.join(repo, 'quintet.yaml'), JSON.stringify(config));
  writeFileSync(path.join(dir, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');
  for (const args of [['init'], ['add', '--all'], ['commit', '--message=Start']]) {
    execFileSync('git', args, { cwd: repo, env, stdio: 'pipe' });
  }
  let started = 0;
  async function lane() {
    while (started < RUNS) {
      const yes = ++started > WAITING;
      const { status } = await quintet.start({ task: `Add file ${started}`, repo, yes });
      await quintet.wait(status.id);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
}

/** Seconds from the start of navigation to the frame after `selector` first matches. */
async function timeUntil(browser, url, selector) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript((wanted) => {
    window.shown = new Promise((resolve) => {
      const painted = () => setTimeout(() => resolve(performance.now() / 1000));
      const look = () => (document.querySelector(wanted) ? painted() : requestAnimationFrame(look));
      look();
    });
  }, selector);
  await page.goto(url);
  const seconds = await page.evaluate(() => window.shown);
  await page.close();
  return seconds;
}

async function sample(browser, samples) {
  for (const [label, [route, selector]] of Object.entries({
    'The inbox, with a plan ready to approve': ['inbox', 'article:has(.plan) .choices'],
    [`All ${RUNS} cards`]: ['runs', `.run-card:nth-child(${RUNS - WAITING})`],
  })) {
    const began = performance.now();
    const options = { env, extendEnv: false };
    const board = execa(process.execPath, [here('../bin/quintet.js'), 'board', '--json'], options);
    try {
      const { url } = JSON.parse(await once(board.stdout, 'data'));
      (samples['From the command to its address'] ??= []).push((performance.now() - began) / 1000);
      (samples[label] ??= []).push(await timeUntil(browser, `${url}#/${route}`, selector));
    } finally {
      board.kill();
      await board;
    }
  }
}

const browser = await chromium.launch({ executablePath, env });
try {
  await makeRuns();
  const samples = {};
  for (let count = 0; count < SAMPLES; count++) await sample(browser, samples);
  console.log(
    `Node ${process.version}, Chromium ${browser.version()}, ${os.availableParallelism()} cores, load ${os.loadavg()[0].toFixed(1)}. Medians:`,
  );
  for (const [label, times] of Object.entries(samples)) {
    const sorted = times.toSorted((a, b) => a - b);
    const [least, median, most] = [0, sorted.length >> 1, -1].map((at) => sorted.at(at).toFixed(2));
    console.log(`${label.padEnd(44)}${median} s  (${least} to ${most}, ${sorted.length} samples)`);
  }
} finally {
  await browser.close();
  await quintet.machine.down();
  await quintet.disconnect();
  rmSync(dir, { recursive: true, force: true });
}
