// The real programs behind a scripted model, for tests of what they are given.
import { fileURLToPath } from 'node:url';
import type { Environment } from '../../src/domain/environment.js';
import { codexEnv, OPENCODE, opencodeEnv } from '../support/agent-programs.js';
import {
  call,
  claudeEnv,
  handOff,
  type ModelRequest,
  type Reply,
  say,
  startModelServer,
} from '../support/model-server.js';
import { atEnd } from '../support/scratch.js';

export const MCP_SERVER = fileURLToPath(new URL('fixtures/mcp-server.cjs', import.meta.url));

export const skill = (name: string, mark: string, more = '') =>
  `---\nname: ${name}\ndescription: ${mark}-described\n${more}---\n${mark}-body\n`;

export interface Program {
  name: string;
  /** Its entry under `agents`. */
  agent: object;
  env(url: string): Environment;
  run(command: string): Reply;
  read(file: string): Reply;
  /** The calls that find a server's tool, and call it. */
  lookUp(server: string): Reply[];
  handOff(output: object): Reply;
}

const WORD = { word: 'heron' };

export const claude: Program = {
  name: 'Claude Code',
  agent: { type: 'claude' },
  env: claudeEnv,
  run: (command) => call('Bash', { command }),
  read: (file_path) => call('Read', { file_path }),
  lookUp: (server) => [call(`mcp__${server}__lookup`, WORD)],
  handOff,
};

export const codex: Program = {
  name: 'Codex',
  agent: { type: 'codex' },
  env: codexEnv,
  run: (cmd) => call('exec_command', { cmd, yield_time_ms: 30_000 }),
  read: (file) => codex.run(`cat '${file}'`),
  lookUp: (server) => [
    call('tool_search', { query: `${server} lookup` }),
    { type: 'tool', namespace: `mcp__${server}`, name: 'lookup', input: WORD },
  ],
  handOff: (output) => say(JSON.stringify(output)),
};

export const opencode: Program = {
  name: 'opencode',
  agent: { type: 'acp', command: OPENCODE },
  env: opencodeEnv,
  run: (command) => call('bash', { command }),
  read: (filePath) => call('read', { filePath }),
  lookUp: (server) => [call(`${server}_lookup`, WORD)],
  handOff: (output) => say(JSON.stringify(output)),
};

/** `steps` gives a turn's replies, in order. The last is repeated. */
export async function modelFor(steps: (request: ModelRequest) => Reply[]) {
  const server = await startModelServer((request) => {
    const replies = steps(request);
    return replies[request.toolResults.length] ?? replies.at(-1)!;
  });
  atEnd(() => server.close());
  return server;
}
