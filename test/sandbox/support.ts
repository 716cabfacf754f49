import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { execa } from 'execa';
import { codexEnv, OPENCODE, opencodeEnv } from '../support/agent-programs.js';
import { call, claudeEnv, handOff, say, startModelServer } from '../support/model-server.js';
import { atEnd, scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { ScriptedAgent } from '../support/script.js';
import type { World } from '../support/world.js';

/** A server on the loopback, or on a Unix socket, that notes what it is asked for. */
export async function serve(
  answer: (url: string) => string | Buffer = () => 'pong',
  path?: string,
) {
  const asked: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    asked.push(url);
    response.end(answer(url));
  });
  await once(server.listen(path ? { path } : { port: 0, host: '127.0.0.1' }), 'listening');
  atEnd(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { port, url: `http://127.0.0.1:${port}`, asked };
}

/** An npm registry that has the one package `left-pad`. */
export async function npmRegistry() {
  const manifest = { name: 'left-pad', version: '1.0.0' };
  const dir = writeFiles(scratchDir(), { 'package/package.json': JSON.stringify(manifest) });
  const { stdout } = await execa('tar', ['-cz', 'package'], {
    cwd: dir,
    encoding: 'buffer',
    stripFinalNewline: false,
  });
  const registry = await serve((url): string | Buffer => {
    const dist = { tarball: `${registry.url}/left-pad.tgz` };
    const versions = { '1.0.0': { ...manifest, dist } };
    const listing = { name: 'left-pad', 'dist-tags': { latest: '1.0.0' }, versions };
    return url.endsWith('.tgz') ? Buffer.from(stdout) : JSON.stringify(listing);
  });
  const env = {
    npm_config_registry: registry.url,
    npm_config_offline: 'false',
    npm_config_audit: 'false',
    npm_config_fetch_retries: '0',
  };
  return { ...registry, env };
}

/** On PATH, it makes a machine one without a sandbox. */
export function brokenSandbox(first = '') {
  const dir = writeFiles(scratchDir(), {
    bwrap: `#!/bin/sh\n${first}\necho "bwrap: No permissions" >&2; exit 1`,
  });
  return { PATH: `${dir}:${scratchEnv().PATH}` };
}

export async function logOf(world: World, id: string): Promise<string> {
  return String((await world.cli(['logs', id])).stdout);
}

const IMPLEMENTATION = {
  summary: 'Wrote it.',
  steps: [{ id: '1', status: 'done' }],
  fixes: [],
  commitMessage: 'feat: add the change file',
};

const PROGRAMS = {
  'Claude Code': {
    agent: { type: 'claude' },
    env: claudeEnv,
    run: (command: string) => call('Bash', { command }),
    done: handOff(IMPLEMENTATION),
  },
  Codex: {
    agent: { type: 'codex' },
    env: (url: string) => codexEnv(url),
    run: (cmd: string) => call('exec_command', { cmd, yield_time_ms: 30_000 }),
    done: say(JSON.stringify(IMPLEMENTATION)),
  },
  'an ACP agent': {
    agent: { type: 'acp', command: OPENCODE },
    env: opencodeEnv,
    run: (command: string) => call('bash', { command }),
    done: say(JSON.stringify(IMPLEMENTATION)),
  },
};

/** A real agent as the implementer. Its model has it run the commands, and then hand off. */
export async function realImplementer(name: keyof typeof PROGRAMS, commands: string[]) {
  const { agent, env, run, done } = PROGRAMS[name];
  const replies = [...commands.map(run), done];
  const server = await startModelServer(({ toolResults }) => replies[toolResults.length]!);
  atEnd(() => server.close());
  const scripted = { type: 'command', command: new ScriptedAgent({}).command };
  return {
    env: env(server.url),
    config: { agents: { scripted, real: agent }, roles: { implementer: { agent: 'real' } } },
    prompt: () => server.requests.at(-1)!.prompt,
    outputs: () => server.requests.at(-1)!.toolResults.map(({ text }) => text),
  };
}
