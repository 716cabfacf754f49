import { once } from 'node:events';
import { execa } from 'execa';
import { type Browser, chromium, type Locator } from 'playwright-core';
import which from 'which';
import { atEnd } from '../support/scratch.js';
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
