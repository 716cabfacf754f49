// Makes a branch's commits again on another base, each with its author, the hooks and a signature.
import type { Project } from '../../domain/run/checkout.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { paragraphs } from '../../domain/text.js';
import type { Commit } from '../../git/history/commits.js';
import { mergeFrom } from '../../git/history/merge.js';
import { type Repository, runRef } from '../../git/repository.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { commitInVerify, type NotCommitted, onParent } from '../judging/hooks.js';

type Planned = Pick<Commit, 'tree' | 'author' | 'message'>;

/**
 * Each commit's tree on the new base. One that adds nothing there is dropped, and one that conflicts
 * by itself joins the next. `whole` is the last one's tree, which has no conflict.
 */
export async function planReplay(
  repo: Repository,
  commits: Commit[],
  { fork, tip, whole }: { fork: string; tip: Checkpoint; whole: string },
): Promise<Planned[]> {
  const planned: Planned[] = [];
  let held: Commit[] = [];
  for (const each of commits) {
    held.push(each);
    const isLast = each === commits.at(-1);
    const merged = isLast
      ? { tree: whole, conflicts: [] }
      : await mergeFrom(repo, await ownStart(repo, each, fork, tip), tip.commit, each.commit);
    if (merged.conflicts.length > 0) continue;
    const written = held.filter(({ parents }) => parents.length === 1);
    const [{ author } = each] = written;
    const message = paragraphs(...written.map((one) => one.message)) || each.message;
    if (merged.tree !== (planned.at(-1) ?? tip).tree) {
      planned.push({ tree: merged.tree, author, message });
    }
    held = [];
  }
  return planned;
}

/** A commit from before the target was merged into the branch does not descend from `fork`. */
async function ownStart({ git }: Repository, { commit }: Commit, fork: string, tip: Checkpoint) {
  return (await git(['merge-base', fork, commit], { allow: [1] })) || tip.commit;
}

function writtenBy(deps: CheckoutDeps, { name, email, date }: Commit['author']): CheckoutDeps {
  const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` };
  return {
    ...deps,
    command: (how, start) =>
      deps.command(how, (context) => start({ ...context, env: { ...context.env, ...author } })),
  };
}

/** The commits are on no branch. `checked` is the checkpoint of the last tree, which is set up already. */
export async function replay(
  deps: CheckoutDeps,
  planned: Planned[],
  { project, checked, needsSetup }: { project: Project; checked: Checkpoint; needsSetup: boolean },
): Promise<{ kind: 'made'; head: Checkpoint } | { kind: 'edited' } | NotCommitted> {
  const { spec, repo } = deps;
  let head = spec.base;
  for (const { tree, author, message } of planned) {
    const candidate =
      tree === checked.tree
        ? checked
        : await repo.checkpoint(runRef(spec.id, 'replay'), tree, head.commit, 'A commit to make');
    const request = { project, candidate, message, needsSetup };
    const made = await commitInVerify(writtenBy(onParent(deps, head), author), request);
    if (made.kind !== 'made') return made;
    if (made.head.tree !== tree) return { kind: 'edited' };
    head = { commit: made.head.commit, tree };
  }
  return { kind: 'made', head };
}
