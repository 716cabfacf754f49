// Breaks the changed lines one at a time, and sees which tests notice.
import type { Subject } from '../../subject.js';
import type { Mutant } from '../../syntax/mutants.js';
import { edited, overlap } from '../../syntax/parse.js';
import { byLikelyGap, type FileMutants } from './order.js';
import type { Results, Trial, Trials } from '../trials.js';

export interface Outcome {
  /** `unconfirmed`: the selected tests missed it, and the others have yet to run. */
  result: 'caught' | 'unconfirmed' | 'survived' | 'hung' | 'invalid';
  /** The change's own tests that caught it. */
  byOwn: string[];
  /** Whether one of those was red at all, if only by a crash. */
  reachedByOwn?: boolean;
  /** It survived along with other mutants, one of which may have hidden it. */
  wasWithOthers?: boolean;
}

/** The tests that are to show the change, and which of their failures count. */
export interface OwnTests {
  ids: string[];
  /** They went from red to green. Otherwise they are just new. */
  reproduce: boolean;
  /** They are red on the base only for want of a new name, which shows nothing of the old code. */
  onlyMissNames: boolean;
  counts(message: string): boolean;
}

/** If this many survive in a file, more would too. Those that do not compile are not counted. */
const TRIES_PER_FILE = 6;
/** Further mutants are tried while the proof is cheap: within this many times the checks' own time. */
const CHEAP = { timesChecks: 2.5, leastMs: 5000, leastMutants: 3 };
const FURTHER_TESTS = 50;
/** The time for survivors to meet all the tests one by one. */
const ALONE_MS = 5000;
const MOST_SHARED_RUNS = 4;

const label = ({ path, line, change }: Mutant) => `${path}:${line}: ${change}`;

function notOverlapping(mutants: Mutant[]): Mutant[] {
  const taken: Mutant[] = [];
  for (const mutant of mutants) {
    if (!taken.some((each) => each.path === mutant.path && overlap(each, mutant)))
      taken.push(mutant);
  }
  return taken;
}

export class MutantSearch {
  readonly outcomes = new Map<Mutant, Outcome>();
  /** Whether the search for a mutant that the change's own tests catch ran to its end. */
  hasSearched = false;
  private slowestMs = 0;

  constructor(
    private readonly subject: Subject,
    private readonly results: Results,
    private readonly trials: Trials,
    readonly files: FileMutants[],
    /** Known to pass on the change by themselves. Undefined for all tests. */
    private selected: string[] | undefined,
    private readonly own: OwnTests,
  ) {}

  those(...results: Outcome['result'][]): Mutant[] {
    return [...this.outcomes]
      .filter(([, { result }]) => results.includes(result))
      .map(([each]) => each);
  }

  /** The change's own tests that have caught a mutant. */
  get confirmed(): string[] {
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

  /** What it has found by the time that it runs out of time stays in `outcomes`. */
  async run(): Promise<void> {
    for (const { mutants } of this.files) {
      await this.tryUntil(mutants, () => mutants.some((each) => this.isCaught(each)));
    }
    const all = this.files.flatMap(({ mutants }) => mutants);
    const { ids, onlyMissNames } = this.own;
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

  /** Whether a mutant that no test has caught was tried alone with all of them. */
  isSettled(mutant: Mutant): boolean {
    const outcome = this.outcomes.get(mutant);
    return outcome?.result === 'survived' && !outcome.wasWithOthers;
  }

  private get green(): string[] {
    return [...this.results.after].flatMap(([id, status]) => (status === 'passed' ? id : []));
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
    const { selected, own } = this;
    const trial = await this.runWith([mutant], label(mutant), selected);
    if (!trial.timedOut) this.slowestMs = Math.max(this.slowestMs, trial.ms);
    const known = new Set(selected ?? this.results.after.keys());
    // Another test of a selected file may be red only for want of those that were left out.
    const red = this.noticedIn(trial).filter((id) => known.has(id) || !this.trials.selects);
    const ranAll = [...known].every(
      (id) => trial.status(id) || this.results.after.get(id) !== 'passed',
    );
    const isWhole = !this.trials.selects || this.green.every((id) => known.has(id));
    let result: Outcome['result'] = isWhole ? 'survived' : 'unconfirmed';
    if (red.length > 0) result = 'caught';
    else if (trial.timedOut) result = 'hung';
    else if (!ranAll) result = 'invalid';

    const reached = red.filter((id) => own.ids.includes(id));
    const byOwn = reached.filter((id) => own.counts(trial.message(id)));
    this.outcomes.set(mutant, { result, byOwn, reachedByOwn: reached.length > 0 });
    return result;
  }

  /**
   * Tries the survivors with all the tests. One mutant can hide another, so each runs alone while
   * that is quick. The rest share their runs.
   */
  private async confirmSurvivors(): Promise<void> {
    const until = this.trials.spentMs + ALONE_MS;
    for (const mutant of this.those('unconfirmed')) {
      if (this.trials.spentMs + this.results.checkMs > until) break;
      await this.tryWithAllTests([mutant]);
    }
    for (let runs = 0; runs < MOST_SHARED_RUNS; runs++) {
      const reached = new Set(this.those('caught').map(({ path }) => path));
      // After the first run, only a file that would get a doubt is worth more.
      const left = this.those('unconfirmed').filter(
        ({ path }) => runs === 0 || !reached.has(path) || this.isCheap(),
      );
      if (left.length === 0 || !(await this.tryWithAllTests(notOverlapping(left)))) return;
    }
  }

  /** If some tests go red, each mutant is tried again with those. False when it learned nothing. */
  private async tryWithAllTests(mutants: Mutant[]): Promise<boolean> {
    const wasWithOthers = mutants.length > 1;
    const mark = (result: Outcome['result']) => {
      for (const each of mutants) this.outcomes.set(each, { result, byOwn: [], wasWithOthers });
    };
    const trial = await this.runWith(mutants, `all tests, with ${mutants.map(label).join('; ')}`);
    if (trial.timedOut) {
      if (!wasWithOthers) mark('hung');
      return !wasWithOthers;
    }
    const others = [...this.noticedIn(trial), ...this.green.filter((id) => trial.blockerOf(id))];
    if (others.length === 0) {
      mark('survived');
      return true;
    }
    if (!(await this.select(others.slice(0, FURTHER_TESTS)))) return false;
    for (const mutant of mutants) await this.try(mutant);
    return true;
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
