// Runs each attempt's tests, and the tester's, on the attempts that the checks have left.
import { authorName } from '../../domain/attempts/choice-words.js';
import type { Author, Evidence } from '../../domain/attempts/evidence.js';
import {
  type AuthorRuns,
  heldAgainstOthers,
  type Outcome,
  suiteOf,
} from '../../domain/attempts/suites.js';
import type { Repository } from '../../git/repository.js';
import { changedSource } from '../experiments/changed-source.js';
import { changedTests } from '../experiments/changed-tests.js';
import { inTime, type Results, type Trials } from '../experiments/trials.js';
import type { Subject } from '../subject.js';
import { extraSpaces } from '../syntax/harmless-edits.js';
import { edited } from '../syntax/parse.js';
import { compareWithBase } from './against-base.js';
import { type Change, crossRun } from './cross-run.js';
import { termsAddedBy } from './own-terms.js';

/** One tree, with the attempts that made it. */
export interface Entrant {
  numbers: [number, ...number[]];
  subject: Subject;
  results: Pick<Results, 'before' | 'after'>;
  /** Whether the checks have left it in the race. The tests of the others are run all the same. */
  competes: boolean;
  /** Whether it changes what the base's tests expect, without the plan's leave. */
  breaksOldTests: boolean;
  /** Sets the checkout up for it. Each call of the result starts a time limit of its own. */
  open(): Promise<() => Trials>;
}

export interface Contest {
  repo: Repository;
  entrants: Entrant[];
  tester?: Subject;
  /** The task's text and the plan's. */
  asked: string;
}

interface Writer extends Change, AuthorRuns {}

type Found = Pick<Evidence, 'untried'>;

async function writerOf(author: Author, subject: Subject): Promise<Writer> {
  const change = { name: authorName(author), subject, terms: await termsAddedBy(subject) };
  return { ...change, author, competes: false, outcomes: new Map(), setAside: new Map() };
}

async function attemptAsWriter(entrant: Entrant): Promise<Writer> {
  const { numbers, subject, results, competes, breaksOldTests } = entrant;
  const tests = await changedTests(subject, results);
  const writer = { ...(await writerOf(numbers[0], subject)), tests, competes };
  for (const id of breaksOldTests ? tests.affected : []) {
    if (results.before.get(id) === 'passed') writer.setAside.set(id, 'rewritten');
  }
  return writer;
}

/** A test held against another must pass at home, run the same way, and not by reading the source as text. */
async function setAsideUnsteady(found: Found, entrant: Entrant, writer: Writer): Promise<void> {
  const held = heldAgainstOthers(writer.outcomes).filter((id) => !writer.setAside.has(id));
  if (held.length === 0) return;
  const texts = new Map<string, string>();
  for (const { file, lines } of (await changedSource(entrant.subject)).sources) {
    texts.set(file.path, edited(file.text, extraSpaces(file, lines)));
  }
  const variant = { tree: entrant.subject.ends.candidate.tree, texts };
  const trials = (await entrant.open())();
  const why = `the tests of ${writer.name}, on its own code`;
  const trial = await inTime(found, `run ${why}, so their failures count for nothing`, () =>
    trials.run(variant, { why, only: writer.tests?.affected }),
  );
  for (const id of held) if (trial?.status(id) !== 'passed') writer.setAside.set(id, 'flaky');
}

function objectsTo({ outcomes, setAside }: Writer, { author }: Writer): boolean {
  const results = author === 'tester' ? undefined : outcomes.get(author);
  return [...(results ?? [])].some(([id, { is }]) => is === 'failed' && !setAside.has(id));
}

/** The base is asked only about the tests of attempts that object to each other. */
async function askBase(found: Found, sides: Map<Entrant, Writer>): Promise<void> {
  for (const [entrant, writer] of sides) {
    if (![...sides.values()].some((it) => objectsTo(writer, it) && objectsTo(it, writer))) continue;
    const trials = (await entrant.open())();
    await inTime(found, `run the tests of ${writer.name} on the base`, () =>
      compareWithBase(trials, writer, writer.outcomes),
    );
  }
}

function unrunIn({ author, results }: Evidence['suites'][number]): string[] {
  return results.flatMap(({ attempt, uncounted, ...counts }) => {
    const isEmpty = counts.passed + counts.failed + Object.keys(uncounted).length === 0;
    if (!isEmpty && !uncounted['not run']) return [];
    const which = isEmpty || counts.passed + counts.failed === 0 ? 'The' : 'Some';
    return `${which} tests of ${authorName(author)} gave no result on attempt ${attempt}.`;
  });
}

export async function crossTests(contest: Contest): Promise<Omit<Evidence, 'attempts'>> {
  const { repo, entrants, tester, asked } = contest;
  const found: Found = { untried: [] };
  const sides = new Map<Entrant, Writer>();
  for (const entrant of entrants) sides.set(entrant, await attemptAsWriter(entrant));
  const writers = [...sides.values()].filter(({ tests }) => tests?.affected.length);
  if (tester?.changes.length) writers.push(await writerOf('tester', tester));

  for (const [entrant, target] of sides) {
    const others = writers.filter((writer) => writer !== target);
    if (!entrant.competes || others.length === 0) continue;
    const newTrials = await entrant.open();
    for (const writer of others) {
      // One author's slow tests must not use up the time of the next.
      const setting = { repo, trials: newTrials(), before: entrant.results.before, asked };
      const what = `run the tests of ${writer.name} on ${target.name}`;
      const outcomes =
        (await inTime(found, what, () => crossRun(setting, writer, target))) ??
        new Map(writer.tests?.affected.map((id): [string, Outcome] => [id, { is: 'not run' }]));
      for (const attempt of entrant.numbers) writer.outcomes.set(attempt, outcomes);
    }
  }
  for (const [entrant, writer] of sides) await setAsideUnsteady(found, entrant, writer);
  await askBase(found, sides);

  const order = ({ author }: Writer) => (author === 'tester' ? Number.MAX_VALUE : author);
  const suites = writers.toSorted((a, b) => order(a) - order(b)).map(suiteOf);
  return { suites, untried: [...found.untried, ...suites.flatMap(unrunIn)] };
}
