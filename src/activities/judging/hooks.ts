// Takes a candidate through `git commit`. Hooks run where the checks do: with the project's tools
// installed, out of every agent's reach.
import { type CheckRun, type CommandResult, SUCCESS } from '../../domain/verdicts/check.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import type { Project } from '../../domain/run/checkout.js';
import { oneLine, paragraphs } from '../../domain/text.js';
import { type CheckVerdict, commandVerdict } from '../../domain/verdicts/verification.js';
import {
  type CommitResult,
  fetchHead,
  parentsOf,
  repeatCommit,
  runGitCommit,
  runHookOnBase,
} from '../../git/commit/commit.js';
import { tidyAfterHook, treeAfterHook } from '../../git/checkout/staging.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import type { SetupFailure } from '../checkouts/open.js';
import { openForChecks } from './running-checks.js';
import { MAY_REFUSE } from '../../git/commit/hook-trace.js';
import { signCommit, signsCommits } from '../../git/commit/sign.js';
import { HookDeniedError } from '../../domain/sandbox/errors.js';
import { readDecisions } from '../sandbox/decisions.js';
import { findRemedy, isUndecided, letOut } from '../sandbox/fallback.js';
import { Checkout } from '../../git/checkout/checkout.js';

/** No agent can mend this. With no `cause` it is git itself, for example for want of a signing key. */
export interface Impossible {
  kind: 'impossible';
  output: string;
  cause?: 'setup' | 'branch';
}

export type NotCommitted = { kind: 'refused'; verdict: CheckVerdict } | Impossible;

interface Made {
  kind: 'made';
  head: Checkpoint & { subject: string };
}

export interface CommitRequest {
  project: Project;
  /** The tree that was reviewed and verified. */
  candidate: Checkpoint;
  message: string;
  /** False once a person has chosen to go on though set-up fails. */
  needsSetup?: boolean;
}

type HookDeps = Pick<CheckoutDeps, 'spec' | 'verify' | 'command' | 'sandbox'>;

const AS_HOOKS = { source: 'commit', kind: 'hooks' } as const;

/** Git's own fatal errors; a hook's refusal makes it exit with 1. */
const GIT_FATAL = 128;
const GIT_USAGE = 129;
/** What one hook fixes may give another hook more to fix. */
const MOST_FIXES = 4;
const SAID_CHARS = 600;

function requireExit({ exitCode, timedOut }: CommandResult): void {
  // A crash, to be retried: no hook has refused anything.
  // A sandbox reports a command that a signal killed as an exit code.
  if (exitCode === null ? !timedOut : exitCode > GIT_USAGE) {
    throw new Error('git commit was killed.');
  }
}

/** Does as a person would with hooks that fix files and then refuse: stages the fixes, and tries again. */
async function commitWithFixes(
  { spec, verify, command }: HookDeps,
  { candidate, message }: CommitRequest,
) {
  const how = { ...AS_HOOKS, action: 'git commit', checkout: verify };
  for (let { tree } = candidate, fixes = 0; ; fixes++) {
    const result = await command(how, (context) => runGitCommit(verify, message, context));
    requireExit(result);
    if (result.exitCode !== 1 || fixes === MOST_FIXES) return { result, tree };
    const fixed = await treeAfterHook(verify, tree);
    if (fixed === tree || fixed === spec.base.tree) return { result, tree };
    tree = fixed;
  }
}

/** A hook that looks at the branch, and refuses a harmless change as well, is not judging this one. */
async function refusesBranch({ spec, verify, command }: HookDeps, result: CommitResult) {
  const { hook, output, timedOut } = result;
  if (!hook || timedOut) return false;
  const namesBranch = /branch/i.test(output) || output.includes(spec.branch);
  if (!hook.askedForBranch && !namesBranch) return false;
  const how = { ...AS_HOOKS, action: `${hook.name}, without the change`, checkout: verify };
  const control = await command(how, (context) => runHookOnBase(verify, hook.name, context));
  return control.exitCode !== 0 && !control.timedOut;
}

/** Runs the hooks that can refuse a commit on a harmless change to the base, as far as they pass. */
async function hooksOnBase({ verify, command }: HookDeps, why: string): Promise<CheckRun[]> {
  for (const hook of MAY_REFUSE) {
    const how = { ...AS_HOOKS, action: `${hook} (${why})`, checkout: verify };
    const result = await command(how, (context) => runHookOnBase(verify, hook, context));
    if (result.exitCode !== 0) return [{ ...result, tests: null }];
  }
  return [{ ...SUCCESS, tests: null }];
}

/** Whether hooks that refused in the sandbox do so whatever the change, and that has been remedied. */
async function remedyHooks(deps: CheckoutDeps, { setup }: Project): Promise<boolean> {
  if (!(await isUndecided(deps, 'hooks'))) return false;
  const again = async (trial: CheckoutDeps, why: string) => {
    await openForChecks(trial, setup, deps.spec.base.commit);
    return hooksOnBase(trial, why);
  };
  const runs = await hooksOnBase(deps, 'without the change');
  const remedy = await findRemedy(deps, { kind: 'hooks', names: ['a commit hook'], runs, again });
  if (remedy) await deps.verify.remove();
  return remedy !== undefined;
}

