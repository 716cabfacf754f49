// Each adapter with a real program behind it that acts out a script. A new adapter adds a subject.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { HOW_TO_HAND_OFF } from '../../src/agents/acp/acp-agent.js';
import type { Environment } from '../../src/domain/environment.js';
import type { AgentSpec } from '../../src/domain/run/turns/role.js';
import { codexEnv, OPENCODE, opencodeEnv } from '../support/agent-programs.js';
import {
  call,
  claudeEnv,
  handOff,
  type Reply,
  say,
  startModelServer,
  subscriptionEnv,
  usageLimit,
} from '../support/model-server.js';
import { atEnd, scratchDir, writeFiles } from '../support/scratch.js';
import { createSetting, type Setting } from './setting.js';

export type Step =
  | { do: 'write'; file: string; text: string }
  | { do: 'run'; command: string }
  | { do: 'use'; tool: string; input: object }
  | { do: 'hand-off'; output: unknown }
  | { do: 'prose'; text: string }
  | { do: 'fail'; status: 401 | 429 | 529 }
  | { do: 'reach-limit'; resetsAt: string };

/** The steps that answer each prompt, by the prompt's first line. */
export type Script = Record<string, Step[]>;

export interface Cast extends Setting {
  /** The prompts that the agent had in mind in its latest turn. */
  remembered(): string[];
  /** All that it had in mind, with its tools' answers and its messages. */
  heard(): string;
  /** The images that a model had before it, as data URLs. */
  images?(): string[];
}

export interface Subject {
  name: string;
  type: AgentSpec['type'];
  /** What its program reports, where the capabilities leave that open. */
  reports: { cost: boolean; everyReply: boolean; resetTime: boolean };
  cast(script: Script, files?: Record<string, string>): Promise<Cast>;
}

const command: Subject = {
  name: 'a command agent',
  type: 'command',
  reports: { cost: true, everyReply: true, resetTime: true },
  async cast(script, files) {
    const dir = writeFiles(scratchDir(), { 'script.json': JSON.stringify(script) });
    const program = fileURLToPath(new URL('fixtures/scripted-agent.mjs', import.meta.url));
    const latest = path.join(dir, 'latest.json');
    return {
      ...createSetting(
        { type: 'command', name: 'mine', command: ['node', program, dir] },
        {},
        files,
      ),
      remembered: () => (existsSync(latest) ? JSON.parse(readFileSync(latest, 'utf8')) : []),
      heard: () => readFileSync(path.join(dir, 'heard'), 'utf8'),
    };
  },
};

/** How a model tells one program to do each thing. */
interface Dialect {
  write(file: string, text: string): Reply;
  run(command: string): Reply;
  toolPrefix: string;
  handOff(output: unknown): Reply;
}

function replyFor(step: Step, cwd: string, dialect: Dialect): Reply {
  switch (step.do) {
    case 'write':
      return dialect.write(path.join(cwd, step.file), step.text);
    case 'run':
      return dialect.run(step.command);
    case 'use':
      return call(dialect.toolPrefix + step.tool, step.input);
    case 'hand-off':
      return dialect.handOff(step.output);
    case 'prose':
      return say(step.text);
    case 'fail':
      return { type: 'error', status: step.status };
    case 'reach-limit':
      return usageLimit(new Date(step.resetsAt));
  }
}

const withoutSchema = (prompt: string) => prompt.split(HOW_TO_HAND_OFF)[0]!;

function onModelServer(
  spec: AgentSpec,
  envFor: (url: string, script: Script) => Environment,
  dialect: Dialect,
): Pick<Subject, 'type' | 'cast'> {
  return {
    type: spec.type,
    async cast(script, files) {
      const server = await startModelServer(({ prompt, toolResults }) =>
        replyFor(script[prompt.split('\n', 1)[0]!]![toolResults.length]!, setting.cwd, dialect),
      );
      atEnd(() => server.close());
      const setting: Setting = createSetting(spec, envFor(server.url, script), files);
      return {
        ...setting,
        remembered: () => server.requests.at(-1)?.prompts.map(withoutSchema) ?? [],
        heard: () => JSON.stringify(server.requests.at(-1)?.messages),
        images: () => server.requests.at(-1)?.images ?? [],
      };
    },
  };
}

const claude: Subject = {
  name: 'Claude Code',
  reports: { cost: true, everyReply: true, resetTime: true },
  ...onModelServer(
    { type: 'claude', name: 'claude' },
    (url, script) =>
      Object.values(script).some((steps) => steps[0]?.do === 'reach-limit')
        ? subscriptionEnv(url)
        : claudeEnv(url),
    {
      write: (file_path, content) => call('Write', { file_path, content }),
      run: (line) => call('Bash', { command: line }),
      toolPrefix: 'mcp__quintet__',
      handOff,
    },
  ),
};

const codex: Subject = {
  name: 'Codex',
  reports: { cost: false, everyReply: true, resetTime: true },
  ...onModelServer({ type: 'codex', name: 'codex' }, (url) => codexEnv(url), {
    write: (file, text) =>
      call('apply_patch', `*** Begin Patch\n*** Add File: ${file}\n+${text}*** End Patch`),
    run: (cmd) => call('exec_command', { cmd, yield_time_ms: 30_000 }),
    toolPrefix: '',
    handOff: (output) => say(JSON.stringify(output)),
  }),
};

const opencode: Subject = {
  name: 'opencode over ACP',
  reports: { cost: true, everyReply: false, resetTime: false },
  ...onModelServer({ type: 'acp', name: 'opencode', command: OPENCODE }, opencodeEnv, {
    write: (filePath, content) => call('write', { filePath, content }),
    run: (line) => call('bash', { command: line }),
    toolPrefix: 'quintet_',
    handOff: (output) => say(`Here it is.\n\n\`\`\`json\n${JSON.stringify(output)}\n\`\`\``),
  }),
};

export const SUBJECTS = [command, claude, codex, opencode];

/** A command line that can be found among the system's processes, from outside any sandbox. */
export function stubbornCommand() {
  const mark = randomUUID();
  return { mark, command: `node stubborn.cjs ${mark}` };
}

/** Starts a grandchild in a session of its own that ignores SIGTERM, and waits for ever. */
export const STUBBORN = {
  'stubborn.cjs': `process.on('SIGTERM', () => {});
    setInterval(() => {}, 1000);
    if (process.argv[3]) require('fs').writeFileSync('started', '');
    else require('child_process').spawn(process.execPath, [...process.argv.slice(1), 'grandchild'],
      { detached: true, stdio: 'ignore' });`,
};

/** The command of an ACP agent that can do only what it is told it can. */
export function smallAcpAgent(...can: string[]): [string, ...string[]] {
  return ['node', fileURLToPath(new URL('fixtures/acp-agent.mjs', import.meta.url)), ...can];
}
