// A run's folder as an agent finds it, and a way to take turns there.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { AgentEvent, TurnContext, TurnEnd, TurnRequest } from '../../src/agents/agent.js';
import { createAgent } from '../../src/agents/create-agent.js';
import type { Environment } from '../../src/domain/environment.js';
import type { AgentSpec } from '../../src/domain/run/turns/role.js';
import { addUsage, NO_USAGE, type Usage } from '../../src/domain/run/turns/usage.js';
import { Supervisor } from '../../src/processes/supervisor.js';
import { atEnd, scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { inPackage } from '../../src/domain/package.js';

export const RUN_SECRET = 'the-secret-of-the-run';
export const SCHEMA = {
  type: 'object',
  properties: { summary: { type: 'string' } },
  required: ['summary'],
};

const supervisor = new Supervisor(scratchDir());
atEnd(() => supervisor.close());

export interface Turn {
  ended: Promise<TurnEnd>;
  events: AgentEvent[];
  /** What `onResult` was called with. */
  results: unknown[];
  /** The agent's first process, once it has started. */
  pid(): number | undefined;
  abort(reason: Error): void;
  conversation(): string | undefined;
  texts(type?: 'text' | 'action'): string[];
  usage(): Usage;
}

type Teamwork = Pick<TurnContext, 'tools' | 'onSteerable' | 'images'>;

export type Setting = ReturnType<typeof createSetting>;

export function createSetting(
  spec: AgentSpec,
  extraEnv: Environment = {},
  files: Record<string, string> = {},
) {
  const caches = scratchDir();
  const env = scratchEnv({ GOCACHE: path.join(caches, 'go'), ...extraEnv });
  const runs = writeFiles(path.join(scratchDir(), 'hôme (of Quintet)', 'runs'), {
    'this/env.json': RUN_SECRET,
    'this/notes/task.md': 'the long task',
    'this/work/readme.txt': 'first words\n',
    'other/env.json': RUN_SECRET,
  });
  const run = path.join(runs, 'this');
  const cwd = writeFiles(path.join(run, 'work'), files);
  const git = (...args: string[]) => execFileSync('git', args, { cwd, env, encoding: 'utf8' });
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git(
    '-c',
    'user.name=Ada',
    '-c',
    'user.email=ada@example.com',
    'commit',
    '-qm',
    'The first commit',
  );
  const agent = createAgent(spec);

  function start(request: Partial<TurnRequest> = {}, teamwork: Teamwork = {}): Turn {
    const events: AgentEvent[] = [];
    const results: unknown[] = [];
    const abort = new AbortController();
    let pid: number | undefined;
    // The real supervisor, noting what it starts.
    const noting = Object.create(supervisor) as Supervisor;
    noting.spawn = (...args) => {
      const process = supervisor.spawn(...args);
      pid = process.child.pid;
      return process;
    };
    const ended = agent.turn(
      {
        role: request.access === 'read' ? 'reviewer' : 'implementer',
        runId: 'this',
        key: null,
        round: 1,
        cwd,
        access: 'write',
        model: null,
        conversation: null,
        prompt: 'Do the task.',
        schema: SCHEMA,
        ...request,
      },
      {
        env,
        supervisor: noting,
        stateDir: path.join(run, 'agents'),
        folders: {
          write: [caches, ...(request.access === 'read' ? [] : [request.cwd ?? cwd])],
          read: [cwd, inPackage(''), path.join(run, 'notes')],
          hide: [runs],
        },
        signal: abort.signal,
        emit: (event) => events.push(event),
        onResult: (output) => results.push(output),
        ...teamwork,
      },
    );
    return {
      ended,
      events,
      results,
      pid: () => pid,
      abort: (reason) => abort.abort(reason),
      conversation: () => events.find((event) => event.type === 'conversation')?.id,
      texts: (type = 'text') => events.flatMap((event) => (event.type === type ? event.text : [])),
      usage: () =>
        events
          .flatMap((event) => (event.type === 'usage' ? event.usage : []))
          .reduce(addUsage, NO_USAGE),
    };
  }

  async function take(request: Partial<TurnRequest> = {}, teamwork: Teamwork = {}) {
    const turn = start(request, teamwork);
    return { ...turn, end: await turn.ended };
  }

  const has = (name: string) => existsSync(path.join(cwd, name));
  const read = (name: string) => readFileSync(path.join(cwd, name), 'utf8');
  const changes = () => git('status', '--porcelain', '--ignored').split('\n').filter(Boolean);
  return { agent, env, run, cwd, git, start, take, has, read, changes };
}
