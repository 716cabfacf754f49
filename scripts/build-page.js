// Bundles the board's page with its libraries, so that it needs no network and no install.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** The licence of every package that has a file in the bundle. */
function noticesFor(root, inputs) {
  const folders = inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(folders)].map((folder) => {
    const read = (name) => readFileSync(path.join(root, folder, name), 'utf8');
    const { name, version } = JSON.parse(read('package.json'));
    const files = readdirSync(path.join(root, folder));
    const licence = files.find((file) => /^licen[cs]e/i.test(file));
    if (!licence) throw new Error(`${name} is bundled into the board, and has no licence file.`);
    return `${name} ${version}\n\n${read(licence).trim()}\n`;
  });
}

export async function buildPage(root) {
  const esbuild = await import('esbuild');
  const outdir = path.join(root, 'dist/board-page');
  const { metafile } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: ['main.tsx', 'style.css', 'index.html', 'icon.svg'].map(
      (name) => `src/board/page/${name}`,
    ),
    outdir,
    loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
    // The browser's variant of the Markdown parser decodes entities through innerHTML.
    conditions: ['worker'],
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    metafile: true,
    logLevel: 'warning',
  });
  const notices = noticesFor(root, Object.keys(metafile.inputs));
  writeFileSync(path.join(outdir, 'licences.txt'), notices.join(`\n${'-'.repeat(80)}\n\n`));
}
