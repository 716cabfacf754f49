// Compiles src/ to dist/, and bundles the workflow so that a worker's start need not.
// Does nothing when dist/ was built from these very sources.
import { execFileSync } from 'node:child_process';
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

const root = path.resolve(import.meta.dirname, '..');
const at = (...parts) => path.join(root, ...parts);
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

const sources = readdirSync(at('src'), { recursive: true })
  .map((name) => path.join('src', name))
  .filter((file) => statSync(at(file)).isFile())
  .toSorted();
const hash = createHash('sha256');
for (const file of [...sources, 'package.json', 'scripts/build.js'])
  hash.update(file).update(readFileSync(at(file)));
const build = {
  version: readJson(at('package.json')).version,
  id: hash.digest('hex').slice(0, 16),
};

if (!existsSync(at('dist/build.json')) || readJson(at('dist/build.json')).id !== build.id) {
  rmSync(at('dist'), { recursive: true, force: true });
  const typescript = path.dirname(
    createRequire(import.meta.url).resolve('typescript/package.json'),
  );
  execFileSync(
    process.execPath,
    [path.join(typescript, 'bin/tsc'), '-p', at('tsconfig.build.json')],
    { stdio: 'inherit' },
  );
  cpSync(at('src/roles/briefs'), at('dist/roles/briefs'), { recursive: true });

  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const { code } = await bundleWorkflowCode({
    workflowsPath: at('dist/workflows/index.js'),
    logger: new DefaultLogger('WARN'),
  });
  writeFileSync(at('dist/workflow-bundle.js'), code);
  writeFileSync(at('dist/build.json'), JSON.stringify(build));
}
