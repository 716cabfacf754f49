// Questions about an agent that need no turn. The CLI loads this at start-up: keep it light.
import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import type { Environment } from '../domain/environment.js';
import { InputError, messageOf, QuintetError } from '../domain/errors.js';
import type { AgentSpec } from '../domain/role.js';
import { CAPABILITIES, type Capabilities } from './capabilities.js';
import { findClaude, NO_CLAUDE } from './claude/program.js';
import { findSandbox, noSandboxNotice } from './claude/sandbox.js';
import { NO_CODEX, sandboxFault } from './codex/program.js';
import { findOnPath } from '../processes/programs.js';

export interface Surroundings {
  env: Environment;
  /** The repository's root. An agent starts in a checkout of it. */
  repo: string;
}

export interface Fitness {
  program: string;
  /** Null when it was not asked. */
  version: string | null;
  capabilities: Capabilities;
  notes: string[];
}

export interface AgentDescription extends Fitness {
  name: string;
  /** `seatbelt`, `bubblewrap` or `none`. */
  sandbox: string;
}

const INTERPRETER = /^(node|bun|tsx|python[\d.]*|ruby|perl|php|(ba|z|da)?sh)$/;
const SCRIPT = /^[^-].*(\/|\.\w+$)|^\//;
const VERSION_TIMEOUT_MS = 20_000;

/** The agent to use when none is configured, and a sentence that says so. */
export function installedAgent(env: Environment): { name: string; notice: string } {
  const using = (what: string) => `No agent is configured, so Quintet uses ${what}.`;
  const claude = findOnPath('claude', env);
  if (claude) return { name: 'claude', notice: using(`Claude Code (${claude})`) };
  const codex = findOnPath('codex', env);
  if (codex) return { name: 'codex', notice: using(`Codex (${codex})`) };
  return { name: 'claude', notice: using('the Claude Code that comes with it') };
}

/** Rejects with an InputError when the agent could not take a turn with each of `models`. */
export async function checkAgent(
  spec: AgentSpec,
  surroundings: Surroundings,
  models: string[] = [],
): Promise<Fitness> {
  const program = requireAgent(spec, surroundings);
  const fitness = { program, version: null, capabilities: CAPABILITIES[spec.type], notes: [] };
  if (spec.type === 'acp') {
    return { ...fitness, ...(await askOverAcp(spec, program, surroundings, models)) };
  }
  const fault = spec.type === 'codex' && (await sandboxFault(program, surroundings.env));
  if (!fault) return fitness;
  throw new InputError(
    `The agent "${spec.name}" cannot run a command in its sandbox here: ${fault}\n` +
      'Mend what `codex sandbox -- true` reports (on Linux it needs user namespaces), or choose another agent.',
  );
}

async function askOverAcp(
  { name, command: [first, ...args] }: Extract<AgentSpec, { type: 'acp' }>,
  program: string,
  { env, repo }: Surroundings,
  models: string[],
): Promise<Omit<Fitness, 'program'>> {
  const { interview } = await import('./acp/interview.js');
  // It is asked outside the repository.
  const script = scriptOf(first, args[0], repo);
  const command = script ? [script, ...args.slice(1)] : args;
  const answers = await interview([program, ...command], env, models).catch((error: unknown) => {
    if (!(error instanceof QuintetError)) throw error;
    throw new InputError(`The agent "${name}" cannot be used. ${error.message}`);
  });
  const { version, resumes, takesModel } = answers;
  return {
    version,
    capabilities: {
      ...CAPABILITIES.acp,
      model: takesModel ? 'yes' : 'no',
      resume: resumes ? 'yes' : 'no',
    },
    notes: resumes
      ? []
      : [
          `The agent "${name}" cannot resume a conversation, so each of its turns starts a new one.`,
        ],
  };
}

/** Describes an agent for a person. Rejects as `checkAgent` does. */
export async function describeAgent(
  spec: AgentSpec,
  surroundings: Surroundings,
  models: string[] = [],
): Promise<AgentDescription> {
  const found = { name: spec.name, ...(await checkAgent(spec, surroundings, models)) };
  const { env } = surroundings;
  const notes = [...found.notes];
  if (spec.type !== 'claude' && spec.type !== 'codex') {
    // Not started with --version: an unknown program could take any start for a turn.
    notes.push('Quintet does not confine this agent: it can do whatever you can.');
    return { ...found, sandbox: 'none', notes };
  }

  let sandbox = process.platform === 'darwin' ? 'seatbelt' : 'bubblewrap';
  if (spec.type === 'claude') {
    const claudes = await findSandbox(env);
    sandbox = claudes.kind;
    if (claudes.kind === 'none') notes.push(noSandboxNotice(claudes.reason));
  }
  let version: string | null = null;
  try {
    const options = { env, timeout: VERSION_TIMEOUT_MS };
    const { stdout } = await promisify(execFile)(found.program, ['--version'], options);
    version = /\d+\.\d+\S*/.exec(stdout)?.[0] ?? null;
  } catch (error) {
    notes.push(`It does not start, so install it again. ${messageOf(error).trim()}`);
  }
  return { ...found, version, sandbox, notes };
}

/** The agent's program. Throws an InputError when it could not be started. */
export function requireAgent(spec: AgentSpec, surroundings: Surroundings): string {
  if (spec.type === 'worker') return "the worker's own";
  if ('command' in spec) return commandProgram(spec.name, spec.command, surroundings);
  const { env } = surroundings;
  const program = spec.type === 'claude' ? findClaude(env) : findOnPath('codex', env);
  if (!program) throw new InputError(spec.type === 'claude' ? NO_CLAUDE : NO_CODEX);
  return program;
}

/** Only an interpreter's first argument is surely a file to read: others may be files to write. */
function scriptOf(program: string, argument: string | undefined, repo: string): string | undefined {
  return argument && INTERPRETER.test(path.basename(program)) && SCRIPT.test(argument)
    ? path.resolve(repo, argument)
    : undefined;
}

function commandProgram(
  name: string,
  [first, second]: [string, ...string[]],
  { env, repo }: Surroundings,
): string {
  const refusal = (cause: string, mend: string) =>
    new InputError(`The agent "${name}" cannot start: ${cause}. ${mend}.`);
  const correct = `agents.${name}.command in the configuration`;

  const program = first.includes('/') ? path.resolve(repo, first) : findOnPath(first, env);
  if (!program) throw refusal(`${first} is not on PATH`, `Install it, or correct ${correct}`);
  if (!existsSync(program)) throw refusal(`${program} does not exist`, `Correct ${correct}`);
  if (!statSync(program).isFile()) throw refusal(`${program} is not a file`, `Correct ${correct}`);
  try {
    accessSync(program, constants.X_OK);
  } catch {
    throw refusal(`${program} is not executable`, 'Run chmod +x on it');
  }

  const script = scriptOf(first, second, repo);
  if (script && !existsSync(script)) {
    throw refusal(`its script ${script} does not exist`, `Correct ${correct}`);
  }
  return program;
}
