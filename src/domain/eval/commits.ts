// Which past commits could be tasks, by what costs nothing to see, and what their tasks say.
import { EVAL_LIMITS } from './eval.js';

/** Why a commit is no task. Each ends the sentence "It ...". */
export const REASONS = {
  noParent: 'has no parent here, as the first commit or the end of a shallow clone',
  merge: `merges into a side branch, or merges over ${EVAL_LIMITS.mergedCommits} commits`,
  inMerge: 'is part of a merge that stands for it',
  revert: 'is a revert, or was reverted',
  noTests: 'changes no test',
  noSource: 'changes no source file',
  tooLarge: `changes over ${EVAL_LIMITS.sourceFiles} source files`,
  dependencies: 'changes dependencies',
  repeated: 'repeats a later commit',
  noDescription: 'has a message that says too little',
  unreadable: 'has files that cannot be checked out',
  noChecks: 'has no check to run',
  setupFails: 'cannot be set up today',
  notRed: "has tests that pass on its parent's code",
  notGreen: 'has no red test that it turns green today',
  leavesRed: 'brings a test that is red today, on its own code',
  flaky: 'has only flaky tests to show for itself',
} as const;
export type Reason = keyof typeof REASONS;

export interface PastCommit {
  commit: string;
  parents: string[];
  message: string;
  /** Against its first parent. `both` is a source file that may hold tests. */
  files: { path: string; side: 'tests' | 'source' | 'both' | 'dependencies' | 'docs' }[];
}

/** A commit whose tests are worth running. */
export interface Candidate {
  commit: string;
  parent: string;
  subject: string;
  /** Empty when only its issue can describe it. */
  text: string;
  issue: number | null;
}

export type Sifted = Candidate | { commit: string; reason: Reason };

const TRAILER = /^([\w-]+-by|change-id|git-svn-id|pr-url|reviewed-on|refs?|fixes): .*$/gim;
const MERGE_LINE = /^(Merge (pull request|branch|remote-tracking branch) .*|Merge \S+ into \S+)$/gm;
const PICKED = /^\(cherry[ -]picked from commit .*$/gm;
const LINK_TO_WORK = /https?:\/\/\S*\/(commits?|pulls?|compare|merge_requests|issues)\/\S*/g;
const PULL_NUMBER = / ?\((#|!|gh-)\d+\)/gi;
const HEX = /\b[\da-f]{7,64}\b/gi;
const CLOSES = /\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):? +#([1-9]\d{0,8})\b/i;
const REVERTS = /^This reverts commit ([\da-f]{7,64})/gm;
const REVERT_SUBJECT = /^(revert|reapply)\b/i;

/** Takes out what would lead an agent to the answer: commit ids, and links to the work. */
export function withoutPointers(text: string, isCommit: (hex: string) => boolean): string {
  return text
    .replaceAll(/\r\n?/g, '\n')
    .replaceAll(TRAILER, '')
    .replaceAll(MERGE_LINE, '')
    .replaceAll(PICKED, '')
    .replaceAll(LINK_TO_WORK, '[a link]')
    .replaceAll(PULL_NUMBER, '')
    .replaceAll(HEX, (hex) =>
      hex.length === 40 || isCommit(hex.toLowerCase()) ? '[a commit]' : hex,
    )
    .replaceAll(/\n{3,}/g, '\n\n')
    .trim();
}

export const startsOneOf = (ids: string[]) => (hex: string) => ids.some((id) => id.startsWith(hex));

function describes(text: string): boolean {
  const words = text.replaceAll(/\[a (link|commit)]/g, '').match(/\p{L}+/gu) ?? [];
  // Some scripts have no spaces.
  return words.length > 1 || words.some((word) => /\p{Lo}{4}/u.test(word));
}

export function byFiles({ files }: PastCommit): Reason | undefined {
  const count = (...sides: string[]) => files.filter(({ side }) => sides.includes(side)).length;
  if (count('tests', 'both') === 0) return 'noTests';
  if (count('source', 'both') === 0) return 'noSource';
  if (count('source', 'both') > EVAL_LIMITS.sourceFiles) return 'tooLarge';
  return count('dependencies') > 0 ? 'dependencies' : undefined;
}

/** The commits of the first-parent line, each with those that it merged, the oldest first. */
function mainline(history: PastCommit[]): Map<PastCommit, PastCommit[]> {
  const byId = new Map(history.map((each) => [each.commit, each]));
  const line: PastCommit[] = [];
  for (let at = history[0]; at; at = byId.get(at.parents[0] ?? '')) line.push(at);
  const seen = new Set(line);
  const merged = new Map<PastCommit, PastCommit[]>();
  for (const each of line.toReversed()) {
    const brought: PastCommit[] = [];
    for (const open = each.parents.slice(1); open.length > 0;) {
      const found = byId.get(open.pop() ?? '');
      if (!found || seen.has(found)) continue;
      seen.add(found);
      brought.unshift(found);
      open.push(...found.parents);
    }
    merged.set(each, brought);
  }
  return merged;
}

/**
 * `history` begins at the tip, and has no parent before its children. A small merge is one task,
 * since a pull request often has its tests and its code in different commits.
 */
export function sift(history: PastCommit[], { readsIssues }: { readsIssues: boolean }): Sifted[] {
  const merged = mainline(history);
  const isCommit = startsOneOf(history.map(({ commit }) => commit));
  const reverted = history.flatMap(({ message }) =>
    [...message.matchAll(REVERTS)].map(([, id = '']) => id),
  );
  const isReverting = ({ commit, message }: PastCommit) =>
    REVERT_SUBJECT.test(message) ||
    message.search(REVERTS) >= 0 ||
    reverted.some((id) => commit.startsWith(id));
  const covered = new Set<PastCommit>();
  const seen = new Set<string>();

  function judge(past: PastCommit): Candidate | Reason {
    const [parent, other] = past.parents;
    const brought = merged.get(past) ?? [];
    if (covered.has(past)) return 'inMerge';
    if (!parent) return 'noParent';
    if (other && (brought.length === 0 || brought.length > EVAL_LIMITS.mergedCommits)) {
      return 'merge';
    }
    if ([past, ...brought].some(isReverting)) return 'revert';
    const reason = byFiles(past);
    if (reason) return reason;

    const messages = [past, ...brought].map(({ message }) => message);
    const parts = messages.flatMap((each) => withoutPointers(each, isCommit).split('\n\n'));
    const text = [...new Set(parts)].join('\n\n').trim();
    const issue = readsIssues ? Number(CLOSES.exec(messages.join('\n'))?.[1]) || null : null;
    if (!describes(text) && !issue) return 'noDescription';
    const subject = (text || past.message).split('\n', 1).join();
    const likeness = JSON.stringify([subject, past.files]);
    if (seen.has(likeness)) return 'repeated';
    seen.add(likeness);
    for (const each of brought) covered.add(each);
    return { commit: past.commit, parent, subject, text: describes(text) ? text : '', issue };
  }

  return history.map((past) => {
    const judged = judge(past);
    return typeof judged === 'string' ? { commit: past.commit, reason: judged } : judged;
  });
}
