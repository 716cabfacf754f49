// Builds a run's services from its saved state, and puts their parts together again for reading.
import type { Gate } from '../../domain/gates/gate.js';
import { pick } from '../../domain/pick.js';
import { initialState, type RunInput, type RunState } from '../../domain/run/state.js';
import { AT_THE_START, type Position, type RunStatus, statusOf } from '../../domain/run/status.js';
import type { StepState } from '../../domain/run/steps.js';
import { usageByRole } from '../../domain/run/turns/usage.js';
import { AttemptRuns } from '../attempts/attempt-runs.js';
import { relayTo } from '../attempts/relay.js';
import { hasPatch } from '../format-1.js';
import { announceGate } from '../reporting/notifications.js';
import { Reporter } from '../reporting/reporter.js';
import type { Children } from '../signals.js';
import { ChildRuns } from '../team/child-runs.js';
import { LeadLink } from '../team/lead-link.js';
import { activitiesOn } from './calls/activities.js';
import { BackgroundSetup } from './background-setup.js';
import { Baseline } from './baseline.js';
import { Budget } from './budget.js';
import type { Core } from './core.js';
import { Edits } from './person/edits.js';
import { Gates } from './person/gates.js';
import { Hosts } from './calls/hosts.js';
import { Journal } from './status/journal.js';
import type { Memo } from './status/memo.js';
import { Pace } from './person/pace.js';
import { performing } from './calls/perform.js';
import { SandboxReports } from './status/sandbox.js';
import { Steering } from './person/steering.js';
import { Turns } from './turns.js';
import { TemporalVisibility } from './status/visibility.js';

export type Runtime = ReturnType<typeof createRuntime>;

function stepStateOf(saved: RunState): StepState {
  return {
    checkout: {
      ...pick(saved, ['base', 'project', 'setup', 'result', 'change']),
      ...pick(saved, ['branch', 'branchAt', 'onBranch']),
    },
    planning: pick(saved, [
      'exploration',
      'plan',
      'planRevision',
      'planFeedback',
      'leadRefusals',
      'approval',
      'tester',
      'earlier',
      'askedRevision',
      'whyPlan',
      'implementer',
    ]),
    rounds: {
      ...pick(saved, ['round', 'roundCap', 'current', 'previous', 'exchanges']),
      ...pick(saved, ['excusedTests', 'requested', 'escalated']),
      ...pick(saved, ['raisedDoubts', 'wrongTests', 'testsJoined', 'replies']),
    },
  };
}

