// What a lead does in the place of implementing. It writes no code.
import { CancellationScope, CancelledFailure } from '@temporalio/workflow';
import { known } from '../../domain/errors.js';
import type { SubIssue } from '../../domain/handoffs/handoffs.js';
import { openDoubts } from '../../domain/run/progress/doubts.js';
import { replanned } from '../../domain/run/progress/planning.js';
import { feedbackOf, nextRound } from '../../domain/run/progress/rounds.js';
import type { Setback, Situation } from '../../domain/run/steps.js';
import { unreadMessages } from '../../domain/run/progress/steering.js';
import { type Member, newMember, startConditionsOf, type Team } from '../../domain/team/team.js';
import { clip, oneLine, paragraphs } from '../../domain/text.js';
import { describeDoubt } from '../../domain/verdicts/proof.js';
import { describeCheck } from '../../domain/verdicts/verification.js';
import { fileSubIssues } from '../reporting/publish.js';
import type { Journal } from '../runtime/status/journal.js';
import type { Outcome, Uses } from '../stages/step.js';
import { deliver, type LeadServices, type Queue } from './sub-issue.js';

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
function enrol(
  { spec, steering }: Uses<'spec' | 'steering'>,
  { members }: Team,
  subIssue: SubIssue,
): Member {
  const earlier = members.find(({ key }) => key === subIssue.key);
  if (earlier?.started) {
    if (earlier.state !== 'integrated' && earlier.state !== 'dropped') earlier.state = 'pending';
    return earlier;
  }
  const member = newMember(spec(), subIssue, earlier?.index ?? members.length);
  members[member.index] = member;
  steering.setStartConditions(member.key, startConditionsOf(subIssue));
  return member;
}

export function warnOfEdits(journal: Journal, commit: string): void {
  journal.warn(
    `A lead takes no edits of its own. Those in its checkout are kept in commit ${commit}.`,
  );
}

export async function delegate(
  run: LeadServices & Uses<'reporter'>,
  { planning, rounds }: Situation,
): Promise<Outcome> {
  const { childRuns, steering } = run;
  const spec = run.spec();
  const { subIssues } = known(planning.plan, 'plan');
  const team = (childRuns.team ??= { head: spec.base, members: [], disbanded: false });
  await fileSubIssues(run, subIssues);

  const work = subIssues.flatMap((subIssue) => {
    const member = enrol(run, team, subIssue);
    return member.state === 'pending' ? { subIssue, member } : [];
  });
  // A message counts as given once a child that had it is integrated.
  if (work.length > 0 && !steering.owesDelivery) steering.markGiven();
  childRuns.publish(team.members);
  const queue = createQueue();
  const objections = await Promise.all(
    work.map(({ subIssue, member }) => deliver(run, subIssue, member, queue)),
  );
  if (CancellationScope.current().consideredCancelled) throw new CancelledFailure('Cancelled');
  const dropped = team.members.filter(({ state }) => state === 'dropped');
  steering.giveUpOn(Math.max(0, ...dropped.map(({ started }) => started?.told ?? 0)));
  const planFeedback = paragraphs(planning.planFeedback, ...objections.map((each) => each ?? null));
  if (planFeedback) {
    return { planning: { ...planning, planFeedback }, obstacle: { kind: 'replan' } };
  }

  if (team.head.tree === spec.base.tree) {
    return {
      obstacle: {
        kind: 'stuck',
        reason: 'No sub-issue was integrated, so there is nothing to review.',
      },
    };
  }
  if (rounds.current.candidate?.commit === team.head.commit) return {};
  const input = { spec, head: team.head, expected: (rounds.previous?.candidate ?? spec.base).tree };
  const edits = await run.perform(() => run.activities('Gather the integrated work').gather(input));
  if (edits) warnOfEdits(run.journal, edits);
  return { rounds: { ...rounds, current: { candidate: team.head } } };
}

/** What the combined review or the final checks found takes another sub-issue, and so a person's consent. */
export async function followUp(
  { gates, steering }: Uses<'gates' | 'steering'>,
  { planning, rounds }: Situation,
  { setback }: { setback: Setback },
): Promise<Outcome> {
  const next = nextRound(rounds);
  if (setback.kind === 'replan') return { planning: { ...planning, approval: null }, rounds: next };

  const { findings, checks } = feedbackOf(rounds.current);
  const found = [
    ...findings.map(
      ({ id, path, problem, fix, why }) => `${id} in ${path}: ${problem}\nFix: ${fix}\nWhy: ${why}`,
    ),
    ...checks.map((check) =>
      [describeCheck(check), ...check.failures.map(({ id }) => id)].join('\n'),
    ),
    ...openDoubts(rounds, rounds.current)
      .filter(({ kind }) => kind !== 'secret')
      .map(describeDoubt),
    ...(setback.kind === 'message' || setback.kind === 'doubted'
      ? unreadMessages(steering.state)
      : []),
  ];
  const stuck = setback.kind === 'stuck';
  const reason = stuck
    ? setback.reason
    : `The integrated work needs more. Continuing starts a sub-issue for this:\n${found.map((each) => `- ${oneLine(each, 400)}`).join('\n')}`;
  // A person who has sent the work back has consented already.
  const { choice, note } =
    'atGate' in setback
      ? { choice: 'continue', note: null }
      : await gates.ask('stuck', reason, stuck ? { choices: ['replan', 'abort'] } : {});
  if (choice === 'replan' || !steering.owesDelivery) steering.markGiven();
  if (choice === 'replan') return { planning: replanned(planning, reason, note), rounds: next };

  const plan = known(planning.plan, 'plan');
  const subIssue: SubIssue = {
    key: `follow-up-${rounds.round}`,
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
  };
  const subIssues = [...plan.subIssues, subIssue];
  return { planning: { ...planning, plan: { ...plan, subIssues } }, rounds: next };
}
