// How each judge comes to its verdict. domain/verdicts/judges.ts says when a verdict is a pass.
import { condition } from '@temporalio/workflow';
import { known } from '../../domain/errors.js';
import type { Stage } from '../../domain/run/stage.js';
import type { StepState } from '../../domain/run/steps.js';
import { oneLine, plural, someOf } from '../../domain/text.js';
import type { JudgeName, Verdicts } from '../../domain/verdicts/judges.js';
import { describeDoubt, emptyProof } from '../../domain/verdicts/proof.js';
import { checksThat } from '../../domain/verdicts/verification.js';
import type { Journal } from '../runtime/status/journal.js';
import type { Uses } from './step.js';

export type JudgeServices = Uses<
  'spec' | 'snapshot' | 'progress' | 'activities' | 'perform' | 'turns' | 'baseline'
>;

const OLD_HOST =
  'Nothing was tried, not even the scan for secrets: the host runs an older Quintet.';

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
  /** Adds a saved verdict to the run's events. */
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
        { stage: 'review' },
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
        mustPass: planning.plan?.mustPass ?? [],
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
      journal.note('handoff', `Checks: ${results.join('; ') || 'none to run'}.`, {
        stage: 'verify',
      });
      journal.changed();
    },
  },

  proof: {
    stage: 'verify',
    label: 'Prove',
    async judge(run, { checkout, planning, rounds }, summary, keep) {
      const verification = () => run.progress().rounds.current.verification;
      // It builds on the checks' results, and runs in their checkout.
      await condition(() => verification() !== undefined);
      const candidate = known(rounds.current.candidate, 'candidate');
      const { lease, team } = run.snapshot();
      if (lease && !lease.proves) {
        return keep({ ...emptyProof(), tree: candidate.tree, untried: [OLD_HOST] });
      }
      const spec = run.spec();
      const { plan, tester } = planning;
      const input = {
        spec,
        project: known(checkout.project, 'project'),
        retries: run.baseline.state.checkRetries,
        candidate,
        failed: checksThat('failed', verification()).map(({ name }) => name),
        plan: plan && {
          kind: plan.kind ?? null,
          mayChange: [...(spec.parent?.mayChange ?? []), ...(plan.mayChange ?? [])],
        },
        tester: tester?.outcome,
      };
      const proof = await run.perform(() => run.activities(summary).prove(input));
      const passedUp = team?.members.flatMap(
        ({ offer, commit }) => (commit && offer?.doubts) || [],
      );
      const others = passedUp ?? planning.earlier?.doubts ?? [];
      keep({ ...proof, doubts: [...proof.doubts, ...others] });
    },
    report(journal, { reproduced, mutants, doubts, untried }) {
      const found = [
        `${plural(reproduced.length, 'test')} from red to green`,
        mutants.tried > 0 &&
          `${mutants.survived.length} of ${plural(mutants.tried, 'mutant')} survived`,
        plural(doubts.length, 'doubt'),
      ];
      const first = doubts[0] ? describeDoubt(doubts[0]) : (untried[0] ?? '');
      journal.note('handoff', `Proof: ${found.filter(Boolean).join(', ')}. ${first}`, {
        stage: 'verify',
      });
      journal.changed();
    },
  },
};
