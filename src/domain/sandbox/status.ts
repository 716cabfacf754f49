// What is confined in a run, and why the rest is not.
import { isDeferred } from '../run/checkout.js';
import { hasJudge, recipeOf } from '../run/recipe.js';
import type { AgentSpec, Role } from '../run/turns/role.js';
import type { RunSpec } from '../run/spec.js';
import type { RunState } from '../run/state.js';
import {
  COMMAND_KINDS,
  type CommandKind,
  type SandboxSettings,
  type SandboxStatus,
} from './sandbox.js';

export interface Circumstances {
  mode: SandboxSettings['mode'];
  /** Why the machine has no sandbox, if so. */
  fault?: string;
  /** Why each of these works only outside it. An agent's key is `agentKey`. */
  outside: Partial<Record<string, string>>;
}

const IS_OFF = 'sandbox.mode is off';
const IS_UNDECIDED = 'confined unless the base passes only outside the sandbox';

export const agentKey = ({ name }: AgentSpec) => `agent ${name}`;

/** Whether Quintet's sandbox is the one for this agent. */
export function takesSandbox(agent: AgentSpec): boolean {
  return agent.type === 'acp'
    ? agent.sandbox !== false
    : agent.type === 'command' && !!agent.sandbox;
}

/** Undefined when it is confined. */
export function whyUnconfined(
  subject: CommandKind | AgentSpec,
  { mode, fault, outside }: Circumstances,
): string | undefined {
  const usual = mode === 'off' ? IS_OFF : fault;
  if (typeof subject === 'string') return usual ?? outside[subject];
  // These two have sandboxes of their own, and Codex runs no command without its one.
  if (subject.type === 'codex') return undefined;
  if (subject.type === 'claude') return fault;
  if (subject.type === 'worker') return "it runs in the worker's process";
  if (takesSandbox(subject)) return usual ?? outside[agentKey(subject)];
  const key = `agents.${subject.name}.sandbox`;
  return subject.type === 'acp' ? `${key} is false` : `a command agent opts in with ${key}: true`;
}

/** The roles that a run may use. */
export function rolesIn(spec: RunSpec): Role[] {
  if (spec.attempt) return ['implementer'];
  if (spec.panel) return ['lead', 'panelist'];
  if (spec.recipe?.bare) return ['implementer'];
  if (spec.verify) return hasJudge(spec, 'review') ? ['reviewer'] : [];
  return [
    ...(['explorer', 'planner', 'implementer', 'reviewer'] as const),
    ...(recipeOf(spec).tester ? (['tester'] as const) : []),
    ...(spec.split || spec.parent ? (['lead'] as const) : []),
  ];
}

export function sandboxStatus(
  agents: [what: string, agent: AgentSpec][],
  hasServices: boolean,
  circumstances: Circumstances,
): SandboxStatus {
  const status: SandboxStatus = { confined: [], unconfined: [] };
  for (const [what, subject] of [
    ...COMMAND_KINDS.map((kind) => [kind, kind] as const),
    ...agents,
  ]) {
    const why = whyUnconfined(subject, circumstances);
    if (why === undefined) status.confined.push(what);
    else status.unconfined.push({ what, why });
  }
  if (hasServices) {
    status.unconfined.push({ what: 'services', why: 'they run only your own commit' });
  }
  return status;
}

type Findings = Pick<RunState, 'sandbox' | 'project' | 'baseline' | 'round' | 'current' | 'setup'>;

/** The host's report, less what the checks at the base may yet take back. */
export function knownSandboxStatus(spec: RunSpec, state: Findings): SandboxStatus | null {
  const { sandbox, project, baseline, round, current, setup } = state;
  if (!sandbox) return null;
  const { status } = sandbox;
  const mayLeave = spec.sandbox?.mode === 'auto' && spec.base.commit === spec.sandbox.ownCommit;
  // Verification takes the baseline itself if that is missing.
  const isMeasured = !project?.checks.length || baseline || round > 1 || current.verification;
  const isSetUp = !project?.setup.length || !isDeferred(setup);
  const isKind = (what: string) => COMMAND_KINDS.some((kind) => kind === what);
  const undecided = status.confined.filter(isKind);
  if (!mayLeave || spec.panel || (isMeasured && isSetUp) || undecided.length === 0) return status;
  return { ...status, confined: status.confined.filter((what) => !isKind(what)), undecided };
}

/** One line for what is confined, and one for each reason why something is not. */
export function sandboxLines({ confined, unconfined, undecided }: SandboxStatus): string[] {
  const byReason = new Map<string, string[]>();
  for (const { what, why } of unconfined) byReason.set(why, [...(byReason.get(why) ?? []), what]);
  return [
    ...(confined.length > 0 ? [`Confined: ${confined.join(', ')}`] : []),
    ...(undecided ? [`Not yet known: ${undecided.join(', ')} (${IS_UNDECIDED})`] : []),
    ...[...byReason].map(([why, those]) => `Not confined: ${those.join(', ')} (${why})`),
  ];
}
