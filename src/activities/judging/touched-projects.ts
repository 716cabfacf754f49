// Projects that a change touches, and whose tests the run's checks do not reach.
import { otherProjects } from '../../checks/other-projects.js';
import { pinChecks } from '../../checks/pin.js';
import { checksOf, type Placed, setupOf } from '../../checks/projects.js';
import { foldersOf, isRemoved, type Tried, untestedProjects } from '../../checks/untested.js';
import type { Project } from '../../domain/run/checkout.js';
import type { LeftOut } from '../../domain/verdicts/tests-run.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openVerify } from '../checkouts/open.js';

export interface Touched {
  files: string[];
  /** Every folder that holds a changed file. */
  folders: string[];
  /** The set-up and the further checks for their tests, as the base commit has them. */
  further: Project;
}

/** Null when the checks were configured. Leaves the verify checkout at any commit. */
export async function touchedBy(
  deps: CheckoutDeps,
  project: Project,
  tree: string,
  atBase: Tried[],
): Promise<Touched | null> {
  const { spec, repo, verify } = deps;
  // A sub-issue has its lead's checks in its spec, however they came about.
  const detected = project.checks.some((check) => check.detected);
  if (!detected && (spec.checks !== null || project.checks.length > 0)) return null;

  const changed = await repo.changedFiles(spec.base.tree, tree);
  const files = changed.map((file) => file.path);
  const folders = foldersOf(files);
  const below = folders.filter((dir) => dir !== '.');
  let projects: Placed[] = [];
  if (below.length > 0) {
    await openVerify(deps, spec.base.commit);
    const deleted = changed.filter(({ status }) => status === 'deleted').map((file) => file.path);
    projects = untestedProjects(verify.dir, below, atBase).filter(
      (each) => each.checks.test && !isRemoved(each, deleted),
    );
  }
  const tests = checksOf(verify.dir, projects, 'further').filter(
    (check) => check.detected === 'tests',
  );
  const setup = spec.setup && !spec.parent ? project.setup : setupOf(projects, project.setup);
  return { files, folders, further: { ...project, setup, checks: pinChecks(verify.dir, tests) } };
}

/** What is still untested, as the checkout at `root` has it now. */
export function leftOutIn(root: string, { files, folders }: Touched, tried: Tried[]): LeftOut[] {
  const checks = tried.map(({ check }) => check);
  const known = untestedProjects(root, folders, tried).map(
    ({ dir, checks: { test = '' }, passedOver }): LeftOut =>
      passedOver
        ? { dir, command: passedOver, why: 'watches or writes' }
        : { dir, command: test, why: 'new' },
  );
  return [...known, ...otherProjects(root, folders, files, checks)];
}
