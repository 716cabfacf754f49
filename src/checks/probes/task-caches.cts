// Turns off the caches of task runners. A hit runs no test, and what they would store is no true
// result either, since red tests are made to exit with 0.
import fs = require('node:fs');

const TURBO_CACHE_FLAG = /^--(cache|no-cache|force|remote-only|remote-cache-read-only)(=|$)/;
const TURBO_CACHE_VALUE = /^(true|false|(local|remote):.*)$/;
const TURBO_OTHER_COMMAND =
  /^(bin|boundaries|completion|daemon|gen|generate|info|ls|prune|query|scan|telemetry|watch|--version)$/;

/** Changes this process's environment, and returns the arguments to give to turbo. */
function turboWithoutCache(args: string[]): string[] {
  if (TURBO_OTHER_COMMAND.test(args[0] ?? 'bin')) return args;
  // Turbo refuses two ways of saying how to cache. These flags are the way that every version knows.
  for (const name of ['CACHE', 'REMOTE_ONLY', 'REMOTE_CACHE_READ_ONLY']) {
    delete process.env[`TURBO_${name}`];
  }
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const isAboutCache = (arg: string, index: number) =>
    TURBO_CACHE_FLAG.test(arg) ||
    (TURBO_CACHE_FLAG.test(args[index - 1] ?? '') && TURBO_CACHE_VALUE.test(arg));
  const own = args.slice(0, end).filter((arg, index) => !isAboutCache(arg, index));
  return [...own, '--force', '--no-cache', ...args.slice(end)];
}

/** Lerna runs its tasks through nx. */
function turnOffNxCache(): void {
  process.env.NX_SKIP_NX_CACHE = 'true';
}

function turnOffWireitCache(root: string): void {
  process.env.WIREIT_CACHE = 'none';
  // With no cache, it still skips a script whose fingerprint is that of its last run.
  const tinyglobby = require('tinyglobby') as typeof import('tinyglobby');
  const options = {
    cwd: root,
    absolute: true,
    ignore: ['**/node_modules/**'],
    followSymbolicLinks: false,
  };
  for (const file of tinyglobby.globSync('**/.wireit/*/fingerprint', options)) {
    fs.rmSync(file, { force: true });
  }
}

export = { turboWithoutCache, turnOffNxCache, turnOffWireitCache };
