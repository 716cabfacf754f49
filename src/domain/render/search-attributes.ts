// What runs can be filtered by, in the Temporal UI and CLI. Quintet itself reads only the memo.
import { repositoryName } from '../git-url.js';
import type { RunStatus } from '../run/status.js';
import { clip } from '../text.js';

export const SEARCH_ATTRIBUTES = {
  QuintetState: 'Keyword',
  QuintetStage: 'Keyword',
  QuintetRepo: 'Keyword',
  QuintetGate: 'KeywordList',
} as const;

const KEYWORD_CHARS = 255;

export function searchAttributesOf({ state, stage, repo, gates }: RunStatus) {
  const keyword = (name: keyof typeof SEARCH_ATTRIBUTES, value: string) => ({
    key: { name, type: 'KEYWORD' as const },
    value,
  });
  return [
    keyword('QuintetState', state),
    keyword('QuintetStage', stage),
    keyword('QuintetRepo', clip(repositoryName(repo), KEYWORD_CHARS)),
    {
      key: { name: 'QuintetGate', type: 'KEYWORD_LIST' as const },
      value: [...new Set(gates.map(({ kind }) => kind))],
    },
  ];
}

export function registrationCommand(namespace: string): string {
  const pairs = Object.entries(SEARCH_ATTRIBUTES).map(
    ([name, type]) => `--name ${name} --type ${type}`,
  );
  return `temporal operator search-attribute create --namespace ${namespace} ${pairs.join(' ')}`;
}

/** Temporal Cloud registers attributes through a program of its own. */
export function cloudRegistrationCommand(namespace: string): string {
  const pairs = Object.entries(SEARCH_ATTRIBUTES).map(
    (pair) => `--search-attribute ${pair.join('=')}`,
  );
  return `tcld namespace search-attributes add --namespace ${namespace} ${pairs.join(' ')}`;
}
