import { readFileSync } from 'node:fs';
import { inPackage } from '../domain/package.js';

export function brief(name: string): string {
  return readFileSync(inPackage(`dist/roles/briefs/${name}.md`), 'utf8').trim();
}
