// Runs tests on mutants, and keeps what became of each.
import { someOf } from '../../../domain/text.js';
import type { Subject } from '../../subject.js';
import type { Mutant } from '../../syntax/mutants.js';
import { edited, overlap } from '../../syntax/parse.js';
import { passedIn, type Results, type Trial, type Trials } from '../trials.js';
import type { FileMutants } from './order.js';
import type { OwnTests } from './own-tests.js';

export interface Outcome {
  /** With `missedBySelected`, the other tests have yet to run. With `survived`, all have. */
  result: 'caught' | 'missedBySelected' | 'survived' | 'hung' | 'invalid';
  /** The change's own tests that caught it. */
  byOwn: string[];
  /** Whether one of those was red at all, if only by a crash. */
  reachedByOwn?: boolean;
  /** It survived along with other mutants, one of which may have hidden it. */
  wasWithOthers?: boolean;
}

/** Further mutants are tried while the proof is cheap: within this many times the checks' own time. */
const CHEAP = { timesChecks: 2.5, leastMs: 5000, leastMutants: 3 };
const FURTHER_TESTS = 50;

const label = ({ path, line, change }: Mutant) => `${path}:${line}: ${change}`;

export class MutantRuns {
  readonly outcomes = new Map<Mutant, Outcome>();
  /** Whether the search for a mutant that the change's own tests catch ran to its end. */
  hasSearched = false;
  /** The longest that a run of the selected tests has taken. */
  slowestMs = 0;

  constructor(
    private readonly subject: Subject,
    readonly results: Results,
    readonly trials: Trials,
    readonly files: FileMutants[],
    /** Known to pass on the change by themselves. Undefined for all tests. */
    public selected: string[] | undefined,
    readonly own: OwnTests,
  ) {}

  those(...results: Outcome['result'][]): Mutant[] {
    return [...this.outcomes]
      .filter(([, { result }]) => results.includes(result))
      .map(([each]) => each);
  }

  /** The change's own tests that have caught a mutant. */
  get catchers(): string[] {
    return [...new Set([...this.outcomes.values()].flatMap(({ byOwn }) => byOwn))];
  }

  /** The mutants of functions that the base has too, except those that tests need not notice. */
  get inOldCode(): Mutant[] {
    return this.files.flatMap(({ source, mutants }) =>
      mutants.filter((each) => !each.minor && source.edited.some((span) => overlap(span, each))),
    );
  }

  get reachesOldCode(): boolean {
    return this.inOldCode.some((each) => this.outcomes.get(each)?.reachedByOwn);
  }

  /** Files that no test was seen to notice, though a test that did not run might have. */
  get undecided(): string[] {
    const decided = new Set(this.those('caught', 'survived').map(({ path }) => path));
    const open = this.those('missedBySelected').filter(
      ({ path, minor }) => !minor && !decided.has(path),
    );
    return [...new Set(open.map(({ path }) => path))];
  }

  /** Whether a mutant that no test has caught was tried alone with all of them. */
  isSettled(mutant: Mutant): boolean {
    const outcome = this.outcomes.get(mutant);
    return outcome?.result === 'survived' && !outcome.wasWithOthers;
  }

  isCaught(mutant: Mutant): boolean {
    return this.outcomes.get(mutant)?.result === 'caught';
  }

  isCheap(): boolean {
    const { checkMs } = this.results;
    const toConfirm = this.those('missedBySelected').length > 0 ? checkMs : 0;
    const spentThen = this.trials.spentMs + this.slowestMs + toConfirm;
    const allowed = Math.max(CHEAP.timesChecks * checkMs, CHEAP.leastMs);
    return this.outcomes.size < CHEAP.leastMutants || spentThen <= allowed;
  }

  async try(mutant: Mutant): Promise<Outcome['result']> {
    const { selected, own } = this;
    const trial = await this.runWith([mutant], label(mutant), selected);
    if (!trial.timedOut) this.slowestMs = Math.max(this.slowestMs, trial.ms);
    const known = new Set(selected ?? this.results.after.keys());
    // Another test of a selected file may be red only for want of those that were left out.
    const red = this.noticedIn(trial).filter((id) => known.has(id) || !this.trials.selects);
    const ranAll = [...known].every(
      (id) => trial.status(id) || this.results.after.get(id) !== 'passed',
    );
    const isWhole =
      !this.trials.selects || passedIn(this.results.after).every((id) => known.has(id));
    let result: Outcome['result'] = isWhole ? 'survived' : 'missedBySelected';
    if (red.length > 0) result = 'caught';
    else if (trial.timedOut) result = 'hung';
    else if (!ranAll) result = 'invalid';

    const reached = red.filter((id) => own.ids.includes(id));
    const byOwn = reached.filter((id) => own.counts(trial.message(id)));
    this.outcomes.set(mutant, { result, byOwn, reachedByOwn: reached.length > 0 });
    return result;
  }

  /** If some tests go red, each mutant is tried again with those. */
  async tryWithAllTests(mutants: Mutant[]): Promise<void> {
    const trial = await this.runWith(mutants, `all tests, with ${someOf(mutants.map(label), 2)}`);
    if (trial.timedOut) return;
    const blocked = passedIn(this.results.after).filter((id) => trial.blockerOf(id));
    const red = [...this.noticedIn(trial), ...blocked];
    if (red.length === 0) {
      const wasWithOthers = mutants.length > 1;
      for (const each of mutants) {
        this.outcomes.set(each, { result: 'survived', byOwn: [], wasWithOthers });
      }
    } else if (await this.select(red.slice(0, FURTHER_TESTS))) {
      for (const mutant of mutants) await this.try(mutant);
    }
  }

  private runWith(mutants: Mutant[], why: string, only?: string[]): Promise<Trial> {
    const texts = new Map<string, string>();
    for (const { file } of this.files.map(({ source }) => source)) {
      const edits = mutants.filter(({ path }) => path === file.path);
      if (edits.length > 0) texts.set(file.path, edited(file.text, edits));
    }
    // The first one shows how long a build and the tests take.
    const patienceMs = only && this.slowestMs ? 3 * this.slowestMs + 2000 : undefined;
    const variant = { tree: this.subject.ends.candidate.tree, texts };
    return this.trials.run(variant, { why, only, patienceMs, stopsAtRed: mutants.length === 1 });
  }

  private noticedIn(trial: Trial): string[] {
    return trial.red.filter((id) => this.results.after.get(id) === 'passed');
  }

  /** Selects those of `ids` that pass on the change by themselves. False if none does. */
  private async select(ids: string[]): Promise<boolean> {
    if (ids.every((id) => this.selected?.includes(id))) return true;
    const trial = await this.runWith([], 'further tests, on the change', ids);
    const passed = ids.filter((id) => trial.status(id) === 'passed');
    this.slowestMs = Math.max(this.slowestMs, trial.ms);
    if (passed.length > 0) this.selected = passed;
    return passed.length > 0;
  }
}
