import { finalMessage } from '../domain/commit-style.js';
import type { Checkpoint, RunSpec } from '../domain/spec.js';
import type { Project, Round, RunState } from '../domain/state.js';
import { oneLine } from '../domain/text.js';
import { type CheckVerdict, commandVerdict } from '../domain/verification.js';
import { createBranch, existingCommit, fetchHead, runGitCommit } from '../git/commit.js';
import { openVerify, openWork, setUp } from './checkouts.js';
import type { Workspace } from './workspace.js';

export interface CommitInput {
  spec: RunSpec;
  project: Project;
  /** The tree that was reviewed and verified. */
  candidate: Checkpoint;
  message: string;
}

export type CommitOutcome =
  | { kind: 'committed'; result: NonNullable<RunState['result']> }
  /** The tree is no longer the one that was judged. */
  | { kind: 'edited'; by: NonNullable<Round['editedBy']>; candidate: Checkpoint }
  | { kind: 'refused'; verdict: CheckVerdict }
  /** Git itself could not commit, for example for want of a signing key. No agent can mend that. */
  | { kind: 'impossible'; output: string };

/** Git's own fatal errors; a hook's refusal makes it exit with 1. */
const GIT_FATAL = 128;

export async function commit(workspace: Workspace, input: CommitInput): Promise<CommitOutcome> {
  const { spec, repo, work, verify } = workspace;
  const { project, candidate } = input;
  const committed = async (made: { commit: string; subject: string }): Promise<CommitOutcome> => {
    const stat = await repo.diffStat(spec.base.tree, candidate.tree);
    return {
      kind: 'committed',
      result: { commit: made.commit, subject: oneLine(made.subject), stat },
    };
  };

  const earlier = await existingCommit(repo, spec, candidate.tree);
  if (earlier) return committed(earlier);

  await openWork(workspace);
  const now = await work.checkpoint('Edits made before the commit');
  if (now.tree !== candidate.tree) return { kind: 'edited', by: 'person', candidate: now };

  // Hooks run where the checks do: with the project's tools installed, out of every agent's reach.
  await openVerify(workspace, candidate.commit);
  await setUp(workspace, verify, project.setup, {
    commit: candidate.commit,
    head: candidate.commit,
  });
  const message = finalMessage(input.message, project.commitStyle);
  const result = await workspace.command('commit', 'git commit', (context) =>
    runGitCommit(verify, spec, message, context),
  );
  if (result.exitCode === GIT_FATAL) return { kind: 'impossible', output: result.output };
  const refusal = commandVerdict('commit hooks', 'git commit', 'failed', result);
  if (result.exitCode !== 0) return { kind: 'refused', verdict: refusal };

  const head = await fetchHead(verify, spec);
  if (head.tree !== candidate.tree) {
    return {
      kind: 'edited',
      by: 'hook',
      candidate: await work.adopt(head.tree, 'Edits by a hook'),
    };
  }
  if (head.parents !== spec.base.commit) {
    return {
      kind: 'impossible',
      output: 'A hook added commits of its own, and a run makes only one.',
    };
  }
  await createBranch(repo, spec, head.commit);
  return committed(head);
}
