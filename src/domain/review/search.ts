// Searches a run's task, ids, branch and commits for words.
import { type RunStatus, treeOf } from '../run/status.js';
import { oneLine } from '../text.js';

export interface Found {
  id: string;
  /** Where a word is that the run's title lacks, such as `Task: …fails for PAY-4711`. */
  excerpt?: string;
}

const AROUND = { before: 24, after: 80 };

function textsOf(status: RunStatus, task: string): [label: string, text?: string | null][] {
  const tree = treeOf(status);
  return [
    ['Task', task],
    ...tree.flatMap(({ subIssues }) =>
      subIssues.flatMap(({ key, title, commit }): [string, string | null][] => [
        ['Sub-issue', `${key}: ${title}`],
        ['Commit', commit],
      ]),
    ),
    ['Id', status.id],
    ['Branch', status.template || status.verifies ? status.verifies?.label : status.branch],
    ['Commit', status.commit ?? status.verifies?.commit],
    ['Commit', status.delivery?.commit],
    ['Commit', status.result?.subject],
  ];
}

/** A run is found when each word is somewhere in it, in any case. */
export function foundIn(status: RunStatus, task: string, words: string): Found | undefined {
  const texts = textsOf(status, task).flatMap(([label, text]) =>
    text ? { label, text, lower: text.toLowerCase() } : [],
  );
  let excerpt: string | undefined;
  for (const word of words.toLowerCase().split(/\s+/)) {
    if (status.description.toLowerCase().includes(word)) continue;
    // A hash is known by its start. Any short number is somewhere inside one.
    const found = texts.find(({ lower }) =>
      /^[\da-f]{40,}$/.test(lower)
        ? word.length >= 4 && lower.startsWith(word)
        : lower.includes(word),
    );
    if (!found) return undefined;
    const start = Math.max(0, found.lower.indexOf(word) - AROUND.before);
    excerpt ??= `${found.label}: ${start > 0 ? '…' : ''}${oneLine(found.text.slice(start), AROUND.after)}`;
  }
  return { id: status.id, excerpt };
}
