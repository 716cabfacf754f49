import type { RoundRecord, ShownRun } from '../../client/index.js';
import { sideBySide } from '../../domain/attempts/side-by-side.js';
import { checklistWith } from '../../domain/handoffs/checklist.js';
import type { Exploration, Review } from '../../domain/handoffs/handoffs.js';
import { proofOfRound } from '../../domain/render/round-proofs.js';
import { lines, paragraphs, someOf } from '../../domain/text.js';
import type { GradedProof } from '../../domain/verdicts/proof.js';
import { describeCheck } from '../../domain/verdicts/verification.js';
import { colour } from '../terminal.js';
import { draftView } from './forge.js';
import { cost, heading, list, lists, prose } from './parts.js';
import { planView } from './plan.js';
import { proofView } from './proof.js';
import { sideBySideView } from './side-by-side.js';
import { eventView, statusView } from './status.js';
import { evalDetailsView } from './eval.js';

const tick = (good: boolean) => (good ? colour.green('✓') : colour.red('✗'));

function explorationView(found: Exploration): string {
  return paragraphs(
    heading('Exploration'),
    prose(found.summary),
    lists({
      Locations: found.locations.map(({ path, why }) => `${path}: ${why}`),
      Conventions: found.conventions,
      Anomalies: found.anomalies,
      Impact: found.impact,
      'Could be cut': found.cuts.map(({ what, evidence }) => `${what} (${evidence})`),
    }),
  );
}

function reviewView(review: Review, items: string[]): string {
  return paragraphs(
    prose(`${colour.bold(`Review: ${review.verdict}.`)} ${review.summary}`),
    lists({
      Checklist: review.checklist.map(
        ({ item, pass, note }) => `${tick(pass)} ${items[item - 1] ?? item} ${colour.dim(note)}`,
      ),
      Rulings: review.rulings.map(({ on, accepted, why }) => `${tick(accepted)} ${on}: ${why}`),
      Findings: review.findings.map(
        ({ id, path, line, problem, fix, why }) =>
          `${id} ${path}${line ? `:${line}` : ''}: ${problem}\nFix: ${fix}\nWhy: ${why}`,
      ),
      Nits: review.nits,
    }),
  );
}

function roundView(
  { round, implementation: work, review, verification }: RoundRecord,
  proof: GradedProof | null,
  items: string[],
): string {
  return paragraphs(
    heading(`Round ${round}`),
    work && prose(work.summary),
    lists({
      Steps: work?.steps.map(({ id, status, note }) => `${id} ${status}${note ? `: ${note}` : ''}`),
      'Commands that the implementer reports': work?.evidence.map(
        ({ command, exitCode }) => `${command} (exit code ${exitCode})`,
      ),
      'Answers to findings': work?.fixes.map(
        ({ finding, status, note }) => `${finding} ${status}: ${note}`,
      ),
    }),
    review && reviewView(review, items),
    lists({
      Checks: verification?.checks.map(
        (check) => `${tick(check.outcome === 'passed')} ${describeCheck(check)}`,
      ),
      'Red tests': verification?.newFailures,
      'Vanished tests': verification?.vanished.length ? [someOf(verification.vanished, 20)] : [],
    }),
    proof && proofView(proof),
  );
}

export function recordView(shown: ShownRun): string {
  const { spec, exploration, rounds, events, status } = shown;
  return paragraphs(
    heading('Task'),
    prose(
      spec.task.text + (spec.task.blob ? `\n[The whole task: git show ${spec.task.blob}]` : ''),
    ),
    shown.report?.trimEnd(),
    exploration && explorationView(exploration),
    planView(shown),
    status.attempts && sideBySideView(sideBySide(status.attempts, shown.comparison)),
    ...rounds.map((round) =>
      roundView(round, proofOfRound(round, rounds), checklistWith(spec.reviewItems)),
    ),
    shown.commitMessage && paragraphs(heading('Commit message'), prose(shown.commitMessage)),
    draftView(status),
    status.eval && evalDetailsView(status.eval),
    heading('Timeline'),
    lines(...events.map((event) => eventView(event, spec.startedAt))),
    list(
      'Cost by role',
      Object.entries(status.usageByRole).map(([role, usage]) => `${role}: ${cost(usage)}`),
    ),
    statusView(status),
  );
}
