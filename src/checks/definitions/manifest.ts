// package.json: its scripts and workspaces, and putting pinned scripts back.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { globSync } from 'tinyglobby';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import { parseJson } from '../../domain/json.js';
import { readText } from '../files.js';

const globs = z.array(z.string());
const table = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  // People keep comments among their scripts, often as arrays.
  scripts: table.transform((all) =>
    Object.fromEntries(
      Object.entries(all).filter(
        (entry): entry is [string, string] => typeof entry[1] === 'string',
      ),
    ),
  ),
  packageManager: z.string().catch(''),
  workspaces: globs.or(z.object({ packages: globs }).transform((w) => w.packages)).catch([]),
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  peerDependencies: table,
});

export type Manifest = z.infer<typeof manifestSchema>;

const parseObject = (text: string) => table.unwrap().safeParse(parseJson(text)).data;

/** Undefined when the file is missing or is not a JSON object. */
export function readManifest(root: string, file: string): Manifest | undefined {
  return manifestSchema.safeParse(parseObject(readText(root, file) ?? '')).data;
}

/** The package.json files of the workspaces that `dir` declares, relative to `root`. */
export function workspaceManifests(root: string, dir: string): string[] {
  const pnpm = parseDocument(readText(root, dir, 'pnpm-workspace.yaml') ?? '');
  const patterns = [
    ...(readManifest(root, path.join(dir, 'package.json'))?.workspaces ?? []),
    ...(z.object({ packages: globs }).safeParse(pnpm.toJS()).data?.packages ?? []),
  ];
  return globSync(
    patterns.map((pattern) => path.join(pattern, 'package.json')),
    { cwd: path.join(root, dir), ignore: ['**/node_modules/**'], followSymbolicLinks: false },
  )
    .map((file) => path.join(dir, file))
    .sort();
}

/** The manifest with the pinned scripts in place and no new hook on them, in its own layout. */
export function withScripts(text: string, pinned: Record<string, string>): string {
  const manifest = parseObject(text);
  if (!manifest) return text; // The package manager refuses it too, and says why.
  const current = table.parse(manifest.scripts);
  const scripts = { ...current, ...pinned };
  for (const hook of Object.keys(pinned).flatMap((name) => [`pre${name}`, `post${name}`])) {
    if (!Object.hasOwn(pinned, hook)) delete scripts[hook];
  }
  if (isDeepStrictEqual(scripts, current)) return text;

  const json = JSON.stringify({ ...manifest, scripts }, null, /^[ \t]+/m.exec(text)?.[0]);
  return json.replaceAll('\n', /\r?\n/.exec(text)?.[0] ?? '\n') + text.slice(text.trimEnd().length);
}
