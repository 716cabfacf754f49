import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** A text of null removes the file. */
export function writeFiles(root, files) {
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(root, name);
    mkdirSync(path.dirname(file), { recursive: true });
    if (text === null) rmSync(file, { force: true });
    else writeFileSync(file, text);
  }
}
