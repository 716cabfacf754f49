// Runs a trusted repository's hooks for an agent's turn.
import { statSync } from 'node:fs';
import path from 'node:path';
import type { ProjectHook, TurnRequest } from '../../agents/agent.js';
import { modelCredentials } from '../../agents/shared/credentials.js';
import type { Environment } from '../../domain/environment.js';
import { instructionsCommit } from '../../domain/equipment/given.js';
import { BASE_VARIABLE, hooksAt, withBaseScripts } from '../../equipment/hooks.js';
import { runCommand } from '../../processes/run-command.js';
import type { Supervisor } from '../../processes/supervisor.js';
import type { RunOutput } from '../run/output.js';
import type { AgentSurroundings } from '../sandbox/run-sandbox.js';
import { baseFolderOf, type GuidanceDeps } from './guidance.js';

export type HookDeps = GuidanceDeps & {
  env: Environment;
  supervisor: Supervisor;
  output: RunOutput;
};

const HOOK_OUTPUT_CHARS = 100_000;

function withoutModelCredentials(env: Environment): Environment {
  const hidden = modelCredentials(env);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !hidden.includes(name)));
}

/** They run in the sandbox, with the role's own rights. */
export async function hooksFor(deps: HookDeps, { role, access, cwd }: TurnRequest) {
  const { spec, repo, supervisor } = deps;
  if (!spec.equipment?.trusted || spec.roles[role].agent.type !== 'claude') return () => [];
  const { hooks } = await hooksAt(repo, instructionsCommit(spec));
  if (hooks.length === 0) return () => [];
  const base = await baseFolderOf(deps);
  // What a hook prints is an instruction, so a reader's hooks see none of the change.
  const dir = access === 'write' ? cwd : base;
  const isScript = (file: string) => {
    const stat = statSync(path.join(base, file), { throwIfNoEntry: false });
    // Any other file may be one that the hook is to check or to format.
    return (
      !!stat?.isFile() &&
      (/^(\.\/)?\.claude\//.test(file) || file.endsWith('.sh') || (stat.mode & 0o100) !== 0)
    );
  };

  return (agents: Environment, { confineOther }: AgentSurroundings, signal: AbortSignal) =>
    hooks.map(({ event, matcher, command, timeoutMs }): ProjectHook => ({
      event,
      matcher,
      timeoutMs,
      async run(input) {
        const said = { stdout: '', stderr: '' };
        const env = {
          ...(access === 'write' ? agents : deps.env),
          CLAUDE_PROJECT_DIR: dir,
          [BASE_VARIABLE]: base,
        };
        const { exitCode } = await runCommand(
          {
            command: withBaseScripts(command, isScript),
            cwd: dir,
            timeoutMs,
            input: JSON.stringify({ ...input, cwd: dir }),
          },
          {
            supervisor,
            env: withoutModelCredentials(env),
            signal,
            confine: confineOther,
            onOutput: (text, stream) =>
              (said[stream] = (said[stream] + text).slice(0, HOOK_OUTPUT_CHARS)),
          },
        );
        const ended = exitCode === null ? 'ran out of time' : `exited with ${exitCode}`;
        const log = deps.output.log(role);
        log.write('action', `The ${event} hook \`${command}\` ${ended}`);
        if (exitCode !== 0 && said.stderr) log.write('text', said.stderr);
        return { exitCode, ...said };
      },
    }));
}
