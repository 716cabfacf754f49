// Finds out whether something works only outside the sandbox, and lets it out if so. Each trial has
// a new checkout of the person's own commit, so nothing that a candidate did has a say.
import {
  allowingLine,
  type Denial,
  describeDenials,
  explainDenials,
} from '../../domain/sandbox/denial.js';
import { FailsInSandboxError } from '../../domain/sandbox/errors.js';
import { getsFurther, mayBeHindered } from '../../domain/sandbox/fallback.js';
import { COMMAND_KINDS, type CommandKind } from '../../domain/sandbox/sandbox.js';
import { lines, oneLine } from '../../domain/text.js';
import { isGreen } from '../../domain/verdicts/baseline.js';
import type { CheckRun } from '../../domain/verdicts/check.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import type { RunFiles } from '../run/files.js';
import { decide, readDecisions } from './decisions.js';
import { TRIAL_CHECKOUT } from './policies.js';
import type { Trial } from './run-sandbox.js';
import { isSameOutside, noteSameOutside } from './same-outside.js';

export type FallbackDeps = Pick<CheckoutDeps, 'spec' | 'home' | 'env' | 'sandbox'>;

const SAID_CHARS = 300;

export interface Suspicion {
  kind: CommandKind;
  /** What each of `runs` is called in a sentence. */
  names: string[];
  /** Of the base, in the sandbox. */
  runs: CheckRun[];
  /** Does the same again, in the `verify` checkout of what it is given. */
  again: (deps: CheckoutDeps, why: string) => Promise<CheckRun[]>;
}

/** `outside`: commands leave the sandbox. `new caches`: they stay, and the run starts with empty ones. */
export interface Remedy {
  remedy: 'outside' | 'new caches';
  runs: CheckRun[];
}

/** Records that `key` stays in the sandbox, so that it is not tried outside again. */
export function keepInSandbox(run: RunFiles, key: string): void {
  if (readDecisions(run).settled.includes(key)) return;
  decide(run, ({ settled }) => ({ settled: [...settled, key] }));
}

/** Whether it is still open to ask if `kind` works only outside the sandbox. */
export async function isUndecided(deps: CheckoutDeps, kind: CommandKind): Promise<boolean> {
  const { spec, sandbox } = deps;
  // A later base of a team holds agents' work, and a pull request's holds a stranger's.
  if (spec.base.commit !== spec.sandbox?.ownCommit) return false;
  return !readDecisions(deps).settled.includes(kind) && sandbox.confines(kind);
}

/** Under `required`, nothing is tried outside until a person allows it. False when they said no. */
export function mayTryOutside(deps: FallbackDeps, fails: string, denials: Denial[], said: string) {
  if (deps.sandbox.mode !== 'required') return true;
  if (readDecisions(deps).answers?.FailsInSandbox === 'continue') return false;
  const cause = explainDenials(denials) || 'No denial was seen, so it may fail outside too.';
  const text = lines(`${fails} in the sandbox, and sandbox.mode is required.`, cause, said);
  throw new FailsInSandboxError(text);
}

/** Records that `keys` run outside from now on. */
export function letOut(run: RunFiles, keys: readonly string[], finding: Finding): void {
  const { works, so, denials, said } = finding;
  const cause =
    denials.length > 0 ? describeDenials(denials) : `inside, it said: ${said || 'nothing'}`;
  const why = `${works} only outside the sandbox: ${cause}`;
  const line = allowingLine(denials);
  const mend = line
    ? `To keep later runs confined, add to quintet.yaml: ${line}`
    : 'To keep later runs confined, open what it needs under `sandbox` in quintet.yaml.';
  decide(run, ({ outside, warnings }) => ({
    outside: { ...outside, ...Object.fromEntries(keys.map((key) => [key, why])) },
    warnings: [...warnings, `${so} with all your rights, because ${why}. ${mend}`],
  }));
}

interface Finding {
  /** Such as "the check test passes at the base". */
  works: string;
  /** Such as "Hooks run". */
  so: string;
  denials: Denial[];
  said: string;
}

export const lastWords = (output: string) => oneLine(output.slice(-SAID_CHARS), SAID_CHARS);

/** Calls `work` with a `verify` checkout that is its alone, and is removed afterwards. */
export function withTrialCheckout<T>(deps: CheckoutDeps, work: (deps: CheckoutDeps) => Promise<T>) {
  const verify = deps.checkout(TRIAL_CHECKOUT);
  const attempt = async () => {
    await verify.remove();
    try {
      return await work({ ...deps, verify });
    } finally {
      await verify.remove();
    }
  };
  // The work checkout's set-up and the baseline may both want it.
  return deps.locks.alone(verify.dir, attempt, deps.signal);
}

function inNewCheckout(deps: CheckoutDeps, trial: Trial, { again }: Suspicion) {
  const why = trial === 'outside' ? 'at the base, outside the sandbox' : `at the base, ${trial}`;
  return withTrialCheckout(deps, (own) => deps.sandbox.during(trial, () => again(own, why)));
}

const firstBehind = (runs: CheckRun[], outside: CheckRun[]) =>
  runs.findIndex((run, index) => outside[index] && getsFurther(outside[index], run));

/** Undefined when the sandbox is not to blame, or when that may not be asked. */
export async function findRemedy(
  deps: CheckoutDeps,
  suspicion: Suspicion,
): Promise<Remedy | undefined> {
  const { kind, names, runs } = suspicion;
  if (!(await isUndecided(deps, kind))) return undefined;
  // Under `required`, skipped tests alone are worth a warning and no gate.
  const isOpen = (run: CheckRun, name = '') =>
    !isGreen(run) ||
    (!isSameOutside(deps, name, run) &&
      (deps.sandbox.mode !== 'required' || !!run.denials?.length));
  const first = runs.findIndex((run, index) => mayBeHindered(run) && isOpen(run, names[index]));
  const suspect = runs[first];
  if (!suspect) {
    keepInSandbox(deps, kind);
    return undefined;
  }
  const fails = `At the base, ${names[first]} fails`;
  if (!mayTryOutside(deps, fails, suspect.denials ?? [], lastWords(suspect.output))) {
    return undefined;
  }

  const outside = await inNewCheckout(deps, 'outside', suspicion);
  // It stays open if nothing works, since a person may yet mend the machine.
  if (firstBehind(runs, outside) < 0) {
    for (const [index, run] of runs.entries()) noteSameOutside(deps, names[index] ?? '', run);
    return undefined;
  }

  // The failure may have been a flake, or the work of an earlier base in the repository's caches.
  const inside = await inNewCheckout(deps, 'with new caches', suspicion);
  const index = firstBehind(inside, outside);
  const failure = inside[index];
  if (!failure) {
    decide(deps, () => ({ ownCaches: true }));
    keepInSandbox(deps, kind);
    for (const [at, run] of inside.entries()) noteSameOutside(deps, names[at] ?? '', run);
    return { remedy: 'new caches', runs: inside };
  }
  // Checks use what the set-up has installed, and either runs the candidate's code.
  letOut(deps, kind === 'hooks' ? [kind] : COMMAND_KINDS, {
    works: `${names[index]} passes at the base`,
    so: kind === 'hooks' ? 'Hooks run' : 'Set-up, checks and hooks run',
    denials: inside.flatMap((run) => (mayBeHindered(run) && run.denials) || []),
    said: lastWords(failure.output),
  });
  return { remedy: 'outside', runs: outside };
}
