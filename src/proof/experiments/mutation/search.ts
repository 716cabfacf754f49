// Breaks the changed lines one at a time, and sees which tests notice.
import type { Subject } from '../../subject.js';
import type { Mutant } from '../../syntax/mutants.js';
import { edited, overlap } from '../../syntax/parse.js';
import { byLikelyGap, type FileMutants } from './order.js';
import type { Results, Trial, Trials } from '../trials.js';

export interface Outcome {
  /** `unconfirmed`: the selected tests missed it, and the others have yet to run. */
  result: 'caught' | 'unconfirmed' | 'survived' | 'hung' | 'invalid';
  /** The tests that went from red to green, and caught it. */
  byReproduced: string[];
  /** Whether one of those was red at all, if only by a crash. */
  reachedByReproduced?: boolean;
}

/** The tests that went from red to green, and which of their failures count. */
export interface ReproducedTests {
  ids: string[];
  /** They are red on the base only for want of a new name, which shows nothing of the old code. */
  onlyMissNames: boolean;
  counts(message: string): boolean;
}

/** If this many survive in a file, more would too. Those that do not compile are not counted. */
const TRIES_PER_FILE = 6;
/** Further mutants are tried while the proof is cheap: within this many times the checks' own time. */
const CHEAP = { timesChecks: 2.5, leastMs: 5000, leastMutants: 3 };
const FURTHER_TESTS = 50;
const MOST_WHOLE_RUNS = 4;

export class MutantSearch {
  readonly outcomes = new Map<Mutant, Outcome>();
  /** Whether the search for a mutant that the reproduced tests catch ran to its end. */
  hasSearched = false;
  private slowestMs = 0;

  constructor(
    private readonly subject: Subject,
    private readonly results: Results,
    private readonly trials: Trials,
    readonly files: FileMutants[],
    /** Known to pass on the change by themselves. Undefined for all tests. */
    private selected: string[] | undefined,
    private readonly reproduced: ReproducedTests,
  ) {}

  those(...results: Outcome['result'][]): Mutant[] {
    return [...this.outcomes]
      .filter(([, { result }]) => results.includes(result))
      .map(([each]) => each);
  }

  /** The tests that went from red to green, and have caught a mutant. */
  get confirmed(): string[] {
    return [...new Set([...this.outcomes.values()].flatMap(({ byReproduced }) => byReproduced))];
  }

  /** The mutants of functions that the base has too, except those that tests need not notice. */
  get inOldCode(): Mutant[] {
    return this.files.flatMap(({ source, mutants }) =>
      mutants.filter((each) => !each.minor && source.edited.some((span) => overlap(span, each))),
    );
  }

  get reachesOldCode(): boolean {
    return this.inOldCode.some((each) => this.outcomes.get(each)?.reachedByReproduced);
  }

  /** What it has found by the time that it runs out of time stays in `outcomes`. */
  async run(): Promise<void> {
    for (const { mutants } of this.files) {
      await this.tryUntil(mutants, () => mutants.some((each) => this.isCaught(each)));
    }
    const all = this.files.flatMap(({ mutants }) => mutants);
    const { ids, onlyMissNames } = this.reproduced;
    if (ids.length > 0 && onlyMissNames) {
      await this.tryUntil(this.inOldCode, () => this.reachesOldCode);
    }
    if (ids.length > 0) await this.tryUntil(all, () => this.confirmed.length > 0);
    this.hasSearched = true;
    for (const mutant of byLikelyGap(all.filter((each) => !this.outcomes.has(each)))) {
      if (!this.isCheap()) break;
      await this.try(mutant);
    }
    await this.confirmSurvivors();
  }

  private isCaught(mutant: Mutant): boolean {
    return this.outcomes.get(mutant)?.result === 'caught';
  }

  private isCheap(): boolean {
    const { checkMs } = this.results;
    const toConfirm = this.those('unconfirmed').length > 0 ? checkMs : 0;
    const spentThen = this.trials.spentMs + this.slowestMs + toConfirm;
    const allowed = Math.max(CHEAP.timesChecks * checkMs, CHEAP.leastMs);
    return this.outcomes.size < CHEAP.leastMutants || spentThen <= allowed;
  }

