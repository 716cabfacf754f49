// The last step. A sub-issue's work counts only once its lead has integrated it.
import { finishedIssues } from '../domain/finished-issues.js';
import { known } from '../domain/state.js';
import { accountOf, unresolvedIn } from '../domain/result.js';
import type { Offer } from '../domain/team.js';
import { clip } from '../domain/text.js';
import type { LeadLink } from './lead-link.js';
import type { LiveRun } from './live-run.js';
import { editsAtGate, type Setback } from './setbacks.js';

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
    unresolved: unresolvedIn(state, 'own')
      .slice(0, PASSED_UP)
      .map((line) => clip(line, 300)),
  };
}

async function confirmClosing(run: LiveRun): Promise<Setback | undefined> {
  const { spec, state } = run;
  const { choice, note } = await run.gates.ask(
    'close',
    `This sub-issue is finished on ${spec.branch}. Let it count?`,
  );
  if (choice === 'revise' && note) state.messages.push(note);
  return state.messages.length > state.messagesGiven ? { kind: 'message' } : editsAtGate(run);
}

async function offerTo(lead: LeadLink, run: LiveRun): Promise<Setback | undefined> {
  run.stage = 'integrate';
  run.publish();
  const reply = await lead.ask({ kind: 'ready', offer: offerOf(run) }, ['integrated', 'sentBack']);
  // While it was in the queue, the lead took no notice of how it stood.
  run.reportedAs = 'running';
  return reply.kind === 'integrated' ? undefined : reply;
}

export async function handIn(run: LiveRun): Promise<Setback | undefined> {
  const { lead, spec, state } = run;
  const setback =
    lead &&
    ((spec.team.confirmClose ? await confirmClosing(run) : undefined) ??
      (await offerTo(lead, run)));
  if (!setback) state.result = known(state.current.committed, 'commit');
  return setback ?? undefined;
}
