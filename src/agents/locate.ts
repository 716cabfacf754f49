// Finds an agent's program. Nothing is started.
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../domain/environment.js';
import { InputError } from '../domain/errors.js';
import type { AgentSpec } from '../domain/run/turns/role.js';
import { findOnPath } from '../processes/programs.js';
import { mayAccess } from '../store/files.js';

export interface RunLocation {
  env: Environment;
  /** The repository's root. An agent starts in a checkout of it. */
  repo: string;
}

const INTERPRETER = /^(node|bun|tsx|python[\d.]*|ruby|perl|php|(ba|z|da)?sh)$/;
const SCRIPT = /^[^-].*(\/|\.\w+$)|^\//;

/** The agent to use when none is configured, and a sentence that says so. */
export function installedAgent(env: Environment): { name: string; notice: string } {
  const using = (what: string) => `No agent is configured, so Quintet uses ${what}.`;
  const claude = findOnPath('claude', env);
  if (claude) return { name: 'claude', notice: using(`Claude Code (${claude})`) };
  const codex = findOnPath('codex', env);
  if (codex) return { name: 'codex', notice: using(`Codex (${codex})`) };
  return { name: 'claude', notice: using('its own copy of Claude Code') };
}

/** Only an interpreter's first argument is surely a file to read: others may be files to write. */
export function scriptOf(
  program: string,
  argument: string | undefined,
  repo: string,
): string | undefined {
  return argument && INTERPRETER.test(path.basename(program)) && SCRIPT.test(argument)
    ? path.resolve(repo, argument)
    : undefined;
}

/** The program of a command or ACP agent. Throws an InputError when it could not be started. */
export function requireAgent(
  { name, command: [first, second] }: Extract<AgentSpec, { command: unknown }>,
  { env, repo }: RunLocation,
): string {
  const refusal = (cause: string, advice: string) =>
    new InputError(`The agent "${name}" cannot start: ${cause}.`, `${advice}.`);
  const correct = `agents.${name}.command in the configuration`;

  const program = first.includes('/') ? path.resolve(repo, first) : findOnPath(first, env);
  if (!program) throw refusal(`${first} is not on PATH`, `Install it, or correct ${correct}`);
  if (!existsSync(program)) throw refusal(`${program} does not exist`, `Correct ${correct}`);
  if (!statSync(program).isFile()) throw refusal(`${program} is not a file`, `Correct ${correct}`);
  if (!mayAccess(program, 'X_OK')) {
    throw refusal(`${program} is not executable`, 'Run chmod +x on it');
  }

  const script = scriptOf(first, second, repo);
  if (script && !existsSync(script)) {
    throw refusal(`its script ${script} does not exist`, `Correct ${correct}`);
  }
  return program;
}
