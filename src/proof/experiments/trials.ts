// Runs the tests on other trees than the candidate's, within the proof's time.
import { testNameOf } from '../../checks/test-names.js';
import type { CheckRun, TestResult } from '../../domain/verdicts/check.js';
import { wasKilled } from '../../domain/verdicts/killed.js';
import type { Variant } from '../subject.js';

export type Statuses = Map<string, TestResult['status']>;

export const passedIn = (statuses: Statuses): string[] =>
  [...statuses.keys()].filter((id) => statuses.get(id) === 'passed');

/** What the verification saw. Flaky tests are left out. */
export interface Results {
  before: Statuses;
  after: Statuses;
  /** How long the checks with tests took on the candidate. */
  checkMs: number;
  /** Whether one test file can change what the tests of another see. */
  sharesProcess: boolean;
  /** Whether some tests run in a check that gives no result for each. */
  hasUnseenTests: boolean;
}

/** What runs before the tests, since they may use what it builds. */
export type Preparation = 'nothing' | 'earlier checks' | 'set-up';

export interface TrialOptions {
  /** For the log. */
  why: string;
  /** The ids of the tests that matter. By default all do. */
  only?: string[];
  /** Variables that the tests do not get. */
  hidden?: string[];
  stopsAtRed?: boolean;
  /** After this long, the tests count as hanging. */
  patienceMs?: number;
  prepares?: Preparation;
}

/** `waitedMs` went on waiting for the host, and is not the proof's. */
export type RunTests = (
  variant: Variant,
  options: TrialOptions & { timeoutMs: number },
) => Promise<{ runs: CheckRun[]; waitedMs: number }>;

export class OutOfTime extends Error {}

/** Stands for a check that ended before any test, as when the code does not compile. */
export const WHOLE_CHECK = 'the whole check';

export class Trial {
  readonly timedOut: boolean;
  readonly red: string[];
  private readonly results = new Map<string, TestResult>();
  private readonly brokeEarly: boolean;

  constructor(
    readonly runs: CheckRun[],
    readonly ms = 0,
  ) {
    for (const test of runs.flatMap(({ tests }) => tests ?? [])) {
      if (this.status(test.id) !== 'failed') this.results.set(test.id, test);
    }
    this.red = [...this.results.keys()].filter((id) => this.status(id) === 'failed');
    this.timedOut = runs.some(({ timedOut }) => timedOut);
    this.brokeEarly = runs.some((run) => !run.timedOut && run.exitCode !== 0 && !run.tests?.length);
  }

  get ids(): string[] {
    return [...this.results.keys()];
  }

  status(id: string): TestResult['status'] | undefined {
    return this.results.get(id)?.status;
  }

  message(id: string): string {
    return this.results.get(id)?.message ?? '';
  }

  /** What kept a test from running: a file, a package or a crate that did not load. */
  blockerOf(id: string): string | undefined {
    if (this.status(id) === 'passed' || this.status(id) === 'failed') return undefined;
    const around = this.red.find(
      (each) => id.startsWith(each) && /[ :/]/.test(id[each.length] ?? ''),
    );
    // Cargo names the crate, and a junit report anything.
    const isNamedOtherwise = ['rust', 'unknown'].includes(testNameOf(id).language);
    const other = isNamedOtherwise ? this.red.find((each) => !testNameOf(each).title) : undefined;
    return around ?? other ?? (this.brokeEarly ? WHOLE_CHECK : undefined);
  }
}

export class Trials {
  /** False once the selected tests have turned out to need the others. */
  selects = true;
  prepares: Preparation = 'nothing';
  private readonly began = Date.now();
  private waitedMs = 0;

  constructor(
    private readonly runTests: RunTests,
    private readonly checkMs: number,
    private readonly limitMs: number,
  ) {}

  get spentMs(): number {
    return Date.now() - this.began - this.waitedMs;
  }

  /** Whether all the tests can run, with time left for the experiments that follow. */
  get hasTimeForAll(): boolean {
    return this.hasTimeFor(1.5 * this.checkMs);
  }

  hasTimeFor(ms: number): boolean {
    return this.limitMs - this.spentMs > ms;
  }

  async run(variant: Variant, options: TrialOptions): Promise<Trial> {
    const trial = await this.runOnce(variant, options);
    if (!trial.runs.some(wasKilled)) return trial;
    return this.runOnce(variant, { ...options, why: `${options.why}, again after a kill` });
  }

  /** Throws `OutOfTime`, so that a run which was cut short cannot be taken for a result. */
  private async runOnce(variant: Variant, options: TrialOptions): Promise<Trial> {
    const { patienceMs = 3 * this.checkMs + 10_000, prepares = this.prepares } = options;
    const only = this.selects ? options.only : undefined;
    const [from, leftMs] = [this.spentMs, this.limitMs - this.spentMs];
    if (leftMs <= (only ? 0 : this.checkMs)) throw new OutOfTime();
    // A set-up takes a time of its own.
    const timeoutMs = prepares === 'nothing' ? Math.min(patienceMs, leftMs) : leftMs;
    const { runs, waitedMs } = await this.runTests(variant, {
      ...options,
      only,
      prepares,
      timeoutMs,
    });
    this.waitedMs += waitedMs;
    const trial = new Trial(runs, this.spentMs - from);
    if (trial.timedOut && timeoutMs === leftMs) throw new OutOfTime();
    return trial;
  }
}

const MORE_TIME = 'Raise `proof.time` to have it tried.';

/** Undefined, with a line in `untried`, when the time runs out. */
export async function inTime<T>(
  proof: { untried: string[] },
  what: string,
  work: () => Promise<T>,
) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof OutOfTime)) throw error;
    proof.untried.push(`There was no time to ${what}. ${MORE_TIME}`);
    return undefined;
  }
}
