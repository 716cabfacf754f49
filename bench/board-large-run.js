// A run with a diff of 5,000 lines and a log of 20 MB, and what is timed on its page.
import { existsSync, writeFileSync } from 'node:fs';
import { here, makeRepo } from './setting.js';

const ID = 'large';
const DIFF_LINES = 5000;
/** Each of two checks prints so many lines, of 70 bytes. */
const LOG_LINES = 143_000;
const SCROLL = { frames: 100, px: 200 };

const sourceLine = (n) =>
  `export const rate${n} = (sum: number) => sum * ${n} + 'cents'.length; // Rule ${n}\n`;

export async function makeLargeRun(quintet, repo) {
  if (existsSync(repo)) return;
  const source = Array.from({ length: DIFF_LINES }, (_, n) => sourceLine(n)).join('');
  makeRepo(repo, { 'rates.txt': source });
  const edit = `case $request in *'"role":"implementer"'*) cat rates.txt > rates.ts;; esac`;
  const agent = `request=$(cat); ${edit}; printf %s "$request" | "$0"`;
  const print = (name) => ({
    name,
    run: `test ! -f rates.ts || seq -f 'ok %06.0f - ${name} gives the expected result for this input, quickly' ${LOG_LINES}`,
  });
  const config = {
    agent: 'large',
    agents: { large: { type: 'command', command: ['sh', '-c', agent, here('agent.sh')] } },
    checks: [print('first'), print('other')],
  };
  writeFileSync(`${repo}/quintet.yaml`, JSON.stringify(config));
  await quintet.start({ id: ID, task: 'Add the rates', repo, yes: true });
  await quintet.wait(ID);
}

/** Runs in the page. */
async function scroll({ selector, frames, px }) {
  for (let count = 0; count < frames; count++) {
    document.querySelector(selector).scrollBy(0, px);
    await new Promise(requestAnimationFrame);
  }
}

/** Runs in the page, until the end of the frame that shows the input. */
async function enter({ selector, text }) {
  const box = Object.assign(document.querySelector(selector), { value: text });
  box.dispatchEvent(new Event('input', { bubbles: true }));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

/** The processor time of the page's main thread, in seconds, which other programs disturb little. */
async function busyTime(page, action, options) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.evaluate(action, options);
  const { metrics } = await session.send('Performance.getMetrics');
  await session.detach();
  return metrics.find(({ name }) => name === 'TaskDuration').value / (options.frames ?? 1);
}

export const LARGE_VIEWS = {
  [`Until a diff of ${DIFF_LINES} lines is drawn`]: {
    route: `runs/${ID}/changes`,
    selector: '.line .hljs-keyword',
    use: async (page) => {
      await page.locator('.line > button').first().click();
      const key = await busyTime(page, enter, { selector: '[data-comment]', text: 'a' });
      const frame = await busyTime(page, scroll, { selector: 'html', ...SCROLL });
      return { '  A key in a comment': key, '  A frame while the diff scrolls': frame };
    },
  },
  'Until the end of a log of 20 MB is drawn': {
    route: `runs/${ID}/output`,
    selector: `[data-line="${2 * LOG_LINES}"]`,
    use: async (page) => {
      const frame = await busyTime(page, scroll, { selector: '.log', ...SCROLL, px: -SCROLL.px });
      const search = await busyTime(page, enter, { selector: '.log-tools input', text: 'ok 1234' });
      await page.getByText('200 lines match').waitFor();
      return { '  A frame while the log scrolls': frame, '  A search of the log': search };
    },
  },
};
