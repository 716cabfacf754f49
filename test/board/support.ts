import { once } from 'node:events';
import { execa } from 'execa';
import { afterEach, beforeAll, describe, expect } from '@jest/globals';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';
import which from 'which';
import { atEnd, until } from '../support/scratch.js';
import { CLI, type World } from '../support/world.js';

export const CHROMIUM = ['chromium', 'chromium-browser', 'google-chrome']
  .map((name) => which.sync(name, { nothrow: true }))
  .find(Boolean);

/** Starts the built CLI's board, which is stopped when the file ends. */
export async function startBoard(world: World) {
  const child = execa(process.execPath, [CLI, 'board', '--json'], {
    cwd: world.env.HOME,
    env: world.env,
    extendEnv: false,
    reject: false,
    // It first finishes a start of the services, which takes as long as the machine needs.
    forceKillAfterDelay: false,
  });
  const stop = () => (child.kill(), child);
  atEnd(stop);
  const [line] = await once(child.stdout, 'data');
  const url = new URL(JSON.parse(String(line)).url);
  return { url, token: url.searchParams.get('token')!, stop };
}

export async function launchBrowser(world: World): Promise<Browser> {
  const browser = await chromium.launch({ executablePath: CHROMIUM!, env: world.env });
  atEnd(() => browser.close());
  return browser;
}

/** Waits until the element shows this text. */
export function expectText(element: Locator, hasText: string | RegExp): Promise<void> {
  return element.filter({ hasText }).first().waitFor();
}

export const inChromium = (tests: () => void) =>
  (CHROMIUM ? describe : describe.skip)(`in Chromium${CHROMIUM ? '' : ' (not installed)'}`, tests);

/** One board and one tab for a file's tests. Each test starts with no drafts, and must raise no error in the page. */
export function sharedTab(world: World) {
  const errors: string[] = [];
  const tab = {
    page: undefined as unknown as Page,
    origin: '',
    /** Loads the page anew, at this view. */
    load: async (route: string) => {
      await tab.page.goto('about:blank');
      await tab.open(route);
    },
    open: (route: string) => tab.page.goto(`${tab.origin}/#/${route}`),
    button: (name: string | RegExp) => tab.page.getByRole('button', { name, exact: true }),
    /** Waits until this expression holds in the page, whose policy lets Playwright poll for none. */
    expectTrue: (code: string) => until(code, async () => Boolean(await tab.page.evaluate(code))),
    expectShown: (selector: string, text: string | RegExp) =>
      expectText(tab.page.locator(selector), text),
    texts: (selector: string) => tab.page.locator(selector).allTextContents(),
  };
  beforeAll(async () => {
    const [{ url }, browser] = await Promise.all([startBoard(world), launchBrowser(world)]);
    Object.assign(tab, { page: await browser.newPage(), origin: url.origin });
    tab.page.setDefaultTimeout(30_000);
    tab.page.on('pageerror', ({ message }) => errors.push(message));
    tab.page.on(
      'console',
      (message) => /Content Security|Trusted/.test(message.text()) && errors.push(message.text()),
    );
    await tab.page.goto(url.href);
    await tab.page.locator('.top').waitFor();
  });
  afterEach(async () => {
    await dropDrafts(tab.page);
    expect(errors.splice(0)).toEqual([]);
  });
  return tab;
}

/** It takes effect at the next load. */
export const dropDrafts = (page: Page) =>
  page.evaluate(
    `for (const key of Object.keys(localStorage)) if (key !== 'token') localStorage.removeItem(key)`,
  );

/** Makes something for the first test that asks, and gives the others the same. */
export function shared<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}
