// What a person who takes a run over is given.
import { CONVERSATION_HOMES, resumeCommand } from '../agents/interactive.js';
import type { Environment } from '../domain/environment.js';
import { messageOf } from '../domain/errors.js';
import { pick } from '../domain/pick.js';
import type { RunInput } from '../domain/run/state.js';
import { TREE_VARIABLE } from '../processes/process-tree.js';

export interface Takeover {
  /** The work checkout. */
  dir: string;
  env: Environment;
  /** Opens the implementer's conversation there. Absent if it has none that a person can join. */
  command?: [string, ...string[]];
  /** For `command`, in the place of `env`. Under it, Quintet takes no decision. */
  commandEnv?: Environment;
  /** Why there is no `command`. */
  why?: string;
}

export async function takeoverIn(
  dir: string,
  { spec, resumed }: RunInput,
  { ofPerson, ofRun = {} }: { ofPerson: Environment; ofRun?: Environment },
): Promise<Takeover> {
  const homes = CONVERSATION_HOMES.filter((name) => name in ofRun);
  const env = { ...ofPerson, ...pick(ofRun, homes) };
  const id = resumed?.state.conversations.implementer;
  if (!id) return { dir, env, why: 'The implementer has had no turn yet.' };

  const { agent, model } = resumed?.state.implementer ?? spec.roles.implementer;
  try {
    const command = await resumeCommand(agent, { id, cwd: dir, model }, env);
    // It is still the implementer, so it must not answer the gates that judge its work.
    if (command) return { dir, env, command, commandEnv: { ...env, [TREE_VARIABLE]: 'takeover' } };
    return { dir, env, why: `The agent ${agent.name} has no conversation that you can join.` };
  } catch (error) {
    return { dir, env, why: messageOf(error) };
  }
}
