import { readFileSync } from 'node:fs';

export function brief(name: string): string {
  return readFileSync(new URL(`../roles/briefs/${name}.md`, import.meta.url), 'utf8').trim();
}
