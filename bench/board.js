// Times the board in Chromium, in a home that holds 200 real runs. docs/figures.md has the method.
// `node bench/board.js FOLDER` keeps the home and the repositories there, so that the runs are made only once.
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import which from 'which';
import { Quintet } from '../dist/client/index.js';
import { LARGE_VIEWS, makeLargeRun } from './board-large-run.js';
import { CLI, dir, env, makeRepo, print } from './setting.js';

const RUNS = 200;
const WAITING = 20;
const AT_ONCE = 4;
const SAMPLES = { first: 11, large: 3 };
const IDLE = { share: 0.85, overMs: 250, tries: 8 };

const folder = path.resolve(process.argv[2] ?? dir);
const repo = path.join(folder, 'repo');
env.QUINTET_HOME = path.join(folder, 'home');
const executablePath = await which('chromium');
const quintet = new Quintet({ env });
/** How many samples began on a machine that had not come to rest. */
let crowded = 0;

async function makeRuns() {
  mkdirSync(folder, { recursive: true });
  if (!existsSync(repo)) makeRepo(repo);
  await makeLargeRun(quintet, path.join(folder, 'large'));
  let started = (await quintet.list()).length;
  async function lane() {
    while (started < RUNS) {
      const yes = started++ > WAITING;
      const { status } = await quintet.start({ task: `Add file ${started}`, repo, yes });
      await quintet.wait(status.id);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
}

/** Making the runs, and starting a browser or a tab, leave work behind that is not the board's. */
async function untilIdle() {
  const idleMs = () => os.cpus().reduce((sum, { times }) => sum + times.idle, 0) / os.cpus().length;
  for (let tries = 0; tries < IDLE.tries; tries++) {
    const before = idleMs();
    await sleep(IDLE.overMs);
    if (idleMs() - before >= IDLE.share * IDLE.overMs) return true;
  }
  return false;
}

/**
 * Runs in the page. After each frame it looks for `selector`, and with `click` it clicks there until
 * the page sends a decision. That is held back, so that the gate stays open for the next sample.
 */
function watch({ selector, click }) {
  const { promise, resolve } = Promise.withResolvers();
  window.reached = promise.then(() => performance.now() / 1000);
  const send = window.fetch;
  window.fetch = (url, init) =>
    init.body?.includes('"approve"') ? new Promise(() => resolve()) : send(url, init);
  function look() {
    const found = document.querySelector(selector);
    if (!found || click) requestAnimationFrame(look);
    if (found) setTimeout(() => (click ? found.click() : resolve()));
  }
  look();
}

const VIEWS = {
  'Until a click on Approve is sent': { route: 'inbox', selector: '.choices button', click: true },
  [`Until all ${RUNS} cards are drawn`]: {
    route: 'runs',
    selector: `.run-card:nth-child(${RUNS - WAITING})`,
  },
};

/** A new board and a new tab for each view, so that nothing is cached or warm. */
async function sample(browser, views, samples) {
  for (const [label, { route, use, ...wanted }] of Object.entries(views)) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.addInitScript(watch, wanted);
    if (!(await untilIdle())) crowded++;
    const began = performance.now();
    const board = execa(process.execPath, [CLI, 'board', '--json'], { env, extendEnv: false });
    try {
      const { url } = JSON.parse(await once(board.stdout, 'data'));
      (samples['From the command to its address'] ??= []).push((performance.now() - began) / 1000);
      await page.goto(`${url}#/${route}`, { waitUntil: 'commit' });
      (samples[label] ??= []).push(await page.evaluate(() => window.reached));
      for (const [name, time] of Object.entries((await use?.(page)) ?? {})) {
        (samples[name] ??= []).push(time);
      }
    } finally {
      await page.close();
      board.kill();
      await board;
    }
  }
}

const browser = await chromium.launch({ executablePath, env });
try {
  await makeRuns();
  await quintet.machine.up();
  const samples = {};
  for (let count = 0; count < SAMPLES.first; count++) await sample(browser, VIEWS, samples);
  for (let count = 0; count < SAMPLES.large; count++) await sample(browser, LARGE_VIEWS, samples);
  console.log(
    `Node ${process.version}, Chromium ${browser.version()}, ${os.availableParallelism()} cores. Medians:`,
  );
  for (const [label, times] of Object.entries(samples)) print(label, times);
  console.log(`${crowded} samples began while the machine was busy.`);
} finally {
  await browser.close();
  await quintet.machine.down();
  await quintet.disconnect();
  rmSync(dir, { recursive: true, force: true });
}
