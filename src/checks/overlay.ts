// Changes files of a checkout for the length of one command.
import fs from 'node:fs';
import path from 'node:path';
import { leadsInside } from './files.js';

/** Text for each path relative to the checkout; null to have no such file. */
export type Overlay = Map<string, string | null>;

/** Returns what puts the file back. A link is replaced, never written through. */
function replace(file: string, text: string | null): () => void {
  const stat = fs.lstatSync(file);
  const link = stat.isSymbolicLink() ? fs.readlinkSync(file) : undefined;
  const bytes = link === undefined ? fs.readFileSync(file) : '';
  fs.rmSync(file);
  if (text !== null) fs.writeFileSync(file, text);
  return () => {
    fs.rmSync(file, { force: true, recursive: true });
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (link === undefined) fs.writeFileSync(file, bytes, { mode: stat.mode });
    else fs.symlinkSync(link, file);
  };
}

export async function withOverlay<T>(
  checkout: string,
  overlay: Overlay,
  action: () => Promise<T>,
): Promise<T> {
  const undo: [file: string, restore: () => void][] = [];
  try {
    for (const [name, text] of overlay) {
      const file = path.join(checkout, name);
      // A linked folder may lead out of the checkout, to files that are not ours to change.
      if (!leadsInside(checkout, path.dirname(file))) continue;
      if (fs.lstatSync(file, { throwIfNoEntry: false })) undo.push([file, replace(file, text)]);
      else if (text !== null) {
        fs.writeFileSync(file, text);
        undo.push([file, () => fs.rmSync(file, { force: true })]);
      }
    }
    return await action();
  } finally {
    // The command may have put such a link in a folder's place.
    for (const [file, restore] of undo) if (leadsInside(checkout, path.dirname(file))) restore();
  }
}
