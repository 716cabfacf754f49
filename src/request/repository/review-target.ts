// What a review panel judges. The user's uncommitted change is read through a copy of their index.
import { InputError } from '../../domain/errors.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import type { Git } from '../../git/git.js';
import { QUINTET_IDENTITY, UNCOMMITTED } from '../../git/repository.js';
import { onCopyOfIndex } from '../../git/snapshot/index-copy.js';
import { resolveBase } from './local.js';
import { requireFreeText, unknownName } from './review-text.js';

export interface ReviewTarget {
  from: string;
  to: Checkpoint;
  /** The tip of the branch that it left at `from`, if it has one. */
  baseTip?: string;
  /** What it is, for the person. */
  label: string;
  /** Whether the text was its name, and so asks for nothing else. */
  named?: true;
}

export const USUAL_TRUNKS = ['origin/HEAD', 'main', 'master'];

export function rangeIn(text: string): { start: string; end: string } | undefined {
  const [, start, end = 'HEAD'] = /^([^\s.]\S*?)\.{2,3}([^\s./]\S*)?$/.exec(text) ?? [];
  return start ? { start, end } : undefined;
}

/** Gives `head` itself when there is no change. */
export async function uncommitted(
  git: Git,
  head: Checkpoint,
  leftOut: string[] = [],
): Promise<Checkpoint> {
  if ((await git(['rev-parse', '--is-bare-repository'])) === 'true') return head;
  const tree = await onCopyOfIndex(git, async (draft) => {
    const input = [':/', ...leftOut.map((file) => `:(top,exclude,literal)${file}`)].join('\0');
    await draft(['add', '--all', '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
    return draft(['write-tree']);
  });
  if (tree === head.tree) return head;
  const commit = ['commit-tree', '--no-gpg-sign', '-m', UNCOMMITTED, '-p', head.commit, tree];
  return { tree, commit: await git(commit, { env: QUINTET_IDENTITY }) };
}

/** `text` may name a branch or a range. Free text means the uncommitted change, or the current branch. */
export async function reviewTarget(git: Git, text: string, base?: string): Promise<ReviewTarget> {
  const found = (name: string) => resolveBase(git, name).catch(() => undefined);
  async function since(to: Checkpoint, starts: string[], label: string): Promise<ReviewTarget> {
    for (const start of starts) {
      const other = await found(start);
      const from = other && (await git(['merge-base', other.commit, to.commit], { allow: [1] }));
      if (!from || from === to.commit) continue;
      return { from, to, baseTip: other.commit, label: `${label} since it left ${start}` };
    }
    throw new InputError(
      `There is nothing to review in ${label}.`,
      'Name a branch or a range such as main..topic, or give --base.',
    );
  }

  if (base) await resolveBase(git, base);
  const range = rangeIn(text);
  if (range) {
    const { start, end } = range;
    const [from, to] = await Promise.all([found(start), found(end)]);
    if (!from || !to) throw await unknownName(git, from ? end : start);
    return since(to, [start], end);
  }
  const named = /^\S{1,255}$/.test(text) && (await found(text));
  if (named) {
    return {
      ...(await since(named, base ? [base] : ['HEAD', ...USUAL_TRUNKS], text)),
      named: true,
    };
  }

  const head = await resolveBase(git);
  const now = await uncommitted(git, head);
  const remark = await requireFreeText(git, text, [now.tree, head.tree]);
  const target =
    now !== head && !base
      ? { from: head.commit, to: now, label: 'your uncommitted changes' }
      : await since(now, base ? [base] : USUAL_TRUNKS, 'this branch');
  return { ...target, label: target.label + remark };
}
