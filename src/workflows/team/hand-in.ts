// The last step. A sub-issue's work counts only once its lead has integrated it.
import { condition } from '@temporalio/workflow';
import { finishedIssues } from '../../domain/forge/finished-issues.js';
import { known } from '../../domain/run/state.js';
import { accountOf, unresolvedIn } from '../../domain/run/result.js';
import { leads, type Offer } from '../../domain/team/team.js';
import { clip, firstOf } from '../../domain/text.js';
import { hasUnread } from '../../domain/run/steering.js';
import { sendMessage } from '../runtime/delivery.js';
import type { LeadLink } from './lead-link.js';
import { warnOfEdits } from './lead.js';
import type { LiveRun } from '../runtime/live-run.js';
import { editsAtGate, type Setback } from '../stages/recover.js';

const SUMMARY_CHARS = 1000;
const PASSED_UP = 5;

function offerOf({ spec, state }: LiveRun): Offer {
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
  };
}

async function lookForEdits(run: LiveRun): Promise<Setback | undefined> {
  const { spec, state } = run;
  if (!leads(state)) return editsAtGate(run);
  const now = await run.perform(() => run.activities('Look for edits').checkpoint({ spec }));
  if (now.tree !== state.current.candidate?.tree) warnOfEdits(run, now.commit);
  return undefined;
}

/** What a person has said or edited since the commit began. It returns on a run that is not paused. */
async function lateChanges(run: LiveRun): Promise<Setback | undefined> {
  let edited: Setback | undefined;
  while (run.edits.expected) {
    await run.unpaused();
    run.edits.expected = false;
    edited = await lookForEdits(run);
  }
  return hasUnread(run.state) ? { kind: 'message' } : edited;
}

async function confirmClosing(run: LiveRun): Promise<Setback | undefined> {
  const { spec, state } = run;
  await run.gates.ask('close', `This sub-issue is finished on ${spec.branch}. Let it count?`);
  return hasUnread(state) ? { kind: 'message' } : editsAtGate(run);
}

/** Asks for the offer back if a person steps in. A lead that has begun to integrate it goes on. */
async function withdrawIfSteered(lead: LeadLink, { edits }: LiveRun): Promise<void> {
  await condition(() => edits.expected || !lead.offering);
  if (lead.offering) lead.report({ kind: 'withdraws' });
}

async function offerTo(lead: LeadLink, run: LiveRun): Promise<Setback | undefined> {
  const { state, edits } = run;
  for (;;) {
    const late = edits.expected && (await lateChanges(run));
    if (late) return late;

    run.stage = 'integrate';
    lead.offering = true;
    run.publish();
    // It rejects only when the run is cancelled, as the wait for the reply then does.
    withdrawIfSteered(lead, run).catch(() => {});
    const offer = { kind: 'ready', offer: offerOf(run) } as const;
    const reply = await lead.ask(offer, ['integrated', 'sentBack', 'returned']);
    lead.offering = false;
    // While it was in the queue, the lead took no notice of how it stood.
    run.reportedAs = 'running';
    if (reply.kind === 'integrated') return undefined;

    if (reply.kind === 'sentBack') {
      // Moving to the new base would replace a person's edits, so those are judged first.
      if (!edits.expected) return reply;
      run.stage = 'commit';
      return (await lateChanges(run)) ?? reply;
    }
    run.stage = 'commit';
    for (const text of reply.messages) {
      if (!state.messages.includes(text)) sendMessage(run, text, 'A person');
    }
  }
}

export async function handIn(run: LiveRun): Promise<Setback | undefined> {
  const { lead, spec, state } = run;
  const setback =
    (run.edits.expected ? await lateChanges(run) : undefined) ??
    (lead &&
      ((spec.team.confirmClose ? await confirmClosing(run) : undefined) ??
        (await offerTo(lead, run))));
  if (!setback) state.result = known(state.current.committed, 'commit');
  return setback ?? undefined;
}
