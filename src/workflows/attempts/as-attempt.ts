// How an attempt ends: it hands its candidate in unreviewed, or gives up.
import { ApplicationFailure } from '@temporalio/workflow';
import { known } from '../../domain/errors.js';
import { gradedProof } from '../../domain/run/progress/doubts.js';
import type { Situation } from '../../domain/run/steps.js';
import { clip, oneLine } from '../../domain/text.js';
import { editsSince } from '../stages/recover.js';
import type { Outcome, Uses } from '../stages/step.js';

const SUMMARY_CHARS = 400;

export function giveUp(
  { lead }: Uses<'lead'>,
  { planning }: Situation,
  { reason }: { reason?: string },
): never {
  if (reason) throw ApplicationFailure.nonRetryable(reason);
  const why = known(planning.whyPlan, 'reason');
  lead?.report({ kind: 'needsPlan', why });
  throw ApplicationFailure.nonRetryable(`It asked for a plan: ${oneLine(why, 600)}`);
}

export async function handInAttempt(
  run: Uses<'spec' | 'snapshot' | 'activities' | 'perform' | 'pace' | 'edits' | 'lead'>,
  { rounds }: Situation,
): Promise<Outcome> {
  const checkpoint = known(rounds.current.candidate, 'candidate');
  const implementation = known(rounds.current.implementation, 'implementation');
  const verification = known(rounds.current.verification, 'verification');
  const { grade, reproduced, doubts, mutants } = known(
    gradedProof(rounds, rounds.current),
    'proof',
  );
  const { stat } = await run.perform(() =>
    run.activities('Measure the change').measureAttempt({ spec: run.spec(), checkpoint }),
  );
  // A person who has paused it may have edited it since, and what they leave is checked again.
  while (run.edits.expected) {
    await run.pace.unpaused();
    run.edits.expected = false;
    const { candidate } = (await editsSince(run, checkpoint)) ?? {};
    if (!candidate) continue;
    return { rounds: { ...rounds, current: { implementation, candidate, editedBy: 'person' } } };
  }

  const { conversations, messagesGiven, conditions, unreadDecisions, warnings } = run.snapshot();
  const shown = {
    checkpoint,
    stat,
    summary: clip(implementation.summary, SUMMARY_CHARS),
    checks: verification.checks.map(({ name, outcome, detail }) => ({ name, outcome, detail })),
    proof: {
      grade,
      reproduced: reproduced.length,
      doubts: doubts.length,
      mutants: { tried: mutants.tried, survived: mutants.survived.length },
    },
  };
  const work = {
    shown,
    implementation,
    conversation: conversations.implementer ?? null,
    told: messagesGiven,
    knew: conditions.flatMap(({ id, cleared }) =>
      cleared && !unreadDecisions?.includes(id) ? id : [],
    ),
    warnings,
  };
  const verdicts = { verification, proof: rounds.current.proof };
  known(run.lead, 'lead').report({ kind: 'finished', work, verdicts });
  return {};
}
