import { hash } from 'node:crypto';

export const MEMORY_SCOPES = ['user', 'project'] as const;
export type MemoryScope = (typeof MEMORY_SCOPES)[number];

export const MAX_MEMORY_CHARS = 2000;

export interface MemoryEntry {
  id: string;
  state: 'proposed' | 'saved';
  scope: MemoryScope;
  text: string;
  /** The repository's common git directory: a project entry's own, or where a proposal was made. */
  repo?: string;
  /** A proposal's evidence: the person's words, and the run and role that heard them. */
  quote?: string;
  runId?: string;
  role?: string;
  /** A saved entry's Markdown file. */
  file?: string;
}

const ID_CHARS = 6;
export const ID = new RegExp(`^[0-9a-f]{${ID_CHARS}}$`);

export function digest(...parts: unknown[]): string {
  return hash('sha256', JSON.stringify(parts));
}

export const idFrom = (...parts: unknown[]) => digest(...parts).slice(0, ID_CHARS);

/** Equal for the same words in the same scope, whatever their case, spacing or full stop. */
export function fingerprint({ text, scope, repo }: Pick<MemoryEntry, 'text' | 'scope' | 'repo'>) {
  const words = text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
  return digest(words.replace(/[.。!]$/, ''), scope === 'project' ? repo : null);
}
