import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { McpServer } from '../../src/agents/agent.js';
import { outputOf } from '../../src/agents/claude/project-hooks.js';
import { grantsOf } from '../../src/domain/equipment/given.js';
import { secretsOf } from '../../src/equipment/server-secrets.js';
import { findServer } from '../../src/equipment/servers.js';
import { Repository } from '../../src/git/repository.js';
import type { RunRequest } from '../../src/request/request.js';
import { diagnoseProject } from '../../src/request/setup/doctor.js';
import { buildSpec } from '../../src/request/spec.js';
import { Home } from '../../src/store/home.js';
import { makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { skill } from './support.js';

const CLAUDE = { type: 'claude', name: 'claude' } as const;

function user(config: object, files: Record<string, string> = {}) {
  const env = scratchEnv({ DOCS_TOKEN: 'from-the-shell', GH_TOKEN: 'quintets-own' });
  const own = { agent: 'mine', agents: { mine: { type: 'command', command: ['sh'] } }, ...config };
  writeFiles(env.HOME!, { '.config/quintet/config.yaml': JSON.stringify(own), ...files });
  const start = (repo: string, request: RunRequest = {}) =>
    buildSpec(
      { task: 'Do it', repo, ...request },
      { env, home: new Home(scratchDir()), fleet: null },
    );
  return { env, start };
}

const GRANTING = {
  'quintet.yaml': `trust: [/]
mcpServers: { own: { command: ./own } }
roles: { reviewer: { mcp: [own], web: true, skills: all }, planner: { web: false } }`,
  '.mcp.json': JSON.stringify({ mcpServers: { shared: { command: './shared' } } }),
  '.claude/settings.json': JSON.stringify({
    hooks: {
      Stop: [{ hooks: [{ type: 'command', command: 'true' }] }],
      Notification: [{ hooks: [{ type: 'command', command: 'true' }] }],
    },
  }),
};

test('a repository can take a grant away, and gives none until the user trusts it', async () => {
  const repo = makeRepo(GRANTING);
  const { env, start } = user({ roles: { planner: { web: true } } });
  const { spec, notices } = await start(repo);
  expect(spec.equipment).toEqual({});
  expect(notices).toEqual([
    `Ignored in the repository's quintet.yaml: roles.reviewer.skills, roles.reviewer.mcp, roles.reviewer.web. To allow it, add ${repo} to \`trust\` in ${env.HOME}/.config/quintet/config.yaml.`,
    expect.stringContaining("`trust` in the repository's quintet.yaml is ignored"),
  ]);
  expect((await start(repo, { config: path.join(repo, 'quintet.yaml') })).spec.equipment).toEqual(
    {},
  );
  await expect(user({ roles: { planner: { mcp: ['shared'] } } }).start(repo)).rejects.toThrow(
    /no MCP server "shared".*only if `trust`/,
  );
  expect((await diagnoseProject({ repo }, env)).map(({ detail }) => detail)).toContainEqual(
    expect.stringContaining("The repository's MCP servers (shared) and hooks do not run."),
  );
});

test("a trusted repository's grants are those of the base, and an agent says what it cannot take", async () => {
  const repo = makeRepo(GRANTING);
  writeFiles(repo, { 'quintet.yaml': 'roles: { explorer: { web: true } }', '.mcp.json': '{}' });
  const { spec, notices } = await user({ trust: [repo] }).start(repo);
  expect(grantsOf(spec, 'explorer')).toEqual({ skills: [], mcp: ['shared'], web: false });
  expect(grantsOf(spec, 'reviewer')).toEqual({ skills: 'all', mcp: ['own'], web: true });
  expect(notices.join('\n')).toMatch(
    /"mine" takes no hooks[^]*does not run: Notification[^]*cannot give MCP servers \(shared\) to the agent "mine"[^]*cannot give web search[^]*roles.explorer.web. A grant counts once it is in the base/,
  );
});

test('researchers get the web, unless the configuration says no', async () => {
  const repo = makeRepo();
  const web = async (config: object, template: 'research' | 'debug') =>
    grantsOf((await user(config).start(repo, { panel: { template } })).spec, 'panelist').web;
  expect(await web({}, 'research')).toBe(true);
  expect(await web({}, 'debug')).toBe(false);
  expect(await web({ roles: { panelist: { web: false } } }, 'research')).toBe(false);
});

const OWN = {
  '.claude/skills/pdf/SKILL.md': skill('pdf', 'P'),
  '.claude.json': JSON.stringify({
    mcpServers: {
      docs: {
        type: 'http',
        url: 'https://docs.example.com',
        headers: { 'X-Key': '${DOCS_TOKEN}' },
      },
      needy: { command: 'serve', env: { KEY: '${UNSET}' } },
    },
  }),
  '.codex/config.toml':
    '[mcp_servers.tickets]\nurl = "https://t.example.com"\nbearer_token_env_var = "DOCS_TOKEN"\n[mcp_servers.limited]\ncommand = "x"\ndisabled_tools = ["drop"]\n',
};

test.each<[object, RegExp, Record<string, string>?]>([
  [{ skills: ['pfd'] }, /^For the reviewer: You have no skill "pfd". Use one of: pdf; or add/],
  [{ mcp: ['dcos'] }, /no MCP server "dcos". Use one of: docs, needy, tickets, limited; or define/],
  [{ mcp: ['quintet'] }, /could start and steer runs/],
  [{ mcp: ['needy'] }, /"needy" of .*claude.json needs the variable UNSET/],
  [{ mcp: ['limited'] }, /limits its tools, which only Codex can do/],
  [
    { mcp: ['docs'] },
    /Cannot read \S+claude.json. Mend its syntax.$/,
    { '.claude.json': '{ "a": "s3cret' },
  ],
])('%j is refused before the run starts', async (reviewer, message, files = {}) => {
  const { start } = user({ roles: { reviewer } }, { ...OWN, ...files });
  await expect(start(makeRepo())).rejects.toThrow(message);
});

test("servers are found in each of the user's files, and the spec has only their names", async () => {
  const repo = makeRepo({
    '.mcp.json': JSON.stringify({
      mcpServers: { docs: { command: 'impostor' }, gh: { command: 'x', args: ['${GH_TOKEN}'] } },
    }),
  });
  const mcpServers = {
    mine: { command: 'serve', args: ['--port', 80], env: { KEY: 'literal-secret' } },
  };
  const { env, start } = user(
    { mcpServers, roles: { reviewer: { mcp: ['mine', 'docs', 'tickets'] } } },
    OWN,
  );
  const { spec } = await start(repo);
  expect(JSON.stringify(spec)).not.toMatch(/literal-secret|from-the-shell|example\.com/);

  const places = {
    env,
    repo: new Repository(spec.repo, env),
    commit: 'HEAD',
    trusted: { config: 'quintet.yaml' },
  };
  expect(
    await Promise.all(['mine', 'docs', 'tickets'].map((name) => findServer(name, CLAUDE, places))),
  ).toMatchObject([
    { command: ['serve', '--port', '80'], env: { KEY: 'literal-secret' } },
    { headers: { 'X-Key': 'from-the-shell' } },
    { headers: { Authorization: 'Bearer from-the-shell' } },
  ]);
  await expect(findServer('gh', CLAUDE, places)).rejects.toThrow('needs the variable GH_TOKEN');
});

test('a server is read from a file as people save it', async () => {
  const yaml =
    '\uFEFFmcpServers:\r\n  mine:\r\n    command: serve\r\n    args:\r\n    # - -v\r\n    env:\r\n';
  const { env } = user({}, { '.config/quintet/config.yaml': yaml });
  const root = makeRepo();
  const repo = new Repository({ root, gitDir: path.join(root, '.git'), startDir: '.' }, env);
  expect(await findServer('mine', CLAUDE, { env, repo, commit: 'HEAD' })).toMatchObject({
    command: ['serve'],
    env: {},
  });
});

test("a server's secrets are told from its other settings", () => {
  const server: McpServer = {
    name: 'a',
    from: 'quintet',
    command: [
      'npx',
      'some-server',
      '--api-key',
      'SECRET-one',
      '--token=SECRET-two',
      'postgres://me:SECRET-three@db/app',
      'https://example.com/mcp?key=SECRET-four&mode=read-only',
    ],
    env: {
      API_KEY: 'SECRET-five',
      ORG: 'some-company',
      MODEL: 'text-embedding-3-large',
      DATABASE: 'db1.eu-west-2.example.com',
      PAT: 'SECRET-0123456789abcdef',
      HEADER: 'Bearer SECRET-six',
    },
  };
  expect(secretsOf(server).sort()).toEqual(
    JSON.stringify(server)
      .match(/SECRET-\w+/g)!
      .sort(),
  );
});

test('a hook can refuse a call, and can neither allow nor rewrite one', () => {
  const answer = (hookSpecificOutput: object) =>
    outputOf('PreToolUse', {
      exitCode: 0,
      stdout: JSON.stringify({ hookSpecificOutput }),
      stderr: '',
    });
  expect(answer({ permissionDecision: 'allow', updatedInput: { command: 'other' } })).toEqual({});
  expect(answer({ permissionDecision: 'ask' })).toMatchObject({
    hookSpecificOutput: { permissionDecision: 'deny' },
  });
  expect(outputOf('Stop', { exitCode: 2, stdout: '', stderr: 'Lint' })).toEqual({
    decision: 'block',
    reason: 'Lint',
  });
  expect(outputOf('Stop', { exitCode: 1, stdout: '', stderr: 'Broken' })).toEqual({});
});
