// The set-up of the work checkout, while the explorer and the planner read there.
import type { Prepared } from '../../activities/checkouts/prepare.js';
import type { Project } from '../../domain/run/checkout.js';
import type { Core } from './core.js';

export class BackgroundSetup {
  underWay = false;
  private result: Promise<Prepared | undefined> | undefined;

  constructor(private readonly run: Pick<Core, 'spec' | 'pace' | 'activities' | 'gates'>) {}

  start(project: Project): void {
    const { spec, pace, activities, gates } = this.run;
    const input = { spec: spec(), project, besideReaders: true as const };
    this.underWay = true;
    // Its edits are undone when it ends, so no pause and no gate may invite a person's before that.
    gates.held = true;
    this.result = pace
      .track('foreground', () => activities('Set up the checkout').prepare(input))
      .then((made) => (made.setupFailure ? undefined : made))
      .catch(() => undefined)
      .finally(() => {
        this.underWay = false;
        gates.held = false;
      });
  }

  /** Undefined unless one was started and has succeeded. The step that asks then runs it itself. */
  takeResult(): Promise<Prepared | undefined> | undefined {
    const { result } = this;
    this.result = undefined;
    return result;
  }
}
