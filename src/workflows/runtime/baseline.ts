// The checks at the base commit. They run beside the first turns, unless they cannot run at all.
import { condition } from '@temporalio/workflow';
import { known } from '../../domain/errors.js';
import { pick } from '../../domain/pick.js';
import { type BaselineState, isDeferred } from '../../domain/run/checkout.js';
import { someOf } from '../../domain/text.js';
import { describeCheck } from '../../domain/verdicts/verification.js';
import type { Core } from './core.js';
import { EndedByPerson } from './person/gates.js';

export class Baseline {
  /** Settles when the verify checkout is free of the baseline. */
  taken = Promise.resolve();
  underWay = false;
  private readonly own: BaselineState;
  private patienceMs: number | undefined;
  private startedAt = 0;

  constructor(
    saved: BaselineState,
    private readonly run: Pick<
      Core,
      'spec' | 'snapshot' | 'journal' | 'pace' | 'activities' | 'gates' | 'perform' | 'lead'
    >,
  ) {
    this.own = pick(saved, ['baseline', 'checkRetries', 'waivedChecks']);
  }

  get state(): Readonly<BaselineState> {
    return this.own;
  }

  private get mayOpenGate(): boolean {
    const { sandbox, parent } = this.run.spec();
    return sandbox?.mode === 'required' && !parent;
  }

  /** For a base that is new to the run. The first turn waits `patienceMs` for its results. */
  reset(knownGreen = false, patienceMs?: number): void {
    this.own.baseline = knownGreen ? { red: [] } : null;
    this.patienceMs = patienceMs;
  }

  /** From now on, the checks get a new baseline. */
  countRetry(): void {
    this.own.checkRetries += 1;
  }

  start(): void {
    const { spec, snapshot, journal, pace, activities, perform } = this.run;
    const project = known(snapshot().project, 'project');
    if (this.own.baseline || this.underWay || project.checks.length === 0) return;
    if (spec().attempt) return this.awaitRunsBaseline();
    const early = (project.setup.length > 0 && isDeferred(snapshot().setup)) || undefined;
    const input = { spec: spec(), project, retries: this.own.checkRetries, early };
    this.underWay = true;
    this.startedAt = Date.now();
    const take = () => activities('Run the checks at the base').baseline(input);
    // Its gate should come before any turn is paid for.
    this.taken = (this.mayOpenGate ? perform(take) : pace.track('background', take))
      .then((baseline) => {
        this.own.baseline = baseline.postponed ? null : baseline;
        this.underWay = false;
        const red = baseline.red.map(({ name }) => name);
        const how = baseline.setupFails
          ? 'The set-up fails at the base, and so do'
          : 'Already red at the base';
        if (red.length > 0) journal.note('info', `${how}: ${someOf(red)}.`);
      })
      // Verification takes the baseline itself if it is missing, and fails the run if it cannot.
      .catch((error: unknown) => {
        this.underWay = false;
        if (error instanceof EndedByPerson) throw error;
      });
  }

  /** An attempt's run measures the base once, for all of them. */
  private awaitRunsBaseline(): void {
    this.underWay = true;
    this.taken = known(this.run.lead, 'lead')
      .ask({ kind: 'needsBaseline' }, ['baseline'])
      .then(({ baseline }) => void (this.own.baseline = baseline))
      // Only when it is cancelled.
      .catch(() => {})
      .finally(() => (this.underWay = false));
  }

  /** As `requireRunnableChecks`, having waited until `patienceMs` after the baseline's start. */
  requireRunnableChecksSoon(patienceMs = 0): Promise<void> {
    this.patienceMs = Math.max(0, this.startedAt + patienceMs - Date.now());
    return this.requireRunnableChecks();
  }

  /** Asks a person before turns are paid for, when the baseline shows that a check cannot run. */
  async requireRunnableChecks(): Promise<void> {
    const { own, patienceMs, run } = this;
    this.patienceMs = undefined;
    if (this.mayOpenGate) await this.taken;
    // A sub-issue's lead has asked already.
    if (run.spec().parent || own.waivedChecks) return;
    if (patienceMs && this.underWay) {
      await condition(() => !this.underWay, patienceMs);
    }

    for (let unable; (unable = own.baseline?.unable)?.length;) {
      const { choice } = await run.gates.ask(
        'unverified',
        ['A check cannot run at the base commit.', ...unable.map(describeCheck)].join('\n'),
        { choices: ['retry', 'accept', 'abort'] },
      );
      if (choice === 'accept') {
        own.waivedChecks = unable.map(({ name }) => name);
        return;
      }
      this.countRetry();
      this.reset();
      this.start();
      await this.taken;
    }
  }
}
