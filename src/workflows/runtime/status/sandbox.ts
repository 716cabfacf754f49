// What a run's host says is confined, and what a person has allowed at a `sandbox` gate.
import { pick } from '../../../domain/pick.js';
import type { SandboxReport, SandboxState } from '../../../domain/sandbox/sandbox.js';
import type { LabelledActivities } from '../calls/activities.js';
import type { Journal } from './journal.js';

type Call = (input: object) => Promise<unknown>;

export class SandboxReports {
  readonly state: SandboxState;

  constructor(
    saved: SandboxState,
    private readonly journal: Journal,
    /** A sub-issue leaves the warnings to its lead. */
    private readonly warns: boolean,
  ) {
    this.state = pick(saved, ['sandbox', 'sandboxAnswers']);
  }

  /** Each activity is told what the run knows, and its result has a report when that is out of date. */
  following(activities: LabelledActivities): LabelledActivities {
    return (summary) =>
      new Proxy(activities(summary), {
        get: (target, name) => async (input: object) => {
          const call = Reflect.get(target, name) as Call;
          const result = await call({ ...input, knownSandbox: this.state });
          if (typeof result !== 'object' || !result || !('sandboxReport' in result)) return result;
          const { sandboxReport, ...rest } = result;
          this.take(sandboxReport as SandboxReport);
          return rest;
        },
      });
  }

  private take(report: SandboxReport): void {
    const said = this.state.sandbox?.warnings ?? [];
    const warnings = report.warnings.filter((warning) => !said.includes(warning));
    this.state.sandbox = report;
    if (this.warns) for (const warning of warnings) this.journal.warn(warning);
  }
}
