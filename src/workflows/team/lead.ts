// What a lead does in the place of implementing. It writes no code.
import { CancellationScope, CancelledFailure } from '@temporalio/workflow';
import type { SubIssue } from '../../domain/handoffs/handoffs.js';
import { feedbackOf, startNextRound } from '../../domain/run/rounds.js';
import { known } from '../../domain/run/state.js';
import { type Member, newMember, startConditionsOf, type Team } from '../../domain/team/team.js';
import { clip, oneLine, paragraphs } from '../../domain/text.js';
import { describeCheck } from '../../domain/verdicts/verification.js';
import { giveUpOnDropped, owesDelivery } from '../runtime/delivery.js';
import type { LiveRun } from '../runtime/live-run.js';
import { fileSubIssues } from '../reporting/publish.js';
import type { Setback } from '../stages/recover.js';
import { deliver, type Queue } from './sub-issue.js';

const FOLLOW_UP_CHARS = 16_000;

function createQueue(): Queue {
  let last = Promise.resolve();
  return (work) => {
    const done = last.then(work);
    last = done.catch(() => {});
    return done;
  };
}

/** Finds a sub-issue's member. One that has not started follows the latest plan. */
function enrol({ spec, state }: LiveRun, { members }: Team, subIssue: SubIssue): Member {
  const earlier = members.find(({ key }) => key === subIssue.key);
  if (earlier?.started) {
    if (earlier.state !== 'integrated' && earlier.state !== 'dropped') earlier.state = 'pending';
    return earlier;
  }
  const member = newMember(spec, subIssue, earlier?.index ?? members.length);
  members[member.index] = member;
  // A person's decision holds only for the very words that they cleared.
  const conditions = startConditionsOf(subIssue).map(
    (fresh) =>
      state.conditions.find(({ id, text }) => id === fresh.id && text === fresh.text) ?? fresh,
  );
  state.conditions = [
    ...state.conditions.filter(({ holds }) => holds !== member.key),
    ...conditions,
  ];
  return member;
}

export function warnOfEdits(run: LiveRun, commit: string): void {
  run.warn(`A lead takes no edits of its own. Those in its checkout are kept in commit ${commit}.`);
}

export async function delegate(run: LiveRun): Promise<Setback | undefined> {
  const { state, spec, crew } = run;
  const { subIssues } = known(state.plan, 'plan');
  const team = (state.team ??= { head: spec.base, members: [], disbanded: false });
  run.stage = 'delegate';
  await fileSubIssues(run);

  const work = subIssues.flatMap((subIssue) => {
    const member = enrol(run, team, subIssue);
    return member.state === 'pending' ? { subIssue, member } : [];
  });
  // A message counts as given once a child that had it is integrated.
  if (work.length > 0 && !owesDelivery(run)) state.messagesGiven = state.messages.length;
  crew.publish(team.members);
  const queue = createQueue();
  await Promise.all(work.map(({ subIssue, member }) => deliver(run, subIssue, member, queue)));
  if (CancellationScope.current().consideredCancelled) throw new CancelledFailure('Cancelled');
  giveUpOnDropped(run);
  if (state.planFeedback !== null) return { kind: 'replan' };

  if (team.head.tree === spec.base.tree) {
    return { kind: 'stuck', reason: 'No sub-issue was integrated, so there is nothing to review.' };
  }
  if (state.current.candidate?.commit === team.head.commit) return undefined;
  const expected = (state.previous?.candidate ?? spec.base).tree;
  const edits = await run.perform(() =>
    run.activities('Gather the integrated work').gather({ spec, head: team.head, expected }),
  );
  if (edits) warnOfEdits(run, edits);
  state.current = { candidate: team.head };
  return undefined;
}

/** What the combined review or the final checks found takes another sub-issue, and so a person's consent. */
export async function followUp(run: LiveRun, setback: Setback): Promise<void> {
  const { state } = run;
  if (setback.kind === 'replan') {
    state.approval = null;
    return startNextRound(state, {});
  }
  const { findings, checks } = feedbackOf(state.current);
  const found = [
    ...findings.map(
      ({ id, path, problem, fix, why }) => `${id} in ${path}: ${problem}\nFix: ${fix}\nWhy: ${why}`,
    ),
    ...checks.map((check) =>
      [describeCheck(check), ...check.failures.map(({ id }) => id)].join('\n'),
    ),
    ...(setback.kind === 'message' ? state.messages.slice(state.messagesGiven) : []),
  ];
  const stuck = setback.kind === 'stuck';
  const reason = stuck
    ? setback.reason
    : `The integrated work needs more. Continuing starts a sub-issue for this:\n${found.map((each) => `- ${oneLine(each, 400)}`).join('\n')}`;
  // A person who has sent the work back has consented already.
  const { choice, note } =
    setback.kind === 'message' && setback.atGate
      ? { choice: 'continue', note: null }
      : await run.gates.ask('stuck', reason, stuck ? { choices: ['replan', 'abort'] } : {});
  if (choice === 'replan' || !owesDelivery(run)) state.messagesGiven = state.messages.length;

  const plan = known(state.plan, 'plan');
  if (choice === 'replan') {
    state.approval = null;
    state.planFeedback = `The run got stuck. ${reason}${note ? `\nThe person says: ${note}` : ''}`;
  } else {
    plan.subIssues.push({
      key: `follow-up-${state.round}`,
      title: `Finish: ${plan.description}`,
      body: clip(
        paragraphs('The work is integrated. Mend what is left:', note, ...found),
        FOLLOW_UP_CHARS,
      ),
      acceptance: [],
      owns: [],
      after: [],
      stopConditions: [],
      startConditions: [],
    });
  }
  startNextRound(state, {});
}
