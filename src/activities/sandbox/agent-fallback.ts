// Whether an agent that failed to start can start only outside the sandbox. It is asked in an empty
// folder, and only until it has once started inside.
import type { Agent } from '../../agents/agent.js';
import type { Environment } from '../../domain/environment.js';
import type { AgentSpec } from '../../domain/run/turns/role.js';
import type { Denial } from '../../domain/sandbox/denial.js';
import { agentKey } from '../../domain/sandbox/status.js';
import type { Confine } from '../../processes/confine.js';
import { programName } from '../../sandbox/needs/agent-program.js';
import { readDecisions } from './decisions.js';
import { type FallbackDeps, lastWords, letOut, mayTryOutside, keepInSandbox } from './fallback.js';

interface FailedStart {
  spec: AgentSpec;
  agent: Agent;
  confine: Confine;
  /** What the sandbox adds to the environment. */
  variables: Environment;
}

/** Agents with one program share its state, so one could make the next fail to start. */
export const programKey = (spec: AgentSpec) =>
  ('command' in spec && programName(spec.command)) || agentKey(spec);

/** True when the turn is worth another try. */
export async function remedyStart(deps: FallbackDeps, failed: FailedStart): Promise<boolean> {
  const { spec, agent, confine, variables } = failed;
  const key = agentKey(spec);
  if (!agent.startFault || readDecisions(deps).settled.includes(programKey(spec))) return false;
  let denials: Denial[] = [];
  const noting: Confine = async (...args) => {
    const confined = await confine(...args);
    return { ...confined, denials: () => (denials = confined.denials()) };
  };
  const inside = () => agent.startFault?.({ ...deps.env, ...variables }, noting);

  const first = await inside();
  if (first === undefined) return false;
  if (!mayTryOutside(deps, `The ${key} cannot start`, denials, lastWords(first))) return false;
  if ((await agent.startFault(deps.env)) !== undefined) return false;
  // That start may have made the folders that it lacked.
  const fault = await inside();
  keepInSandbox(deps, programKey(spec));
  if (fault !== undefined) {
    letOut(deps, [key], {
      works: 'it starts',
      so: `The ${key} runs`,
      denials,
      said: lastWords(fault),
    });
  }
  return true;
}
