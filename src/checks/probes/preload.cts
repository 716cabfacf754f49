// Loaded into every Node process of a check. It finds out whether the process is a test runner.
import childProcess = require('node:child_process');
import fs = require('node:fs');
import path = require('node:path');
import threads = require('node:worker_threads');
import watchJest = require('./jest.cjs');
import watchMocha = require('./mocha.cjs');
import watchNodeTest = require('./node-test.cjs');
import session = require('./session.cjs');
import caches = require('./task-caches.cjs');
import type { ProbeSettings } from './protocol.js' with { 'resolution-mode': 'import' };

const MOCHA = /\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli(\.c?js)?)$/;
const VITEST = /\/vitest\/(vitest\.mjs|dist\/cli\.js)$/;
const YARN = /\/yarn([^/]*|\/lib\/cli\.js)$/;
const TURBO = /\/turbo\/bin\/turbo$/;
const NX = /\/node_modules\/(nx|lerna)\//;
const WIREIT = /\/wireit\/bin\/wireit\.js$/;
const LINTER =
  /\/node_modules\/(eslint|prettier|standardx?|xo|oxlint|oxfmt|dprint|@biomejs\/biome|stylelint|tsd|knip)\//;
const TSC = /\/node_modules\/(typescript|@typescript\/native-preview|vue-tsc)\/bin\//;
const OTHER_RUNNER =
  /\/node_modules\/(ava|tap|tape|uvu|jasmine|karma|@playwright\/test|playwright)\//;

function addVitestReporter(): void {
  const { argv } = process;
  if (['bench', 'list', 'init'].includes(argv[2] ?? '')) return;
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  argv.splice(end, 0, `--reporter=${__dirname}/vitest.mjs`);
  const files = session.selectedFiles()?.map((file) => path.relative(process.cwd(), file));
  if (!files) return;
  const tolerant = argv.some((arg) => /^--pass-?with/i.test(arg)) ? [] : ['--passWithNoTests=true'];
  argv.splice(/^(run|watch|dev)$/.test(argv[2] ?? '') ? 3 : 2, 0, ...files, ...tolerant);
}

/** Yarn puts its own `node` first on PATH, which would hide ours from a script. */
function probeYarnScripts(): void {
  type Spawn = (this: unknown, options: { envPairs: string[] }) => unknown;
  const prototype = childProcess.ChildProcess.prototype as unknown as { spawn: Spawn };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const env = Object.fromEntries(
      options.envPairs.map((pair) => pair.split(/=(.*)/s, 2) as [string, string]),
    );
    session.restoreProbes(env);
    return spawn.call(this, { ...options, envPairs: Object.entries(env).map((e) => e.join('=')) });
  };
}

const PNPM_OPTIONS = String.raw`(?:(?:--filter|-F) \S+ |-\S+ )*`;
/** What comes after a script's name is the script's own. */
const PNPM_BEFORE_SCRIPT = new RegExp(`^${PNPM_OPTIONS}(?:run ${PNPM_OPTIONS}|test\\S* )`);
const PNPM_RECURSIVE = /(^| )(-r|--recursive|-F|--filter)[ =]/;

/** Only for a recursive run: any other exits 0 after a failed script when told not to bail. */
function keepPnpmGoing(): void {
  delete process.env.npm_config_bail;
  const args = process.argv.slice(2).join(' ');
  if (PNPM_RECURSIVE.test(PNPM_BEFORE_SCRIPT.exec(`${args} `)?.[0] ?? '')) {
    process.argv.splice(2, 0, '--no-bail');
  }
}

function turnOffTurboCache(): void {
  process.argv.push(...caches.turboWithoutCache(process.argv.splice(2)));
}

export = function preload(settings: ProbeSettings): void {
  if (!threads.isMainThread) return;
  session.begin(settings);
  session.restoreProbes(process.env);
  const started = process.argv[1] ?? '';
  const script = fs.existsSync(started) ? fs.realpathSync(started) : started;
  const onlyLints = LINTER.test(script) || (TSC.test(script) && process.argv.includes('--noEmit'));

  if (settings.skipsLinters && onlyLints) process.exit(0);
  else if (MOCHA.test(script)) watchMocha();
  else if (VITEST.test(script)) addVitestReporter();
  else if (OTHER_RUNNER.test(script)) session.claim('other');
  else if (YARN.test(script)) probeYarnScripts();
  else if (/\/pnpm(\.[cm]?js)?$/.test(script)) keepPnpmGoing();
  else if (TURBO.test(script)) turnOffTurboCache();
  else if (WIREIT.test(script)) caches.turnOffWireitCache(settings.root);
  else {
    // Its executors run jest in its own process.
    if (NX.test(script)) caches.turnOffNxCache();
    watchJest();
    watchNodeTest();
  }
};
