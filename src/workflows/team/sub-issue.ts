// One sub-issue, from its lead's side: from its prerequisites to its place on the branch.
import { CancellationScope, condition, rootCause } from '@temporalio/workflow';
import type { Integration } from '../../activities/judging/integrate.js';
import { childSpec } from '../../domain/team/child-spec.js';
import { prerequisitesOf } from '../../domain/team/graph.js';
import type { SubIssue } from '../../domain/handoffs/handoffs.js';
import { known } from '../../domain/errors.js';
import { initialState, type RunInput } from '../../domain/run/state.js';
import { type Member, type Offer, TURNS_PER_START } from '../../domain/team/team.js';
import { someOf } from '../../domain/text.js';
import { isCurrent } from '../format-1.js';
import { askAboutCommit } from '../stages/commit.js';
import type { Uses } from '../stages/step.js';
import { askAbout, type Asking } from '../stages/stop-conditions.js';
import { startChildRun } from './start-child.js';

export type LeadServices = Uses<
  'spec' | 'snapshot' | 'progress' | 'keep' | 'journal' | 'pace' | 'activities'
> &
  Uses<'perform' | 'gates' | 'steering' | 'baseline' | 'budget' | 'childRuns'>;

/** Takes its turn at merging. The queue holds one at a time, so that a break has one culprit. */
export type Queue = (work: () => Promise<void>) => Promise<void>;

async function inputFor(
  run: LeadServices,
  subIssue: SubIssue,
  { started }: Member,
): Promise<RunInput> {
  const state = run.snapshot();
  const lead = { spec: run.spec(), state, project: known(state.project, 'project') };
  const spec = childSpec(
    lead,
    subIssue,
    started ?? { base: known(state.team, 'team').head, at: new Date().toISOString() },
  );
  // An issue that has sub-issues of its own brings their graph.
  const plan = spec.github?.ticket?.plan;
  if (!started) return { spec, plan, messages: [...state.messages] };

  const { execution, attempts } = started;
  const saved = await run.perform(() =>
    run.activities(`Recall ${subIssue.key}`).recall({ spec, execution }),
  );
  const resumed = saved ?? { ...initialState({ spec, plan }), turn: attempts * TURNS_PER_START };
  resumed.messages.push(...state.messages.filter((text) => !resumed.messages.includes(text)));
  return { spec, resumed: { execution, state: resumed } };
}

/** Whether the offer is still to be tried. One that was made without a message goes back for it. */
function mayIntegrate(
  { steering, childRuns }: LeadServices,
  member: Member,
  offer: Offer,
): boolean {
  if (member.offer !== offer) return false;
  if ((member.started?.told ?? 0) < steering.state.messages.length && isCurrent()) {
    childRuns.returnOffer(member);
    return false;
  }
  childRuns.integrating = member.key;
  // A decision since the offer would have been passed on to it, and had it withdrawn.
  steering.markDecisionsRead();
  return true;
}

async function integrate(run: LeadServices, member: Member, offer: Offer): Promise<void> {
  const { journal, steering, childRuns } = run;
  const team = known(childRuns.team, 'team');
  const { commit, message } = offer;
  await run.baseline.taken;
  // An attempt that met a full disk or a lost host may have moved the branch, so it is seen through.
  let begun = false;
  const outcome = await run.perform((): Promise<Integration | null> => {
    begun ||= mayIntegrate(run, member, offer);
    if (!begun) return Promise.resolve(null);
    return run.activities(`Integrate ${member.key}`).integrate({
      spec: { ...run.spec(), base: team.head },
      project: known(run.snapshot().project, 'project'),
      retries: run.baseline.state.checkRetries,
      offer: { commit, message },
    });
  });
  if (!outcome) {
    childRuns.integrating = null;
    return journal.changed();
  }
  if (outcome.kind === 'impossible') {
    run.keep(await askAboutCommit(run, run.progress(), { failure: outcome }));
    return integrate(run, member, offer);
  }

  childRuns.integrating = null;
  if (outcome.kind === 'integrated') {
    team.head = outcome.head;
    member.commit = outcome.head.commit;
    steering.markGiven(Math.max(steering.state.messagesGiven, member.started?.told ?? 0));
    journal.note('handoff', `${member.key} is integrated: ${message.split('\n')[0]}`);
  } else {
    const why = [
      ...outcome.conflicts.map((file) => `conflicts in ${file}`),
      ...outcome.checks.map(({ name }) => `breaks ${name}`),
    ];
    journal.note(
      'handoff',
      `${member.key} ${someOf(why) || 'was edited by a hook'} when merged, and goes back to its implementer.`,
    );
  }
  childRuns.set(member, outcome.kind === 'integrated' ? 'integrated' : 'running');
  void childRuns.reply(member, outcome.kind === 'integrated' ? { kind: 'integrated' } : outcome);
}

