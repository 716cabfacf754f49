// Builds dist/, unless it was built from these very sources. A bundle lies one folder deep in it,
// as src/domain/package.ts expects.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { buildPage } from './build-page.js';

const root = path.resolve(import.meta.dirname, '..');
const at = (...parts) => path.join(root, ...parts);
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

const sources = readdirSync(at('src'), { recursive: true })
  .map((name) => path.join('src', name))
  .filter((file) => statSync(at(file)).isFile())
  .toSorted();
const hash = createHash('sha256');
for (const file of [...sources, 'package.json', 'scripts/build.js', 'scripts/build-page.js']) {
  hash.update(file).update(readFileSync(at(file)));
}
const build = {
  version: readJson(at('package.json')).version,
  id: hash.digest('hex').slice(0, 16),
};

function compile() {
  const typescript = path.dirname(
    createRequire(import.meta.url).resolve('typescript/package.json'),
  );
  const args = [path.join(typescript, 'bin/tsc'), '-p', at('tsconfig.build.json')];
  const { status } = spawnSync(process.execPath, args, { stdio: 'inherit' });
  if (status !== 0) process.exit(1);
  cpSync(at('src/roles/briefs'), at('dist/roles/briefs'), { recursive: true });
}

/** So that a worker's start need not. */
async function bundleWorkflow() {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const { code } = await bundleWorkflowCode({
    workflowsPath: at('dist/workflows/index.js'),
    payloadConverterPath: at('dist/workflows/payload-converter.js'),
    workflowInterceptorModules: [at('dist/workflows/runtime/status/memo.js')],
    // Evaluated once for a worker, and not for each run. So no module may hold a run's state.
    preloadModules: [at('dist/workflows/index.js')],
    logger: new DefaultLogger('WARN'),
  });
  writeFileSync(at('dist/workflow-bundle.js'), code);
}

const englishOnly = {
  name: 'zod',
  setup: (build) =>
    build.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    })),
};

/**
 * Finding and linking its modules would be a fifth of a worker's start, and so of each recovery.
 * It has no chunks, which an upgrade would take from under a running worker.
 */
async function bundleWorker() {
  const esbuild = await import('esbuild');
  await esbuild.build({
    entryPoints: {
      background: at('dist/worker/background.js'),
      cli: at('dist/cli/main.js'),
      'git-runner': at('dist/git/runner/runner-process.js'),
    },
    plugins: [englishOnly],
    // These look for files of their own.
    external: ['@temporalio/*', '@anthropic-ai/*', 'pino'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    // For the CommonJS among the dependencies.
    banner: {
      js: "import __module from 'node:module'; const require = __module.createRequire(import.meta.url);",
    },
    logLevel: 'warning',
    outdir: at('dist/worker-bundle'),
  });
}

const SECRET_RULES = '@secretlint/secretlint-rule-preset-recommend';

/** They would be a sixth of the CLI's bundle, and only `run --dirty` needs them. */
const secretRulesApart = {
  name: 'secret rules',
  setup(build) {
    const path = '../cli-bundle/secret-rules.cjs';
    build.onResolve({ filter: new RegExp(`^${SECRET_RULES}$`) }, () => ({ path, external: true }));
  },
};

/** One function for src/cli/launch.cts to call, so that a command need not find hundreds of modules. */
async function bundleCli() {
  const esbuild = await import('esbuild');
  const { outputFiles } = await esbuild.build({
    entryPoints: [at('dist/cli/main.js')],
    plugins: [englishOnly, secretRulesApart],
    external: [at('dist/worker/index.js'), '@temporalio/*', 'undici'],
    bundle: true,
    minifyWhitespace: true,
    platform: 'node',
    format: 'iife',
    globalName: 'cli',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__fileUrl' },
    banner: { js: "(function (require, __filename, __fileUrl) { 'use strict';" },
    footer: { js: 'return cli; })' },
    logLevel: 'warning',
    write: false,
  });
  // In ASCII, it loads without decoding. esbuild escapes all else, but not regular expressions.
  const escape = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  mkdirSync(at('dist/cli-bundle'));
  await esbuild.build({
    entryPoints: [SECRET_RULES],
    absWorkingDir: at('.'),
    bundle: true,
    platform: 'node',
    logLevel: 'warning',
    outfile: at('dist/cli-bundle/secret-rules.cjs'),
  });
  // For a Linux that has none. `open` looks for it beside its own code.
  cpSync(new URL('xdg-open', import.meta.resolve('open')), at('dist/cli-bundle/xdg-open'));
  writeFileSync(
    at('dist/cli-bundle/main.js'),
    outputFiles[0].text.replace(/[\u0080-\uffff]/g, escape),
  );
}

if (!existsSync(at('dist/build.json')) || readJson(at('dist/build.json')).id !== build.id) {
  rmSync(at('dist'), { recursive: true, force: true });
  compile();
  await Promise.all([bundleWorkflow(), bundleWorker(), bundleCli(), buildPage(root)]);
  writeFileSync(at('dist/build.json'), JSON.stringify(build));
}
