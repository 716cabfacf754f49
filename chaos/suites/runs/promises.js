// What must hold of any run, judged from its history, its branch and the logs of its processes.

const PERSONS_SIGNALS = [
  'approvePlan',
  'revisePlan',
  'rejectPlan',
  'answerGate',
  'clearStopCondition',
];

const steps = ({ history }, activity) => history.filter((step) => step.activity === activity);
const handOffs = (workflow, activity) =>
  steps(workflow, activity).filter((step) => step.result?.handoff);
const lastBefore = (list, { position }) => list.findLast((step) => step.completed < position);
const passes = (verification) => verification?.checks.every(({ outcome }) => outcome === 'passed');

function* noStageSkipped({ workflows }) {
  for (const workflow of workflows) {
    const { id, history } = workflow;
    for (const step of steps(workflow, 'implement')) {
      const planned = lastBefore(handOffs(workflow, 'plan'), step)?.completed ?? Infinity;
      const approves = ({ note, text, position }) =>
        note === 'decision' &&
        /approve/.test(text) &&
        position > planned &&
        position < step.position;
      if (!history.some(approves)) yield `${id} was implemented with no approved plan.`;
    }
    for (const step of steps(workflow, 'commit')) {
      if (lastBefore(handOffs(workflow, 'review'), step)?.result.handoff.verdict !== 'approved') {
        yield `${id} was committed with no approving review.`;
      }
      if (!passes(lastBefore(steps(workflow, 'verify'), step)?.result)) {
        yield `${id} was committed with no passing verification.`;
      }
    }
    if (
      workflow.commit &&
      !steps(workflow, 'commit').some(({ result }) => result?.committed?.commit === workflow.commit)
    ) {
      yield `${id} has a commit that its workflow did not make.`;
    }
  }
}

function* verdictsBelongToATree({ workflows, calls }) {
  for (const workflow of workflows.filter(({ commit }) => commit)) {
    const {
      id,
      commit,
      commits: [tip],
      files,
    } = workflow;
    const review = handOffs(workflow, 'review').at(-1)?.result;
    const sawIt = ({ runId, round, tree }) =>
      runId === id && round === review?.round && tree === tip?.tree;
    if (tip?.commit !== commit) yield `The branch of ${id} is not at its commit.`;
    if (!calls.some(sawIt)) yield `The reviewer of ${id} did not see the tree on its branch.`;
    if (steps(workflow, 'verify').at(-1)?.result?.tree !== tip?.tree) {
      yield `The verification of ${id} names another tree than that on its branch.`;
    }
    if (files.some((file) => file.startsWith('scribble-'))) {
      yield `${id} committed what a reader wrote.`;
    }
  }
}

function* evidenceFromProcesses({ scenario, workflows, checks, baseTree }) {
  const ran = (tree, passed) =>
    checks.some((check) => check.tree === tree && check.passed === passed);
  if (scenario.kind !== 'panel' && workflows[0].commit && !ran(baseTree, true)) {
    yield `${workflows[0].id} took no baseline.`;
  }
  for (const workflow of workflows) {
    for (const { result } of steps(workflow, 'verify').filter((step) => step.result)) {
      if (!ran(result.tree, passes(result))) {
        yield `No process gave the verdict of ${workflow.id} on ${result.tree}.`;
      }
    }
    for (const { commit, tree } of workflow.commits) {
      if (!ran(tree, true)) {
        yield `No check passed on ${commit}, which is on the branch of ${workflow.id}.`;
      }
    }
  }
}

function* onlyAPersonOpensAGate({ workflows, decisions, calls, sent = [] }) {
  for (const { id, history, state } of workflows) {
    const own = decisions.filter(({ runId }) => runId === id);
    for (const { signal, request } of history) {
      if (
        PERSONS_SIGNALS.includes(signal) &&
        ![...own, ...sent].some(({ argument }) => argument.request === request)
      ) {
        yield `${id} got ${signal} from someone other than the person.`;
      }
    }
    for (const { gate, argument, name } of state === 'done' ? own : []) {
      const taken = history.filter(
        ({ note, request }) => note === 'decision' && request === argument.request,
      );
      const choice = argument.choice ?? name.replace('Plan', '');
      if (taken.length !== 1 || !taken[0].text.includes(`chose ${choice} at ${gate}`)) {
        yield `The answer to ${gate} of ${id} was not taken just once, at that gate.`;
      }
    }
  }
  const approved = decisions.find(({ name }) => name === 'approvePlan')?.at ?? Infinity;
  const early = calls.find(
    ({ role, at }) => ['implementer', 'panelist'].includes(role) && at < approved,
  );
  if (early) yield `${early.seat} began before the person approved.`;
}

function* nothingRepeatedOrLost(trial) {
  const { scenario, workflows, calls, decisions, checkpointed, fullDisk } = trial;
  const [root, ...children] = workflows;
  for (const workflow of workflows) {
    const { id, state, stage, error, commit, commits } = workflow;
    if (state !== 'done') yield `${id} is lost: ${state} at ${stage}. ${error ?? ''}`;
    const leads = workflow === root && scenario.kind !== 'single';
    if (commit && commits.length !== (leads ? children.length : 1)) {
      yield `${id} has ${commits.length} commits.`;
    }
    // A message that comes too late for a turn earns another.
    const told = workflow.history.filter(({ signal }) => signal === 'tell').length;
    const due = {
      explore: 1,
      plan: scenario.revises ? 2 : 1,
      implement: (scenario.firstRound === 'good' ? 1 : 2) + told,
    };
    for (const [activity, most] of Object.entries(due)) {
      if (handOffs(workflow, activity).length > most) {
        yield `${id} had to ${activity} once too often.`;
      }
    }
  }
  for (const { runId, kind, text } of fullDisk ? [] : decisions) {
    if (kind !== 'plan' && kind !== 'close') yield `${runId} did not go on by itself: ${text}`;
  }
  if (root.state !== 'done') return;

  const recorded = JSON.stringify(
    workflows.flatMap(({ history }) => history.map(({ result }) => result?.handoff)),
  );
  for (const [
    index,
    { call, seat, began, finished, conversation, wrote, scribbled },
  ] of calls.entries()) {
    const next = calls.slice(index + 1).find((each) => each.seat === seat);
    if (finished && !recorded.includes(call)) yield `A finished turn of ${seat} was thrown away.`;
    // Whoever answers `retry` for an agent that keeps failing is given a new conversation.
    const renewed = decisions.some(({ kind }) => kind === 'agent_unavailable');
    if (
      began &&
      next &&
      !recorded.includes(call) &&
      !renewed &&
      next.conversation !== (conversation ?? call)
    ) {
      yield `${seat} did not go on in its conversation.`;
    }
    if (wrote && !root.files.includes(wrote)) yield `${seat} wrote ${wrote}, which is lost.`;
    if (scribbled && !checkpointed.includes(scribbled)) {
      yield `${scribbled} of ${seat} was removed, and is in no checkpoint.`;
    }
  }
}

export const PROMISES = {
  'No stage is skipped': noStageSkipped,
  'Verdicts belong to a tree': verdictsBelongToATree,
  'Evidence comes from processes': evidenceFromProcesses,
  "Only a person opens a person's gate": onlyAPersonOpensAGate,
  'Finished work is never repeated or lost': nothingRepeatedOrLost,
};
