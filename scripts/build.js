// Builds dist/, unless it was built from these very sources.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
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
    logger: new DefaultLogger('WARN'),
  });
  writeFileSync(at('dist/workflow-bundle.js'), code);
}

/** Most of a command's time would otherwise go to finding and reading hundreds of modules. */
async function bundleCli() {
  const esbuild = await import('esbuild');
  await esbuild.build({
    entryPoints: [at('dist/cli/main.js')],
    // As deep as the modules in it, so that their paths relative to the package still hold.
    outdir: at('dist/cli-bundle'),
    external: [at('dist/worker/worker.js'), '@temporalio/*'],
    bundle: true,
    splitting: true,
    minifyWhitespace: true,
    format: 'esm',
    platform: 'node',
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url), __filename = import.meta.filename;",
    },
    logLevel: 'warning',
  });
}

if (!existsSync(at('dist/build.json')) || readJson(at('dist/build.json')).id !== build.id) {
  rmSync(at('dist'), { recursive: true, force: true });
  compile();
  await Promise.all([bundleWorkflow(), bundleCli(), buildPage(root)]);
  writeFileSync(at('dist/build.json'), JSON.stringify(build));
}
