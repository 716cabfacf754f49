// Times the board in Chromium, in a home that holds 200 real runs. docs/figures.md has the method.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import os from 'node:os';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import which from 'which';
import { Quintet } from '../dist/client/index.js';
import { CLI, dir, env, makeRepo, print, repo } from './setting.js';

const RUNS = 200;
const WAITING = 20;
const AT_ONCE = 4;
const SAMPLES = 11;

const executablePath = await which('chromium');
const quintet = new Quintet({ env });

async function makeRuns() {
  makeRepo();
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
    const board = execa(process.execPath, [CLI, 'board', '--json'], options);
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
  for (const [label, times] of Object.entries(samples)) print(label, times);
} finally {
  await browser.close();
  await quintet.machine.down();
  await quintet.disconnect();
  rmSync(dir, { recursive: true, force: true });
}