export function createRuntime(input: RunInput, memo: Memo) {
  const { continued } = input;
  const { parent } = input.spec;
  const saved = initialState(input);
  const steps = stepStateOf(saved);
  const { panel } = saved;
  let ending: Pick<Position, 'state' | 'error'> | undefined;

  const journal = new Journal(
    continued?.stage ?? 'prepare',
    saved.warnings,
    memo,
    () => steps.rounds.round,
    changed,
  );
  const pace = new Pace(continued?.paused ?? false, changed);
  const lead =
    parent && new LeadLink(parent.id, () => ({ key: parent.key, usage: usageByRole(snapshot()) }));
  if (lead) Object.assign(lead, continued?.lead);
  const attemptRuns = saved.attempts && new AttemptRuns(saved.attempts, journal);
  const children: Children = attemptRuns ?? {
    has: (id) => childRuns.has(id),
    forward: (signal, argument) => childRuns.forward(signal, argument),
    passOnDecision: (...decided) => childRuns.passOnDecision(...decided),
  };
  const hosts = new Hosts(input.lease ?? saved.lease, input.spec, journal, pace, children);
  const sandbox = new SandboxReports(saved, journal, !parent);
  const onHost = activitiesOn(hosts, input.spec, pace);
  // It adds an `await` to each activity, which the runs of earlier releases did not have.
  const activities = input.spec.sandbox ? sandbox.following(onHost) : onHost;
  const edits: Edits = new Edits(
    continued?.editsExpected ?? false,
    saved.editable,
    tellTurn,
    () => turns.state.turn,
  );
  const relay = lead && input.spec.attempt ? relayTo(lead, snapshot) : undefined;
  const gates: Gates = new Gates(saved.gatesOpened, gateOpened, relay, Boolean(input.spec.trial));
  const perform = performing(pace, gates, edits, journal, sandbox.state);
  const core: Core = {
    spec,
    snapshot,
    journal,
    pace,
    activities,
    perform,
    gates,
    edits,
    lead,
    children,
  };

  const steering = new Steering(saved, core);
  const baseline = new Baseline(saved, core);
  const budget = new Budget(saved, core);
  const turns = new Turns(saved, core, budget);
  const childRuns = new ChildRuns(saved.team, core, steering, memo);
  const reporter = new Reporter(saved.github, core, status);
  const first = continued ? status() : statusOf(spec(), snapshot(), AT_THE_START);
  const visibility = new TemporalVisibility(first);
  memo.status = status;
  memo.spending = () => turns.spending;

  function spec() {
    const { base, branch = input.spec.branch } = steps.checkout;
    const { implementer = input.spec.roles.implementer } = steps.planning;
    return { ...input.spec, base, branch, roles: { ...input.spec.roles, implementer } };
  }

  function snapshot(): RunState {
    return {
      ...steps.checkout,
      ...steps.planning,
      ...steps.rounds,
      ...steering.state,
      ...baseline.state,
      ...budget.state,
      ...turns.state,
      ...sandbox.state,
      panel,
      eval: saved.eval,
      needed: gates.needed,
      lease: hosts.lease,
      team: childRuns.team,
      attempts: attemptRuns?.state,
      github: reporter.state,
      editable: edits.editable,
      gatesOpened: gates.opened,
      warnings: journal.warnings,
    };
  }

  function status(): RunStatus {
    const open = gates.unanswered;
    const team = (attemptRuns ?? childRuns).standing(open);
    const still = team !== 'moving' && (!pace.busy || (open.length > 0 && !childRuns.team));
    const needsPerson = open.length > 0 || team === 'waiting';
    // A reader works on beside another step's gate, and a lead may be integrating what was offered.
    const inUse = edits.reader === 'working' || lead?.offering;
    const held = still && !(inUse && edits.expected);
    return statusOf(spec(), snapshot(), {
      state: held && pace.paused ? 'paused' : still && needsPerson ? 'waiting' : 'running',
      ...(pace.paused && !held && !ending && hasPatch('pausing') && { pausing: true }),
      stage: journal.stage,
      gates: open,
      waitingUntil: pace.waitingUntil,
      error: null,
      ...ending,
    });
  }

  function changed(): void {
    const now = status();
    memo.replayStatus(now);
    visibility.show(now, steps.planning.plan);
    reporter.nudge();
    if (!pace.closing) lead?.showState(now.state);
  }

  function gateOpened(gate: Gate): void {
    edits.allow();
    changed();
    reporter.gateOpened(gate);
    void announceGate(core, gate, status);
  }

  function tellTurn(editable: { turn: number; since: number }): void {
    const call = () => activities('Allow edits').allowEdits({ spec: spec(), ...editable });
    // On a full disk it fails, and the turn's next attempt takes it from the state.
    pace.track('background', call).catch(() => {});
  }

  return {
    ...core,
    status,
    steering,
    baseline,
    backgroundSetup: new BackgroundSetup(core),
    budget,
    turns,
    childRuns,
    attemptRuns,
    reporter,
    /** The handlers for what a lead and its sub-issues send each other. */
    teamSignals: {
      ...(lead ? lead.signals : {}),
      ...hosts.signals,
      ...(attemptRuns ?? childRuns).signals,
    },
    /** What the steps have made so far. */
    progress: (): StepState => ({ ...steps }),
    /** The only way in which that changes. */
    keep: (change: Partial<StepState>) => void Object.assign(steps, change),
    end(how: Pick<Position, 'state' | 'error'>): void {
      ending = how;
      changed();
    },
  };
}
