import { detectChecks, detectSetup } from '../checks/detect.js';
import { pinChecks } from '../checks/pin.js';
import { commitStyleOf } from '../domain/commit-style.js';
import type { RunSpec } from '../domain/spec.js';
import type { Project } from '../domain/state.js';
import { type CheckVerdict, commandVerdict } from '../domain/verification.js';
import { writeJson } from '../store/files.js';
import { isKnownGreen } from './baseline.js';
import { openWork, setUp } from './checkouts.js';
import { readInstructions, readStyleEvidence } from './conventions.js';
import type { Workspace } from './workspace.js';

export interface Prepared {
  project: Project;
  setupFailure: CheckVerdict | null;
  /** The checks need not be run at the base. */
  knownGreen: boolean;
}

async function survey(workspace: Workspace): Promise<Project> {
  const { spec, repo, work } = workspace;
  const { startDir } = spec.repo;
  // Kept aside, so that an agent that edits them cannot instruct its own reviewer.
  writeJson(workspace.path('instructions.json'), readInstructions(work.dir, startDir));
  if (spec.parent) {
    // As the lead fixed them, so that one sub-issue cannot weaken the checks of the next.
    const { commitStyle } = spec.parent;
    return { worktree: work.dir, setup: spec.setup ?? [], checks: spec.checks ?? [], commitStyle };
  }
  const subjects = await repo.recentSubjects(spec.base.commit);
  return {
    worktree: work.dir,
    setup: spec.setup ?? detectSetup(work.dir, startDir),
    checks: pinChecks(work.dir, spec.checks ?? detectChecks(work.dir, startDir)),
    commitStyle: commitStyleOf(readStyleEvidence(work.dir, subjects)),
  };
}

/** Makes the work checkout, and fixes how the project is set up, checked and committed. */
export async function prepare(
  workspace: Workspace,
  input: { spec: RunSpec; project: Project | null },
): Promise<Prepared> {
  const { spec, work } = workspace;
  await openWork(workspace);
  const project = input.project ?? (await survey(workspace));
  const knownGreen = isKnownGreen(workspace, project);
  // A panel's shared checkout is only read.
  if (project.setup.length === 0 || spec.panel) return { project, setupFailure: null, knownGreen };

  const { commit } = await work.checkpoint('Before set-up');
  const failure = await setUp(workspace, work, project.setup, { commit, head: spec.base.commit });
  return {
    project,
    setupFailure: failure && commandVerdict('setup', failure.command, 'unverified', failure),
    knownGreen,
  };
}