/** Starts the child, and serves it until it has no more need of its lead. Returns how it ended. */
async function runChild(
  run: LeadServices,
  subIssue: SubIssue,
  member: Member,
  queue: Queue,
): Promise<string> {
  const { childRuns } = run;
  const input = await inputFor(run, subIssue, member);
  const { spec } = input;
  const told = run.steering.state.messages.length;
  childRuns.set(member, 'running');
  const child = await startChildRun(input, run.snapshot().lease, subIssue.title);
  const attempts = (member.started?.attempts ?? 0) + 1;
  member.started = {
    base: spec.base,
    at: spec.startedAt,
    execution: child.firstExecutionRunId,
    attempts,
    told,
  };

  let ending: string | undefined;
  void run.pace
    .track('background', () => child.result())
    .then(
      ({ state, needed }) => (ending = needed ? `needed a person: ${needed.text}` : `was ${state}`),
      (error: unknown) => (ending = `did not finish: ${rootCause(error) || 'it was cancelled'}`),
    )
    .finally(() => childRuns.delayed.delete(member.key));
  // The forge's outage must not hold up the lead's own review and commit.
  const onlyReports = () => member.state === 'integrated' && childRuns.delayed.has(member.key);
  async function letItGoOn(): Promise<void> {
    await run.budget.permitTurn();
    if (ending === undefined) await childRuns.takePlace(member);
    if (ending !== undefined) {
      return member.state === 'running' ? undefined : childRuns.leavePlace(member);
    }
    childRuns.asking.delete(member.key);
    void childRuns.reply(member, { kind: 'go' });
  }

  for (;;) {
    await condition(
      () =>
        ending !== undefined ||
        onlyReports() ||
        member.state === 'ready' ||
        childRuns.asking.has(member.key),
    );
    if (ending !== undefined) return ending;
    if (onlyReports()) return 'has yet to report';
    if (member.state === 'ready') {
      const offer = known(member.offer, 'offer');
      await Promise.race([
        queue(async () => (ending === undefined ? integrate(run, member, offer) : undefined)),
        // A child that has withdrawn needs its lead before the queue gets to it.
        condition(() => member.offer !== offer),
      ]);
      if (member.state === 'ready') await condition(() => ending !== undefined);
    } else {
      // The child may be cancelled while the budget or the places hold it up.
      await Promise.race([letItGoOn(), condition(() => ending !== undefined)]);
    }
  }
}

async function askAfterFailure(
  run: LeadServices,
  member: Member,
  ending: string,
): Promise<'retry' | 'drop'> {
  const graph = prerequisitesOf(run.childRuns.members);
  const dependents = [...graph].filter(([, before]) => before.has(member.key)).map(([key]) => key);
  const blocks =
    dependents.length > 0 ? `\nDropping it also blocks: ${someOf(dependents, 20)}.` : '';
  run.childRuns.asking.delete(member.key);
  run.childRuns.set(member, 'failed');
  const text = `The sub-issue ${member.key} (${member.title}) ${ending}${blocks}`;
  return (await run.gates.ask('sub_issue', text, { subIssue: member.key })).choice;
}

/** Returns what the person said, if they did not let it start. */
export async function deliver(
  run: LeadServices,
  subIssue: SubIssue,
  member: Member,
  queue: Queue,
): Promise<string | void> {
  const { childRuns, pace } = run;
  const before = childRuns.members.filter(({ key }) => subIssue.after.includes(key));
  const lost = () => before.some((each) => each.state === 'dropped' || each.state === 'blocked');
  await condition(() => lost() || before.every((each) => each.state === 'integrated'));
  if (lost()) return childRuns.set(member, 'blocked');

  const conditions = run.steering.state.conditions.filter(({ holds }) => holds === member.key);
  const situation = `The sub-issue ${member.key} (${member.title}) starts once you clear this. To say no, choose revise, which has the plan made again, or abort.`;
  const asking: Asking = {};
  await Promise.all(conditions.map((each) => askAbout(run.gates, each, situation, asking)));
  if (asking.sentBack) {
    const { condition: open, note } = asking.sentBack;
    childRuns.set(member, 'blocked');
    return `The person did not let ${member.key} start, at its condition "${open.text}", and says:\n${note}`;
  }

  for (;;) {
    await pace.unpaused();
    await childRuns.takePlace(member);
    if (pace.paused) {
      childRuns.leavePlace(member);
      continue;
    }
    const ending = await runChild(run, subIssue, member, queue);
    if (member.state === 'integrated' || CancellationScope.current().consideredCancelled) return;
    if ((await askAfterFailure(run, member, ending)) === 'drop') {
      return childRuns.set(member, 'dropped');
    }
  }
}
