import { finalMessage } from '../domain/commit-style.js';
import { citing } from '../domain/defuse.js';
import type { Checkpoint, RunSpec } from '../domain/spec.js';
import type { Committed, Project, Round } from '../domain/state.js';
import { oneLine } from '../domain/text.js';
import { type CheckVerdict, commandVerdict } from '../domain/verification.js';
import { branchRef } from '../git/branch-name.js';
import { fetchHead, moveBranch, runGitCommit } from '../git/commit.js';
import { openVerify, openWork, setUp } from './checkouts.js';
import type { Workspace } from './workspace.js';

export interface CommitInput {
  spec: RunSpec;
  project: Project;
  /** The tree that was reviewed and verified. */
  candidate: Checkpoint;
  message: string;
  /** Where this run has left its branch, if it has made it. */
  branchAt: string | null;
}

type NotCommitted =
  | { kind: 'refused'; verdict: CheckVerdict }
  /** Git itself could not commit, for example for want of a signing key. No agent can mend that. */
  | { kind: 'impossible'; output: string };

export type CommitOutcome =
  | { kind: 'committed'; committed: Committed }
  /** The tree is no longer the one that was judged. */
  | { kind: 'edited'; by: NonNullable<Round['editedBy']>; candidate: Checkpoint }
  | NotCommitted;

/** Git's own fatal errors; a hook's refusal makes it exit with 1. */
const GIT_FATAL = 128;

/** Hooks run where the checks do: with the project's tools installed, out of every agent's reach. */
export async function commitInVerify(
  workspace: Workspace,
  project: Project,
  { commit: candidate, tree }: Checkpoint,
  message: string,
): Promise<{ kind: 'made'; head: Checkpoint & { subject: string } } | NotCommitted> {
  const { spec, verify } = workspace;
  await openVerify(workspace, candidate);
  await setUp(workspace, verify, project.setup, { commit: candidate, head: candidate });
  const result = await workspace.command('commit', 'git commit', (context) =>
    runGitCommit(verify, spec, message, context),
  );
  // A crash, to be retried: no hook has refused anything.
  if (result.exitCode === null && !result.timedOut) throw new Error('git commit was killed.');
  if (result.exitCode === GIT_FATAL) return { kind: 'impossible', output: result.output };
  if (result.exitCode !== 0) {
    return {
      kind: 'refused',
      verdict: commandVerdict('commit hooks', 'git commit', 'failed', result),
    };
  }
  const head = await fetchHead(verify, spec, tree);
  return head.tree === tree && head.parents !== spec.base.commit
    ? { kind: 'impossible', output: 'A hook added commits of its own, and a run makes only one.' }
    : { kind: 'made', head };
}

export async function commit(workspace: Workspace, input: CommitInput): Promise<CommitOutcome> {
  const { spec, repo, work } = workspace;
  const { project, candidate } = input;
  const message = citing(finalMessage(input.message, project.commitStyle), spec.github);

  // A lead's candidate is the tip of its branch already; and an earlier attempt may have got this far.
  const [tip, stat] = await Promise.all([
    repo.commitAt(branchRef(spec)),
    repo.diffStat(spec.base.tree, candidate.tree),
  ]);
  const committed = (made: { commit: string; subject: string }): CommitOutcome => ({
    kind: 'committed',
    committed: { commit: made.commit, subject: oneLine(made.subject), message, stat },
  });
  if (tip?.commit === candidate.commit) {
    return committed({ ...tip, subject: input.message.split('\n')[0] ?? '' });
  }
  if (tip?.tree === candidate.tree && tip.parents === spec.base.commit) return committed(tip);

  // This activity has both checkouts to itself.
  work.clearStaleLock();
  await openWork(workspace);
  const now = await work.checkpoint('Edits made before the commit');
  if (now.tree !== candidate.tree) return { kind: 'edited', by: 'person', candidate: now };

  const made = await commitInVerify(workspace, project, candidate, message);
  if (made.kind !== 'made') return made;
  if (made.head.tree !== candidate.tree) {
    return {
      kind: 'edited',
      by: 'hook',
      candidate: await work.adopt(made.head.tree, 'Edits by a hook'),
    };
  }
  await moveBranch(repo, spec, made.head.commit, input.branchAt);
  return committed(made.head);
}
