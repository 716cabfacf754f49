// Each adapter with a real program behind it that acts out a script. A new adapter adds a subject.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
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
  | { do: 'hand-off'; output: unknown }
  | { do: 'prose'; text: string }
  | { do: 'fail'; status: 401 | 429 | 529 }
  | { do: 'reach-limit'; resetsAt: string };

/** The steps that answer each prompt, by the prompt's first line. */
export type Script = Record<string, Step[]>;

export interface Cast extends Setting {
  /** The prompts that the agent had in mind in its latest turn. */
  remembered(): string[];
}

export interface Subject {
  name: string;
  /** Whether the adapter itself stops a reading role from writing. */
  enforcesReading: boolean;
  cast(script: Script, files?: Record<string, string>): Promise<Cast>;
}

const command: Subject = {
  name: 'a command agent',
  enforcesReading: false,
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
    };
  },
};

function replyFor(step: Step, cwd: string): Reply {
  switch (step.do) {
    case 'write':
      return call('Write', { file_path: path.join(cwd, step.file), content: step.text });
    case 'run':
      return call('Bash', { command: step.command });
    case 'hand-off':
      return handOff(step.output);
    case 'prose':
      return say(step.text);
    case 'fail':
      return { type: 'error', status: step.status };
    case 'reach-limit':
      return usageLimit(new Date(step.resetsAt));
  }
}

const claude: Subject = {
  name: 'Claude Code',
  enforcesReading: true,
  async cast(script, files) {
    const server = await startModelServer(({ prompt, toolResults }) =>
      replyFor(script[prompt.split('\n', 1)[0]!]![toolResults.length]!, setting.cwd),
    );
    atEnd(() => server.close());
    const limited = Object.values(script).some((steps) => steps[0]?.do === 'reach-limit');
    const env = limited ? subscriptionEnv(server.url) : claudeEnv(server.url);
    const setting: Setting = createSetting({ type: 'claude', name: 'claude' }, env, files);
    return { ...setting, remembered: () => server.requests.at(-1)?.prompts ?? [] };
  },
};

export const SUBJECTS = [command, claude];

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
