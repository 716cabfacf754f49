// Tries an agent's program, with no turn. Every run's start loads this: keep it light.
import { existsSync } from 'node:fs';
import { InputError, QuintetError } from '../domain/errors.js';
import type { AgentSpec } from '../domain/run/turns/role.js';
import type { SandboxSettings } from '../domain/sandbox/sandbox.js';
import { whyUnconfined } from '../domain/sandbox/status.js';
import { findSandbox } from '../sandbox/find-sandbox.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { CAPABILITIES, type Capabilities } from './capabilities.js';
import { chooseClaude, inspectClaude } from './claude/program.js';
import { noSandboxNotice } from './claude/sandbox.js';
import { chooseCodex, sandboxFault } from './codex/program.js';
import { requireAgent, scriptOf, type RunLocation } from './locate.js';

export interface CheckedAgent {
  program: string;
  /** Null when it was not asked. */
  version: string | null;
  capabilities: Capabilities;
  notes: string[];
}

/** Rejects with an InputError when the agent could not take a turn with each of `models`. */
export async function checkAgent(
  spec: AgentSpec,
  location: RunLocation,
  models: string[] = [],
): Promise<CheckedAgent> {
  const { env } = location;
  const usual = { version: null, capabilities: CAPABILITIES[spec.type], notes: [] };
  if (spec.type === 'worker') return { ...usual, program: "the worker's own" };
  if (spec.type === 'command') return { ...usual, program: requireAgent(spec, location) };
  if (spec.type === 'acp') {
    const program = requireAgent(spec, location);
    return { program, ...(await askOverAcp(spec, program, location, models)) };
  }
  const choose = spec.type === 'claude' ? chooseClaude : chooseCodex;
  const { path, version, notice } = await choose(env);
  const checked = { ...usual, program: path, version, notes: notice ? [notice] : [] };
  const fault = spec.type === 'codex' && (await sandboxFault(path, env));
  if (!fault) return checked;
  throw new InputError(
    `The agent "${spec.name}" cannot run a command in its sandbox here: ${fault}`,
    'Mend what `codex sandbox -- true` reports (on Linux it needs user namespaces), or choose another agent.',
  );
}

async function askOverAcp(
  { name, command: [first, ...args] }: Extract<AgentSpec, { type: 'acp' }>,
  program: string,
  { env, repo }: RunLocation,
  models: string[],
): Promise<Omit<CheckedAgent, 'program'>> {
  const { inspectAcpAgent } = await import('./acp/inspect.js');
  // It is asked outside the repository.
  const script = scriptOf(first, args[0], repo);
  const command = script ? [script, ...args.slice(1)] : args;
  const answers = await inspectAcpAgent([program, ...command], env, models).catch(
    (error: unknown) => {
      if (!(error instanceof QuintetError)) throw error;
      throw new InputError(`The agent "${name}" cannot be used. ${error.problem}`, error.hint);
    },
  );
  const { version, resumes, takesModel } = answers;
  const support = (can: boolean) => (can ? 'yes' : 'no');
  const note = `The agent "${name}" cannot resume a conversation, so each of its turns starts a new one.`;
  return {
    version,
    capabilities: { ...CAPABILITIES.acp, model: support(takesModel), resume: support(resumes) },
    notes: resumes ? [] : [note],
  };
}

/** Describes an agent for a person. Rejects as `checkAgent` does. */
export async function describeAgent(
  spec: AgentSpec,
  location: RunLocation,
  models: string[] = [],
  mode: SandboxSettings['mode'] = 'auto',
): Promise<CheckedAgent & { sandbox: Sandbox['name'] | 'none' }> {
  const found = await checkAgent(spec, location, models);
  const { env } = location;
  const notes = [...found.notes];
  const { fault } = await findSandbox(env);
  const why = whyUnconfined(spec, { mode, fault, outside: {} });
  const sandbox = why ? 'none' : process.platform === 'darwin' ? 'seatbelt' : 'bubblewrap';
  if (spec.type !== 'claude') {
    if (why) {
      notes.push(`Quintet does not confine this agent (${why}): it can do whatever you can.`);
    }
    // Not started with --version: an unknown program could take any start for a turn.
    return { ...found, sandbox, notes };
  }

  if (why) notes.push(noSandboxNotice(why));
  const { missing } = await chooseClaude(env);
  if (missing.length > 0) {
    const names = missing.map(({ name, version }) => `${name}@${version}`).join(' and ');
    notes.push(`The first run downloads ${names} with npm, once.`);
  }
  if (!existsSync(found.program)) return { ...found, sandbox, notes };
  const asked = await inspectClaude(found.program, env);
  if ('fault' in asked) {
    notes.push(`${asked.fault}. Remove its folder, and the next run downloads it again.`);
  }
  const version = 'version' in asked ? asked.version : null;
  return { ...found, version, sandbox, notes };
}
