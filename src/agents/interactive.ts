// How a person goes on, in their own terminal, with a conversation that a turn began.
import { realpathSync } from 'node:fs';
import type { Environment } from '../domain/environment.js';
import type { AgentSpec } from '../domain/run/turns/role.js';
import { execProgram } from '../processes/programs.js';
import { prepareClaude } from './claude/program.js';
import { chooseCodex } from './codex/program.js';
import { isUuid } from './shared/failures.js';

export interface Conversation {
  id: string;
  cwd: string;
  model: string | null;
}

/** Where these programs keep their conversations. */
export const CONVERSATION_HOMES = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME'];

const TAKEN_OVER =
  'The person has taken this conversation over, and is typing now. Talk with them, and give no hand-off. Do not commit: Quintet judges and commits the files once they leave.';

/**
 * Undefined for an agent that has no such mode. Neither program loads the checkout's own settings,
 * which an agent may have written, and which can run commands.
 */
export async function resumeCommand(
  { type }: AgentSpec,
  { id, cwd, model }: Conversation,
  env: Environment,
): Promise<[string, ...string[]] | undefined> {
  if (!isUuid(id)) return undefined;
  const chosen = model ? [`--model=${model}`] : [];
  if (type === 'claude') {
    const flags = ['--setting-sources=user', `--append-system-prompt=${TAKEN_OVER}`];
    return [(await prepareClaude({ env })).path, `--resume=${id}`, ...flags, ...chosen];
  }
  if (type !== 'codex') return undefined;
  const untrusted = `projects={${JSON.stringify(realpathSync(cwd))}={trust_level="untrusted"}}`;
  const flags = ['--config', untrusted, '--sandbox=workspace-write'];
  const { path } = await chooseCodex(env);
  // A newer Codex would leave a server behind, which keeps the conversation open.
  const help = await execProgram(path, ['resume', '--help'], { env, cwd: '/' });
  if (help.stdout.includes('--no-daemon')) flags.push('--no-daemon');
  return [path, 'resume', id, ...flags, ...chosen];
}
