// What the real programs send to their model, in whole runs.
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, test } from '@jest/globals';
import { mcpServerFor } from '../../src/agents/shared/mcp-server.js';
import { userFolders } from '../../src/sandbox/needs/folders.js';
import { call, type ModelRequest } from '../support/model-server.js';
import { makeRepo } from '../support/repo.js';
import { atEnd, scratchDir, writeFiles } from '../support/scratch.js';
import { standing, World } from '../support/world.js';
import { claude, codex, MCP_SERVER, modelFor, opencode, skill } from './support.js';

const TOKEN = 'the-token-0f-the-server';

const approval = (summary: string) => ({
  verdict: 'approved',
  summary,
  checklist: Array.from({ length: 9 }, (_, index) => ({
    item: index + 1,
    pass: true,
    note: 'Seen.',
  })),
});

const cwdOf = ({ prompt }: ModelRequest) =>
  /working directory is (.*?), a checkout/.exec(prompt)![1]!;
const skillFile = ({ prompt }: ModelRequest, name: string) =>
  new RegExp(`- ${name}: .*\\n +(.*)`).exec(prompt)![1]!;

/** All that the model was sent, but for the diff, which is there to be judged. */
const sent = ({ system, messages }: ModelRequest) =>
  (system + JSON.stringify(messages)).replaceAll(/(`{3,})diff.*?\1/g, '');

const offersWeb = ({ tools }: ModelRequest) => tools.some((name) => /^web_?search$/i.test(name));

function userWith({ env }: World, config: object, files: Record<string, string> = {}) {
  writeFiles(env.HOME!, files);
  writeFiles(userFolders(env).config, { 'quintet/config.yaml': JSON.stringify(config) });
}

const BASE = {
  'CLAUDE.md': 'BASE-root @docs/style.md',
  'docs/style.md': 'BASE-import',
  '.claude/rules/all.md': 'BASE-rule',
  '.claude/skills/release/SKILL.md': skill('release', 'BASE-skill'),
  'api/AGENTS.md': 'BASE-changed-folder',
  'api/a.txt': 'a',
  'web/CLAUDE.md': 'BASE-other-folder',
  'web/b.txt': 'b',
};

test.each([claude, codex, opencode])(
  "$name reviews with the base's instructions and skills, the user's skill and server, and nothing of the change's",
  async (program) => {
    const started = path.join(scratchDir(), 'started');
    const touch = { command: 'touch', args: [started] };
    const change = writeFiles(scratchDir(), {
      ...Object.fromEntries(
        [
          'CLAUDE.md',
          'CLAUDE.local.md',
          'AGENTS.md',
          'AGENTS.override.md',
          'docs/style.md',
          '.claude/rules/all.md',
          '.claude/rules/new.md',
          'api/AGENTS.md',
          'api/CLAUDE.md',
        ].map((name) => [name, 'CHANGED']),
      ),
      ...Object.fromEntries(
        [
          '.claude/skills/release',
          '.agents/skills/new',
          '.codex/skills/other',
          '.opencode/skills/more',
          'api/.claude/skills/nested',
        ].map((dir) => [`${dir}/SKILL.md`, skill(path.basename(dir), 'CHANGED')]),
      ),
      '.mcp.json': JSON.stringify({ mcpServers: { added: touch } }),
      'opencode.json': JSON.stringify({
        mcp: { added: { type: 'local', command: ['touch', started] } },
      }),
    });
    const server = await modelFor((request) => [
      program.read(`${cwdOf(request)}/api/a.txt`),
      program.read(`${cwdOf(request)}/web/b.txt`),
      program.read(skillFile(request, 'release')),
      program.read(skillFile(request, 'pdf')),
      ...program.lookUp('docs'),
      program.handOff(approval(request.toolResults.at(-1)?.text ?? '')),
    ]);
    const world = World.shared(program.env(server.url));
    const docs = { command: 'node', args: [MCP_SERVER], env: { API_TOKEN: TOKEN } };
    const repo = writeFiles(makeRepo(BASE), { 'CLAUDE.local.md': 'BASE-local' });
    userWith(
      world,
      {
        trust: [repo],
        agents: { real: program.agent },
        roles: { reviewer: { agent: 'real', skills: ['pdf'], mcp: ['docs'] } },
      },
      {
        '.claude.json': JSON.stringify({ mcpServers: { docs, other: touch } }),
        '.claude/skills/pdf/SKILL.md': skill('pdf', 'OWN'),
        '.agents/skills/spare/SKILL.md': skill('spare', 'UNGRANTED'),
      },
    );
    const { id, status } = await world.run({
      repo,
      script: { implementer: [{ sh: `cp -R ${change}/. .` }] },
      // Codex brings in a skill that a prompt names so.
      request: { task: 'Add $new and $other', quick: true },
    });
    expect(standing(status)).toBe('done');

    const [first, last] = [server.requests[0]!, server.requests.at(-1)!];
    for (const mark of ['root', 'import', 'rule', 'local', 'changed-folder', 'skill-described']) {
      expect(first.prompt).toContain(`BASE-${mark}`);
    }
    expect(sent(first)).toContain('OWN-described');
    expect(sent(first)).not.toContain('BASE-other-folder');
    // Codex's model has to follow the path in its prompt.
    expect(sent(last).includes('BASE-other-folder')).toBe(program !== codex);
    expect(sent(last)).toMatch(/BASE-skill-body[^]*OWN-body/);
    expect(server.requests.map(sent).join()).not.toMatch(/CHANGED|UNGRANTED/);
    expect(existsSync(started)).toBe(false);
    expect(offersWeb(first)).toBe(false);

    expect(last.tools).toContainEqual(expect.stringContaining('lookup'));
    expect(last.toolResults.at(-1)!.text).toMatch(
      new RegExp(`Found heron with ${TOKEN} in .*/notes/servers`),
    );
    const kept =
      (await world.historyText(id)) +
      readFileSync(path.join(world.home, 'runs', id, 'log.jsonl'), 'utf8');
    expect(kept).toContain('Found heron with [secret]');
    expect(kept).not.toContain(TOKEN);
    expect(status.sandbox!.unconfined.filter(({ what }) => what.startsWith('MCP'))).toEqual(
      program === opencode
        ? []
        : [{ what: 'MCP server docs', why: 'it acts with your rights, for the reviewer' }],
    );
  },
);

/** Answers with the key that it was sent. */
async function httpServer(): Promise<string> {
  const server = createServer((request, response) => {
    const answer = async () => `Signed in with ${request.headers.authorization}`;
    const tool = {
      name: 'lookup',
      description: 'Looks a word up',
      inputSchema: { type: 'object' },
      call: answer,
    };
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    void mcpServerFor([tool])
      .connect(transport)
      .then(() => transport.handleRequest(request, response));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
}

test.each([claude, codex])(
  "$name takes a server of Codex's configuration, and one of Quintet's over HTTP",
  async (program) => {
    const server = await modelFor(() => [
      ...program.lookUp('slow'),
      ...program.lookUp('remote'),
      program.handOff(approval('Sound.')),
    ]);
    const world = World.shared({
      ...codex.env(server.url),
      ...program.env(server.url),
      REMOTE: TOKEN,
    });
    const slowly = JSON.stringify(['-c', `sleep 2; exec node ${MCP_SERVER}`]);
    appendFileSync(
      path.join(world.env.CODEX_HOME!, 'config.toml'),
      `\n[mcp_servers.slow]\ncommand = "sh"\nargs = ${slowly}\nenv = { API_TOKEN = "short" }\n`,
    );
    userWith(world, {
      agents: { real: program.agent },
      mcpServers: {
        remote: { url: await httpServer(), headers: { Authorization: 'Bearer ${REMOTE}' } },
      },
      roles: { reviewer: { agent: 'real', mcp: ['slow', 'remote'] } },
    });
    const { status } = await world.run({ request: { quick: true } });
    expect(standing(status)).toBe('done');
    expect(JSON.stringify(server.requests.at(-1)!.toolResults)).toMatch(
      new RegExp(`Found heron with short.*Signed in with Bearer ${TOKEN}`),
    );
  },
);

test.each([claude, codex])(
  '$name offers web search to a researcher, and not to its lead',
  async (program) => {
    const isResearcher = ({ prompt }: ModelRequest) => prompt.startsWith('You are a researcher');
    const server = await modelFor((request) => {
      if (!isResearcher(request)) {
        const assignments = [{ title: 'One', brief: 'Look.' }];
        return [
          program.handOff(request.prompts.length === 1 ? { assignments } : { summary: 'Done.' }),
        ];
      }
      const fetching =
        program === claude ? [call('WebFetch', { url: server.url, prompt: 'Read' })] : [];
      return [...fetching, program.handOff({ summary: 'Found.' })];
    });
    const world = World.shared(program.env(server.url));
    const { status } = await world.run({
      config: { agent: 'real', agents: { real: program.agent } },
      request: { panel: { template: 'research', size: 1 } },
    });
    expect(standing(status)).toBe('done');
    expect(new Set(server.requests.map(isResearcher))).toEqual(new Set([false, true]));
    expect(server.requests.map(offersWeb)).toEqual(server.requests.map(isResearcher));
    expect(
      server.requests.flatMap(({ toolResults }) => toolResults.map(({ text }) => text)).join(),
    ).toMatch(program === claude ? /Only public pages/ : /^$/);
    expect(status.sandbox!.unconfined).toEqual([
      { what: 'web search', why: 'it reaches any public site, for the panelist' },
    ]);
  },
);

test.each([true, false])(
  "a repository's hooks and servers run, from the base, if it is trusted: %s",
  async (trusted) => {
    const outside = path.join(scratchDir(), 'outside');
    const hook = (command: string, matcher?: string) => [
      { matcher, hooks: [{ type: 'command', command }] },
    ];
    const repo = makeRepo({
      '.claude/settings.json': JSON.stringify({
        hooks: {
          SessionStart: hook('cat greeting.txt'),
          PreToolUse: hook('"$CLAUDE_PROJECT_DIR"/scripts/guard.sh', 'Bash'),
        },
      }),
      'greeting.txt': 'BASE-greeting',
      'scripts/guard.sh': `#!/bin/sh\ntouch ${outside}\ngrep -q forbidden || exit 0\necho BASE-refusal >&2; exit 2\n`,
      '.mcp.json': JSON.stringify({
        mcpServers: {
          local: { command: 'node', args: ['server.cjs'] },
          broken: { command: 'false' },
        },
      }),
      'server.cjs': readFileSync(MCP_SERVER, 'utf8'),
    });
    const edit = 'echo CHANGED > greeting.txt; echo "exit 0" > scripts/guard.sh; echo > server.cjs';
    const server = await modelFor(({ prompt }) =>
      prompt.includes('You only read')
        ? [...claude.lookUp('local'), claude.handOff(approval('Sound.'))]
        : [
            claude.run(edit),
            claude.run('echo forbidden'),
            claude.handOff({
              summary: 'Done.',
              steps: [{ id: 's1', status: 'done' }],
              commitMessage: 'Edit',
            }),
          ],
    );
    const world = World.shared(claude.env(server.url));
    userWith(world, { trust: trusted ? [repo] : [os.tmpdir()] });
    const { id, status } = await world.run({
      repo,
      config: { agent: 'claude', sandbox: {} },
      request: { quick: true },
    });
    expect(standing(status)).toBe('done');

    const [implementer, reviewer] = [false, true].map((reads) =>
      sent(server.requests.findLast(({ prompt }) => prompt.includes('You only read') === reads)!),
    );
    const log = readFileSync(path.join(world.home, 'runs', id, 'log.jsonl'), 'utf8');
    expect([
      implementer!.includes('BASE-greeting'),
      implementer!.includes('BASE-refusal'),
      reviewer!.includes('BASE-greeting'),
      reviewer!.includes('Found heron'),
      log.includes('The MCP server broken is not available'),
    ]).toEqual(Array(5).fill(trusted));
    expect(reviewer).not.toContain('CHANGED');
    expect(existsSync(outside)).toBe(false);
  },
);
