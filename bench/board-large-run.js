// A run with a diff of 5,000 lines and a log of 20 MB, and what is timed on its page.
import { existsSync, writeFileSync } from 'node:fs';
import { here, makeRepo } from './setting.js';

const ID = 'large';
const DIFF_LINES = 5000;
/** Each of two checks prints so many lines, of 70 bytes. */
const LOG_LINES = 143_000;
const SCROLL = { frames: 200, px: 500 };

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

/** Runs in the page. Gives the time between frames while it scrolls, in seconds. */
async function scroll({ selector, frames, px }) {
  const times = [];
  for (let count = 0; count <= frames; count++) {
    times.push(await new Promise(requestAnimationFrame));
    document.querySelector(selector).scrollBy(0, px);
  }
  return times.slice(1).map((time, index) => (time - times[index]) / 1000);
}

/** Runs in the page. Gives the time from an input to the end of the frame that shows it. */
async function enter({ selector, text }) {
  const began = performance.now();
  const box = Object.assign(document.querySelector(selector), { value: text });
  box.dispatchEvent(new Event('input', { bubbles: true }));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return (performance.now() - began) / 1000;
}

export const LARGE_VIEWS = {
  [`Until a diff of ${DIFF_LINES} lines is drawn`]: {
    route: `runs/${ID}/changes`,
    selector: '.line .hljs-keyword',
    use: async (page) => {
      await page.locator('.line > button').first().click();
      const key = await page.evaluate(enter, { selector: '[data-comment]', text: 'a' });
      const frames = await page.evaluate(scroll, { selector: 'html', ...SCROLL });
      return { '  A key in a comment': [key], '  A frame while the diff scrolls': frames };
    },
  },
  'Until the end of a log of 20 MB is drawn': {
    route: `runs/${ID}/output`,
    selector: `[data-line="${2 * LOG_LINES}"]`,
    use: async (page) => {
      const frames = await page.evaluate(scroll, { selector: '.log', ...SCROLL, px: -SCROLL.px });
      const search = await page.evaluate(enter, { selector: '.log-tools input', text: 'ok 1234' });
      await page.getByText('200 lines match').waitFor();
      return { '  A frame while the log scrolls': frames, '  A search of the log': [search] };
    },
  },
};
