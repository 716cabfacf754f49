// Every run as a card, and every open gate: all that the page's first views need.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Found, Quintet, RunStatus } from '../client/index.js';
import { pick } from '../domain/pick.js';
import { hasEnded, isHeld, treeOf } from '../domain/run/status.js';
import { cardOf } from './card.js';
import type { Overview, Question } from './protocol.js';
import { queuesIn } from './queues.js';

const FRESH_MS = 2000;
const PROBE_WAIT_MS = 100;
/** A page of cards. An open page asks every second, however old the home is. */
const LATEST = { latest: 240 };

/** Those of the oldest run first, so that a new gate does not push the others about. */
function questionsIn(runs: RunStatus[]): Question[] {
  return runs
    .toReversed()
    .flatMap(treeOf)
    .flatMap((run) =>
      run.gates.map((gate) => ({
        run: pick(run, ['id', 'description', 'repo']),
        gate,
        paused: isHeld(run),
      })),
    );
}

export class Overviews {
  private ahead: { runs: Promise<RunStatus[]>; until: number } | undefined;
  /** Every run, if the last read had them all. */
  private all: RunStatus[] | undefined;
  private problems: string[] = [];
  private probing: Promise<void> | undefined;

  constructor(private readonly quintet: Quintet) {}

  /** Lists the runs while a browser is still loading the page that will ask for them. */
  readAhead(): void {
    this.ahead = { runs: this.quintet.list(LATEST), until: Date.now() + FRESH_MS };
    // It is `read` that reports a failure.
    this.ahead.runs.catch(() => {});
  }

  async read(which: 'latest' | 'all'): Promise<Overview> {
    const { ahead, quintet } = this;
    this.ahead = undefined;
    const latest = () => (ahead && Date.now() < ahead.until ? ahead.runs : quintet.list(LATEST));
    const runs = await (which === 'all' ? quintet.list() : latest());
    const mayHaveOlder = which === 'latest' && runs.filter(hasEnded).length >= LATEST.latest;
    this.all = mayHaveOlder ? undefined : runs;
    await Promise.race([(this.probing ??= this.probe()), sleep(PROBE_WAIT_MS)]);
    return {
      cwd: process.cwd(),
      lacksWorker: quintet.machine.lacksWorker(),
      problems: this.problems,
      inbox: questionsIn(runs),
      runs: runs.map(cardOf),
      mayHaveOlder,
      queues: queuesIn(runs),
    };
  }

  /** Among the runs that the page has, so that no keystroke lists them again. */
  search(words: string): Promise<Found[]> {
    return this.quintet.search(words, this.all);
  }

  /** Finding a hang takes seconds, so a later read reports it. */
  private async probe(): Promise<void> {
    const problems = await this.quintet.machine.problems().catch(() => []);
    this.problems = problems.flatMap(({ kind, text }) => (kind === 'slow' ? [] : text));
    this.probing = undefined;
  }
}
