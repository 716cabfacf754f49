// How each judge comes to its verdict. domain/verdicts/judges.ts says when a verdict is a pass.
import { known } from '../../domain/errors.js';
import type { Stage } from '../../domain/run/stage.js';
import type { StepState } from '../../domain/run/steps.js';
import { oneLine, plural, someOf } from '../../domain/text.js';
import type { JudgeName, Verdicts } from '../../domain/verdicts/judges.js';
import type { Journal } from '../runtime/journal.js';
import type { Uses } from './step.js';

export type JudgeServices = Uses<'spec' | 'activities' | 'perform' | 'turns' | 'baseline'>;

export interface Judge<Verdict> {
  /** Where the run is shown to be while it waits for this judge. */
  stage: Stage;
  /** The activity's label in the Temporal UI. */
  label: string;
  /** Hands its verdict to `keep` as soon as it has one. */
  judge(
    run: JudgeServices,
    on: StepState,
    summary: string,
    keep: (verdict: Verdict) => void,
  ): Promise<void>;
  /** Tells the run's story of a verdict that has been kept. */
  report(journal: Journal, verdict: Verdict): void;
}

export const JUDGES: { [Name in JudgeName]: Judge<Verdicts[Name]> } = {
  review: {
    stage: 'review',
    label: 'Review',
    async judge({ activities, turns }, { rounds }, summary, keep) {
      const { handoff } = await turns.take('reviewer', activities(summary).review);
      keep({ ...handoff, tree: known(rounds.current.candidate, 'candidate').tree });
    },
    report(journal, { verdict, summary, findings }) {
      const found = findings.map(({ id, problem }) => `${id} ${oneLine(problem, 150)}`);
      journal.note(
        'handoff',
        verdict === 'approved'
          ? `Review approved: ${oneLine(summary, 300)}`
          : `Review found ${plural(found.length, 'problem')}: ${someOf(found)}`,
      );
    },
  },

  verification: {
    stage: 'verify',
    label: 'Verify',
    async judge(
      { spec, activities, perform, baseline },
      { checkout, planning, rounds },
      summary,
      keep,
    ) {
      await baseline.taken;
      const input = {
        spec: spec(),
        project: known(checkout.project, 'project'),
        retries: baseline.state.checkRetries,
        candidate: known(rounds.current.candidate, 'candidate'),
        round: rounds.round,
        mustPass: known(planning.plan, 'plan').mustPass,
        redLastRound: rounds.previous?.verification?.newFailures ?? [],
      };
      keep(await perform(() => activities(summary).verify(input)));
    },
    report(journal, { checks }) {
      const results = checks.map(({ name, outcome, detail, failures }) => {
        const first = failures[0] ? `, first: ${oneLine(failures[0].id, 150)}` : '';
        return `${name} ${outcome} (${detail}${first})`;
      });
      for (const warning of checks.flatMap(({ warnings = [] }) => warnings)) {
        if (!journal.warnings.includes(warning)) journal.warn(warning);
      }
      journal.note('handoff', `Checks: ${results.join('; ') || 'none to run'}.`);
      journal.changed();
    },
  },
};
