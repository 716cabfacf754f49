// From a task to an approved plan.
import { known } from '../../domain/errors.js';
import { forgeName } from '../../domain/forge/forge.js';
import { conditionsLeftBehind } from '../../domain/forge/tickets.js';
import { ownAuthority } from '../../domain/forge/authority.js';
import { settledAnswers } from '../../domain/gates/answers.js';
import { type Answer, type Choice, planGateId } from '../../domain/gates/gate.js';
import { approverOf, type PlanningState } from '../../domain/run/progress/planning.js';
import type { Situation } from '../../domain/run/steps.js';
import { oneLine, plural } from '../../domain/text.js';
import { isCurrent } from '../format-1.js';
import { EndedByPerson } from '../runtime/person/gates.js';
import { keptAtOnce, type Outcome, type Uses } from './step.js';

type Agents = Uses<'journal' | 'activities' | 'turns'>;
type Approval = Agents & Uses<'spec' | 'gates' | 'status' | 'steering' | 'childRuns' | 'keep'>;
type Approver = ReturnType<typeof approverOf>;
type Decision = Answer<Choice<'plan'>>;

export async function explore(
  { journal, activities, turns }: Agents,
  { planning }: Situation,
): Promise<Outcome> {
  journal.stage = 'explore';
  const { handoff: exploration } = await turns.take('explorer', activities('Explore').explore);
  journal.record({ type: 'exploration', exploration });
  journal.note('handoff', `Explored: ${oneLine(exploration.summary, 300)}`);
  return { planning: { ...planning, exploration } };
}

export async function plan(run: Approval, now: Situation): Promise<Outcome> {
  const { journal, activities, turns } = run;
  journal.stage = 'plan';
  const revision = now.planning.planRevision + 1;
  const { handoff } = await turns.take('planner', activities(`Plan, revision ${revision}`).plan);
  const { description, subIssues, steps } = handoff;
  const size =
    subIssues.length > 0 ? plural(subIssues.length, 'sub-issue') : plural(steps.length, 'step');
  journal.record({ type: 'plan', revision, plan: handoff });
  journal.note('handoff', `Planned: ${description} (${size})`);
  const planning = { ...now.planning, plan: handoff, planRevision: revision, planFeedback: null };
  if (isCurrent()) return { planning };

  // The first release asked for approval with no `await` in between.
  run.keep({ planning });
  const approver = approverOf(run.spec(), planning, now.conditions);
  return applyDecision(run, { ...now, planning }, approver, await decide(run, planning, approver));
}

async function decide(
  { journal, activities, turns, gates, status }: Approval,
  { plan: proposed, planRevision, leadRefusals }: PlanningState,
  by: Approver,
): Promise<Decision> {
  const { description, questions } = known(proposed, 'plan');
  if (by === 'human') {
    const refused =
      leadRefusals > 0 ? ` (The lead has refused ${plural(leadRefusals, 'plan')}.)` : '';
    const authority = ownAuthority(status()).join(', ');
    const forge = forgeName(status().github?.type);
    const allowed = authority && `\nAllowed on ${forge}: ${authority}.`;
    const gate = { id: planGateId(planRevision), questions };
    return gates.ask('plan', `Approve this plan? ${description}${refused}${allowed}`, gate);
  }
  if (by === 'lead') {
    const { handoff } = await turns.take('lead', activities('Judge the plan').judgePlan);
    if (!handoff.approve) {
      journal.note('decision', `The lead refused the plan: ${handoff.feedback}`);
      return { choice: 'revise', note: handoff.feedback, answers: {}, by };
    }
  }
  const approver = by === 'lead' ? 'the lead' : by === 'none' ? '--plan-approval none' : by;
  const defaults = questions.length > 0 ? ', with its default answers' : '';
  journal.note('decision', `The plan was approved by ${approver}${defaults}.`);
  return { choice: 'approve', note: null, answers: {}, by };
}

export async function approve(run: Approval, now: Situation): Promise<Outcome> {
  run.journal.stage = 'plan';
  const approver = approverOf(run.spec(), now.planning, now.conditions);
  return applyDecision(run, now, approver, await decide(run, now.planning, approver));
}

function applyDecision(
  run: Approval,
  { planning, rounds }: Situation,
  approver: Approver,
  { choice, note, answers, by }: Decision,
): Outcome {
  if (choice === 'reject') throw new EndedByPerson('rejected');
  if (choice === 'revise') {
    const planFeedback = `The ${approver === 'lead' ? 'lead' : 'person'} read that plan, and says:\n${note}`;
    const leadRefusals = planning.leadRefusals + Number(approver === 'lead');
    return { planning: { ...planning, planFeedback, leadRefusals } };
  }

  const approved = known(planning.plan, 'plan');
  // A plan that does the work of an issue's sub-issue in another way takes over its stop conditions.
  const done = run.childRuns.members.filter(({ state }) => state === 'integrated');
  const keys = [...approved.subIssues, ...done].map(({ key }) => key);
  run.steering.addConditions([
    ...approved.stopConditions,
    ...conditionsLeftBehind(run.spec().github, keys),
  ]);
  const settled = settledAnswers(
    approved,
    answers,
    run.steering.state.answered,
    approver !== 'human',
  );
  return keptAtOnce(run, {
    planning: { ...planning, approval: { by, answers: settled } },
    rounds: { ...rounds, round: rounds.round || 1 },
  });
}
