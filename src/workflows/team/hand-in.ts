// The last step of a round. A sub-issue's work counts only once its lead has integrated it.
import { condition } from '@temporalio/workflow';
import { known } from '../../domain/errors.js';
import { finishedIssues } from '../../domain/forge/finished-issues.js';
import { openDoubts } from '../../domain/run/progress/doubts.js';
import { accountOf, unresolvedIn } from '../../domain/run/result.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type { RunState } from '../../domain/run/state.js';
import type { Obstacle, Situation } from '../../domain/run/steps.js';
import type { Offer } from '../../domain/team/team.js';
import { clip, firstOf } from '../../domain/text.js';
import type { Edits } from '../runtime/person/edits.js';
import { editsSince } from '../stages/recover.js';
import { keptAtOnce, type Outcome, type Uses } from '../stages/step.js';
import type { LeadLink } from './lead-link.js';
import { warnOfEdits } from './lead.js';

type Run = Uses<
  | 'spec'
  | 'snapshot'
  | 'journal'
  | 'pace'
  | 'activities'
  | 'perform'
  | 'gates'
  | 'edits'
  | 'steering'
  | 'lead'
  | 'keep'
>;

const SUMMARY_CHARS = 1000;
const PASSED_UP = 5;

function offerOf(spec: RunSpec, state: RunState): Offer {
  const { committed, implementation } = state.current;
  const { commit, message } = known(committed, 'commit');
  const { dropped = [], blocked = [] } = accountOf(state) ?? {};
  return {
    missing: { dropped, blocked },
    finished: finishedIssues(spec, state),
    commit,
    message,
    summary: clip(implementation?.summary ?? known(state.plan, 'plan').goal, SUMMARY_CHARS),
    unresolved: firstOf(unresolvedIn(state, 'own'), PASSED_UP).map((line) => clip(line, 300)),
    // The lead's own proof finds the other kinds again.
    doubts: openDoubts(state, state.current)
      .filter(({ kind }) => kind === 'tester')
      .slice(0, PASSED_UP),
  };
}

/** What a person has said or edited since the commit began. It returns on a run that is not paused. */
async function lateChanges(run: Run, { rounds, leads }: Situation): Promise<Obstacle | undefined> {
  let edited;
  while (run.edits.expected) {
    await run.pace.unpaused();
    run.edits.expected = false;
    edited = await editsSince(run, rounds.current.candidate);
    if (edited && leads) warnOfEdits(run.journal, edited.candidate.commit);
  }
  if (run.steering.hasUnread) return { kind: 'message' };
  return leads ? undefined : edited;
}

async function confirmClosing(
  run: Run,
  { rounds, leads }: Situation,
): Promise<Obstacle | undefined> {
  await run.gates.ask('close', `This sub-issue is finished on ${run.spec().branch}. Let it count?`);
  if (run.steering.hasUnread) return { kind: 'message' };
  return leads ? undefined : editsSince(run, rounds.current.candidate);
}

/** Asks for the offer back if a person steps in. A lead that has begun to integrate it goes on. */
async function withdrawIfSteered(lead: LeadLink, edits: Edits): Promise<void> {
  await condition(() => edits.expected || !lead.offering);
  if (lead.offering) lead.report({ kind: 'withdraws' });
}

async function offerTo(lead: LeadLink, run: Run, now: Situation): Promise<Obstacle | undefined> {
  const { journal, edits, steering } = run;
  for (;;) {
    const late = edits.expected && (await lateChanges(run, now));
    if (late) return late;

    journal.stage = 'integrate';
    lead.offering = true;
    journal.changed();
    // It rejects only when the run is cancelled, as the wait for the reply then does.
    withdrawIfSteered(lead, edits).catch(() => {});
    const offer = { kind: 'ready', offer: offerOf(run.spec(), run.snapshot()) } as const;
    const reply = await lead.ask(offer, ['integrated', 'sentBack', 'returned']);
    lead.offering = false;
    // While it was in the queue, the lead took no notice of how it stood.
    lead.standing = 'running';
    if (reply.kind === 'integrated') return undefined;

    if (reply.kind === 'sentBack') {
      // Moving to the new base would replace a person's edits, so those are judged first.
      if (!edits.expected) return reply;
      journal.stage = 'commit';
      return (await lateChanges(run, now)) ?? reply;
    }
    journal.stage = 'commit';
    for (const text of reply.messages) {
      if (!steering.state.messages.includes(text)) steering.send(text, 'A person');
    }
  }
}

export async function handIn(run: Run, now: Situation): Promise<Outcome> {
  const { lead } = run;
  const obstacle =
    (run.edits.expected ? await lateChanges(run, now) : undefined) ??
    (lead &&
      ((run.spec().team.confirmClose ? await confirmClosing(run, now) : undefined) ??
        (await offerTo(lead, run, now))));
  if (obstacle) return { obstacle };
  const result = known(now.rounds.current.committed, 'commit');
  return keptAtOnce(run, { checkout: { ...now.checkout, result } });
}
