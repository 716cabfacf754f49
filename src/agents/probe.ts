// Questions about an agent that need no turn. The CLI loads this at start-up: keep it light.
import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import type { Environment } from '../domain/environment.js';
import { InputError, messageOf } from '../domain/errors.js';
import type { AgentSpec } from '../domain/role.js';
import { findClaude, NO_CLAUDE } from './claude/program.js';
import { findSandbox, noSandboxNotice } from './claude/sandbox.js';
import { findOnPath } from './programs.js';

export interface Surroundings {
  env: Environment;
  /** The repository's root. An agent starts in a checkout of it. */
  repo: string;
}

export interface AgentDescription {
  name: string;
  program: string;
  version: string | null;
  /** `seatbelt`, `bubblewrap` or `none`. */
  sandbox: string;
  notes: string[];
}

const INTERPRETER = /^(node|bun|tsx|python[\d.]*|ruby|perl|php|(ba|z|da)?sh)$/;
const SCRIPT = /^[^-].*(\/|\.\w+$)|^\//;
const VERSION_TIMEOUT_MS = 20_000;

/** Throws an InputError when the agent's program could not be started. */
export function requireAgent(spec: AgentSpec, surroundings: Surroundings): void {
  programOf(spec, surroundings);
}

/** Describes an agent for a person. Rejects as `requireAgent` throws. */
export async function describeAgent(
  spec: AgentSpec,
  surroundings: Surroundings,
): Promise<AgentDescription> {
  const found = { name: spec.name, program: programOf(spec, surroundings) };
  if (spec.type === 'command') {
    // It is not asked for a version: an unknown program could take any start for a turn.
    const notes = ['A command agent can do whatever you can.'];
    return { ...found, version: null, sandbox: 'none', notes };
  }

  const { env } = surroundings;
  const sandbox = await findSandbox(env);
  const notes = sandbox.kind === 'none' ? [noSandboxNotice(sandbox.reason)] : [];
  let version: string | null = null;
  try {
    const options = { env, timeout: VERSION_TIMEOUT_MS };
    const { stdout } = await promisify(execFile)(found.program, ['--version'], options);
    version = /\d+\.\d+\S*/.exec(stdout)?.[0] ?? null;
  } catch (error) {
    notes.push(`It does not start, so install it again. ${messageOf(error).trim()}`);
  }
  return { ...found, version, sandbox: sandbox.kind, notes };
}

function programOf(spec: AgentSpec, surroundings: Surroundings): string {
  if (spec.type === 'command') return commandProgram(spec.name, spec.command, surroundings);
  const program = findClaude(surroundings.env);
  if (!program) throw new InputError(NO_CLAUDE);
  return program;
}

function commandProgram(
  name: string,
  [first, second = '']: [string, ...string[]],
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

  // Only an interpreter's first argument is surely a file to read: others may be files to write.
  const script = path.resolve(repo, second);
  if (INTERPRETER.test(path.basename(first)) && SCRIPT.test(second) && !existsSync(script)) {
    throw refusal(`its script ${script} does not exist`, `Correct ${correct}`);
  }
  return program;
}
