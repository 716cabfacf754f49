// Starts the CLI's bundle. Compiling takes most of a command's time, so each command keeps the code
// that V8 made for it, beside the bundle. Node's own compile cache needs Node 22, and keeps only the
// top level. This file is CommonJS because the ES module loader alone takes 15 ms to start.
import fs = require('node:fs');
import path = require('node:path');
import url = require('node:url');
import vm = require('node:vm');

type Main = (argv: string[]) => Promise<void>;
type Bundle = (load: NodeJS.Require, file: string, fileUrl: string) => { main: Main };

const BAD_INPUT = 2;
const bundle = path.join(__dirname, '../cli-bundle/main.js');
const workerBundle = path.join(__dirname, '../worker-bundle/cli.js');

function saveCache(script: vm.Script, cache: string): void {
  const draft = `${cache}.${process.pid}.cache`;
  try {
    fs.writeFileSync(draft, script.createCachedData(), { flush: true });
    fs.renameSync(draft, cache);
  } catch {
    // A full disk, or a package that is not this user's. The next start is as slow as this one.
    if (fs.existsSync(draft)) fs.rmSync(draft);
  }
}

function readCache(cache: string): Buffer | undefined {
  try {
    return fs.readFileSync(cache);
  } catch {
    return undefined;
  }
}

function load(command: string): { main: Main } {
  // V8 itself compares only the length of the source.
  const { id } = require('../build.json') as { id: string };
  const cache = `${bundle}.${id}.${process.version}-${process.arch}.${command}.cache`;
  const cachedData = readCache(cache);
  const script = new vm.Script(fs.readFileSync(bundle, 'latin1'), { filename: bundle, cachedData });
  // V8 rejects code that was made under other flags.
  if (!cachedData || script.cachedDataRejected) {
    process.once('exit', (code) => code !== BAD_INPUT && saveCache(script, cache));
  }
  return (script.runInThisContext() as Bundle)(require, bundle, url.pathToFileURL(bundle).href);
}

const command =
  /^[a-z]+$/.exec(process.argv.slice(2).find((word) => word !== '--') ?? '')?.[0] ?? 'help';
// The SDKs that a worker needs are loaded as modules, which a cached script cannot do.
const cli =
  command === 'worker'
    ? (import(url.pathToFileURL(workerBundle).href) as Promise<{ main: Main }>)
    : Promise.resolve(load(command));
void cli.then(({ main }) => main(process.argv));