  private async tryUntil(mutants: Mutant[], isDone: () => boolean): Promise<void> {
    let tries = 0;
    for (const mutant of mutants.filter((each) => !this.outcomes.has(each))) {
      if (isDone() || tries >= TRIES_PER_FILE) return;
      tries += (await this.try(mutant)) === 'invalid' ? 0.5 : 1;
    }
  }

  private runWith(mutants: Mutant[], why: string, only?: string[]): Promise<Trial> {
    const texts = new Map<string, string>();
    for (const { file } of this.files.map(({ source }) => source)) {
      const own = mutants.filter(({ path }) => path === file.path);
      if (own.length > 0) texts.set(file.path, edited(file.text, own));
    }
    // The first one shows how long a build and the tests take.
    const patienceMs = only && this.slowestMs ? 3 * this.slowestMs + 2000 : undefined;
    const variant = { tree: this.subject.ends.candidate.tree, texts };
    return this.trials.run(variant, { why, only, patienceMs, stopsAtRed: mutants.length === 1 });
  }

  private noticedIn(trial: Trial): string[] {
    return trial.red.filter((id) => this.results.after.get(id) === 'passed');
  }

  private async try(mutant: Mutant): Promise<Outcome['result']> {
    const { selected, reproduced } = this;
    const trial = await this.runWith(
      [mutant],
      `${mutant.path}:${mutant.line}: ${mutant.change}`,
      selected,
    );
    if (!trial.timedOut) this.slowestMs = Math.max(this.slowestMs, trial.ms);
    const known = new Set(selected ?? this.results.after.keys());
    // Another test of a selected file may be red only for want of those that were left out.
    const red = this.noticedIn(trial).filter((id) => known.has(id) || !this.trials.selects);
    const ranAll = [...known].every(
      (id) => trial.status(id) || this.results.after.get(id) !== 'passed',
    );
    const isWhole = !selected || !this.trials.selects;
    let result: Outcome['result'] = isWhole ? 'survived' : 'unconfirmed';
    if (red.length > 0) result = 'caught';
    else if (trial.timedOut) result = 'hung';
    else if (!ranAll) result = 'invalid';

    const reached = red.filter((id) => reproduced.ids.includes(id));
    const byReproduced = reached.filter((id) => reproduced.counts(trial.message(id)));
    this.outcomes.set(mutant, { result, byReproduced, reachedByReproduced: reached.length > 0 });
    return result;
  }

  /**
   * Runs all the tests with many survivors applied at once. If some go red, each survivor is tried
   * again with those tests.
   */
  private async confirmSurvivors(): Promise<void> {
    for (let runs = 0; runs < MOST_WHOLE_RUNS; runs++) {
      const reached = new Set(this.those('caught').map(({ path }) => path));
      // After the first run, only a file that would get a doubt is worth more.
      const left = this.those('unconfirmed').filter(
        ({ path }) => runs === 0 || !reached.has(path) || this.isCheap(),
      );
      if (left.length === 0) return;
      const together: Mutant[] = [];
      for (const mutant of left) {
        const clashes = together.some(
          (other) => other.path === mutant.path && overlap(other, mutant),
        );
        if (!clashes) together.push(mutant);
      }
      const trial = await this.runWith(together, 'all tests, with the mutants that survived');
      if (trial.timedOut) return;
      const { after } = this.results;
      const green = [...after.keys()].filter((id) => after.get(id) === 'passed');
      const others = [...this.noticedIn(trial), ...green.filter((id) => trial.blockerOf(id))];
      if (others.length === 0) {
        for (const mutant of together) {
          this.outcomes.set(mutant, { result: 'survived', byReproduced: [] });
        }
        continue;
      }
      if (!(await this.widenTo(others.slice(0, FURTHER_TESTS)))) return;
      for (const mutant of together) await this.try(mutant);
    }
  }

  private async widenTo(ids: string[]): Promise<boolean> {
    const fresh = ids.filter((id) => !this.selected?.includes(id));
    if (fresh.length === 0) return false;
    const trial = await this.runWith([], 'further tests, on the change', fresh);
    this.selected = fresh.filter((id) => trial.status(id) === 'passed');
    this.slowestMs = Math.max(this.slowestMs, trial.ms);
    return this.selected.length > 0;
  }
}