/** A hook may need more only for some files. Since a candidate can bring that about, a person decides. */
function mayLeaveSandbox(deps: CheckoutDeps, { denials = [], output }: CommandResult): boolean {
  const answer = readDecisions(deps).answers?.HookDenied;
  if (answer === 'continue' || !denials.some(({ allow }) => allow)) return false;
  if (!answer) {
    throw new HookDeniedError(
      `A commit hook refuses this change in the sandbox, and may pass outside it. There it can run the change's code.\n${output.slice(-SAID_CHARS).trim()}`,
    );
  }
  letOut(deps, ['hooks'], {
    works: 'a person allowed a hook that works',
    so: 'Hooks run',
    denials,
    said: '',
  });
  return true;
}

async function signed(deps: HookDeps, made: Made | Impossible): Promise<Made | Impossible> {
  const { verify, command, sandbox } = deps;
  if (made.kind !== 'made' || !(await sandbox.confines('hooks'))) return made;
  if (!(await signsCommits(verify))) return made;
  const how = {
    source: 'commit',
    kind: 'signing',
    action: 'Sign the commit',
    checkout: verify,
  } as const;
  const result = await command(how, (context) => signCommit(verify, made.head.commit, context));
  requireExit(result);
  if (result.exitCode !== 0) return { kind: 'impossible', output: result.output };
  return { kind: 'made', head: { ...made.head, commit: result.commit } };
}

function blameSetup({ command, output }: SetupFailure, hooksSaid = ''): Impossible {
  const said = paragraphs(
    `$ ${oneLine(command, 200)}\n${output.slice(-SAID_CHARS)}`,
    hooksSaid && `$ git commit\n${hooksSaid.slice(-SAID_CHARS)}`,
  );
  return { kind: 'impossible', cause: 'setup', output: said };
}

/**
 * Hooks may add commits, and their `git add --all` also takes what nobody has edited. One commit is
 * then made again, without them.
 */
async function asOneCommit(deps: HookDeps, staged: string): Promise<Made | Impossible> {
  const { spec, verify, command } = deps;
  const head = await fetchHead(verify, staged);
  const tree = head.tree === staged ? staged : await tidyAfterHook(verify, staged, head.tree);
  if (tree === head.tree && head.parents === parentsOf(verify).join(' ')) {
    return { kind: 'made', head };
  }

  const range = `${spec.base.commit}..${head.commit}`;
  const [first] = (await verify.repo.git(['rev-list', '--reverse', '--first-parent', range])).split(
    '\n',
  );
  if (!first || (tree === spec.base.tree && !verify.run.merges)) {
    const output = 'A hook undid the change, so there is nothing to commit.';
    return { kind: 'impossible', output };
  }
  const how = { ...AS_HOOKS, action: 'git commit, without hooks', checkout: verify };
  const result = await command(how, (context) => repeatCommit(verify, first, context));
  requireExit(result);
  if (result.exitCode !== 0) return { kind: 'impossible', output: result.output };
  return { kind: 'made', head: await fetchHead(verify, tree) };
}

/** For a commit whose parent is not the base that it was judged against. */
export function onParent(deps: CheckoutDeps, parent: Checkpoint, merges?: string): CheckoutDeps {
  const spec = { ...deps.spec, base: parent };
  return { ...deps, spec, verify: new Checkout(deps.verify.place, deps.repo, { ...spec, merges }) };
}

/** The commit that is made may have another tree than the candidate's. */
export async function commitInVerify(
  deps: CheckoutDeps,
  request: CommitRequest,
): Promise<Made | NotCommitted> {
  const { project, candidate, needsSetup } = request;
  const { setupFailure } = await openForChecks(deps, project.setup, candidate.commit);
  // It may be what installs the hooks, so without it they might not even run.
  if (setupFailure && needsSetup) return blameSetup(setupFailure);

  const { result, tree } = await commitWithFixes(deps, request);
  const { output } = result;
  if (result.exitCode === GIT_FATAL) {
    const byHook = /aborted by.* hook/.test(output);
    return { kind: 'impossible', output, ...(byHook && { cause: 'branch' }) };
  }
  if (result.exitCode !== 0) {
    if ((await remedyHooks(deps, project)) || mayLeaveSandbox(deps, result)) {
      return commitInVerify(deps, request);
    }
    if (await refusesBranch(deps, result)) {
      return { kind: 'impossible', cause: 'branch', output };
    }
    if (setupFailure) return blameSetup(setupFailure, output);
    const verdict = commandVerdict('commit hooks', 'git commit', 'failed', result);
    // A gate shows only the detail.
    const said = oneLine(output.slice(-SAID_CHARS), SAID_CHARS);
    const detail = said ? `${verdict.detail}: ${said}` : verdict.detail;
    return { kind: 'refused', verdict: { ...verdict, detail } };
  }
  return signed(deps, await asOneCommit(deps, tree));
}
