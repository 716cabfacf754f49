// Turns a role's grants into what its agent is given for one turn.
import path from 'node:path';
import type { Equipment, TurnRequest } from '../../agents/agent.js';
import { CAPABILITIES } from '../../agents/capabilities.js';
import type { Environment } from '../../domain/environment.js';
import { grantsOf } from '../../domain/equipment/given.js';
import { ownSkills } from '../../equipment/skills.js';
import { equipmentSections } from '../../roles/sections/equipment.js';
import type { FileRules } from '../../sandbox/policy.js';
import type { AgentSurroundings } from '../sandbox/run-sandbox.js';
import { guidanceOf } from './guidance.js';
import { type HookDeps, hooksFor } from './hooks.js';
import { changedInstructions, instructionsOnDemand } from './instructions.js';
import { keptFromCheckout, type ServerDeps, serversFor } from './servers.js';

export type EquipDeps = ServerDeps & HookDeps;

export interface Equipped {
  /** For the prompt. */
  text: string;
  /** What the sandbox opens and hides for it. */
  files: Pick<FileRules, 'read' | 'hide'>;
  /** `env` is the agent's. */
  give(env: Environment, around: AgentSurroundings, signal: AbortSignal): Equipment;
}

/** Throws an InputError when a skill or a server has gone since the run began. */
export async function equip(deps: EquipDeps, request: TurnRequest): Promise<Equipped> {
  const { spec } = deps;
  const { role, access, cwd, prompt } = request;
  const { agent } = spec.roles[role];
  const grants = grantsOf(spec, role);
  const guidance = await guidanceOf(deps);
  const own = ownSkills(grants.skills, deps.env);
  const skills = [
    ...own,
    ...guidance.skills.filter(({ name }) => !own.some((it) => it.name === name)),
  ];
  const servers = await serversFor(deps, role);
  const hooks = await hooksFor(deps, request);
  const web = grants.web && CAPABILITIES[agent.type].web !== 'no';
  // Nothing in the protocol keeps an ACP agent from loading them.
  const hide =
    agent.type === 'acp' && access === 'read' ? await changedInstructions(deps, cwd) : [];
  return {
    text: equipmentSections({ skills, servers: servers.map(({ server }) => server), web }, access),
    files: { read: own.map(({ file }) => path.dirname(file)), hide },
    give: (env, around, signal) => ({
      web,
      servers: servers.map((each) => keptFromCheckout(each.server, each.cwd, deps.env, env)),
      hooks: hooks(env, around, signal),
      instructionsFor: instructionsOnDemand(guidance, prompt),
    }),
  };
}
