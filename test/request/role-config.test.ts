// Who plays each role, as the CLI decides it before anything starts.
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { modelFault } from '../../src/agents/acp/session.js';
import { configSchema } from '../../src/domain/config.js';
import { InputError } from '../../src/domain/errors.js';
import { checkedRoles } from '../../src/request/role-config.js';
import { parseModelProfile } from '../../src/request/files/model-profile.js';
import { codexEnv } from '../support/agent-programs.js';
import { startModelServer } from '../support/model-server.js';
import { makeRepo } from '../support/repo.js';
import { atEnd, scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { World } from '../support/world.js';
import { smallAcpAgent } from '../agents/subjects.js';

/** Passes for either program. */
const FINE = '#!/bin/sh\n[ "$1" != --version ] || { echo "codex-cli 9.0.0 (Claude Code)"; exit; }';

function cast(config: object, request = {}, programs: Record<string, string> = {}) {
  const env = scratchEnv({ PATH: writeFiles(scratchDir(), programs) });
  return checkedRoles(configSchema.parse(config), request, { env, repo: scratchDir() });
}

function profileFile(profile: object): string {
  const text = `\uFEFF${JSON.stringify({ schema_version: 1, ...profile }, null, 2).replaceAll('\n', '\r\n')}`;
  return path.join(writeFiles(scratchDir(), { 'models.json': text }), 'models.json');
}

describe('with no agent configured', () => {
  test.each<[Record<string, string>, string, RegExp]>([
    [{ claude: FINE, codex: FINE }, 'claude', /uses Claude Code \(\/.*claude\)/],
    [{ codex: FINE }, 'codex', /uses Codex \(\/.*codex\)/],
    [{}, 'claude', /its own copy of Claude Code/],
  ])('and %j installed, %s plays', async (programs, type, notice) => {
    const { roles, notices } = await cast({}, {}, programs);
    expect(roles.planner.agent.type).toBe(type);
    expect(notices).toEqual([expect.stringMatching(notice)]);
  });
});

describe('before a run', () => {
  test('a chosen agent is never replaced by one that is installed', async () => {
    await expect(cast({ agent: 'codex' }, {}, { claude: FINE })).rejects.toThrow(
      'Codex was not found',
    );
  });

  test('the person is told when an old claude gives way to the bundled one', async () => {
    const claude = '#!/bin/sh\necho "2.1.290 (Claude Code)"';
    const { notices } = await cast({ agent: 'claude' }, {}, { claude });
    expect(notices).toEqual([expect.stringMatching(/2\.1\.290.*its own copy/)]);
  });

  test('a Codex whose sandbox does not work is refused', async () => {
    const codex = `${FINE}\necho "bwrap: No permissions" >&2; exit 1`;
    await expect(cast({ agent: 'codex' }, {}, { codex })).rejects.toThrow(
      /sandbox.*No permissions/,
    );
  });

  test('a budget in dollars is said not to cover an agent that reports no cost', async () => {
    const config = { agent: 'claude', roles: { reviewer: { agent: 'codex' } } };
    expect((await cast(config, {}, { codex: FINE })).notices).toEqual([]);
    expect((await cast(config, { budget: 5 }, { codex: FINE })).notices).toEqual([
      expect.stringMatching(/^The agent "codex" reports no cost.*--budget-tokens/),
    ]);
  });

  test('a model that an ACP agent lacks is answered with those like it', () => {
    expect(modelFault('big', ['a/big', 'a/small'])?.join(' ')).toMatch(
      /no model "big".*: a\/big\.$/,
    );
  });
});

describe('a model profile', () => {
  test('entries win even when null, and its default fills the rest', async () => {
    const modelProfile = profileFile({
      default_model: 'usual',
      roles: { Raana: 'quick', Soyo: null, Taki: 'any', lead: 'wise', panelist: null },
    });
    const config = {
      agent: 'claude',
      roles: { reviewer: { model: 'x' }, planner: { model: 'own' } },
    };

    const { roles, notices } = await cast(config, { modelProfile });

    expect(roles).toMatchObject({
      explorer: { model: 'quick' },
      planner: { model: 'own' },
      implementer: { model: 'usual' },
      reviewer: { model: null },
    });
    expect(notices).toEqual([expect.stringMatching(/"Taki".*verifier needs no model/)]);
  });

  test.each([
    ['{"schema_version": 2}', /schema_version/],
    ['{"roles": {}}', /schema_version/],
    ['{"schema_version": 1, "default": "a"}', /"default"/],
    ['{"schema_version": 1, "roles": {"Sakiko": "a"}}', /"Sakiko" is no role/],
    ['{"schema_version": 1, "roles": {"constructor": "a"}}', /"constructor" is no role/],
    ['{"schema_version": 1, "roles": {"Anon": "a", "implementer": "b"}}', /second time/],
    ['{"schema_version": 1, "roles": {"Anon": " "}}', /roles.Anon/],
    ['{"schema_version": 1,}', /not JSON/],
    ['[]', /expected object/],
  ])('%s is refused', (text, message) => {
    expect(() => parseModelProfile(text, 'f')).toThrow(InputError);
    expect(() => parseModelProfile(text, 'f')).toThrow(message);
  });
});

const server = await startModelServer(() => ({ type: 'hang' }));
atEnd(() => server.close());

describe('the CLI', () => {
  const world = new World(codexEnv(server.url));
  const repoWith = (command: string[]) =>
    makeRepo({
      'quintet.yaml': JSON.stringify({
        agents: { small: { type: 'acp', command } },
        roles: { reviewer: { agent: 'small' } },
      }),
    });

  test.each([
    ['cannot take the model', smallAcpAgent(), /"small".*cannot take "big"/s],
    ['is signed out', smallAcpAgent('signed-out'), /"small".*Sign in/s],
    ['does not speak ACP', ['sh', '-c', 'echo no such flag >&2; exit 3'], /code 3.*no such flag/s],
  ])('exits with 2 for an agent that %s', async (_, command, message) => {
    const cwd = path.dirname(profileFile({ roles: { Soyo: 'big' } }));
    const args = ['run', 'Go', '--repo', repoWith(command), '--model-profile', 'models.json'];
    const { exitCode, stderr } = await world.cli(args, { cwd });
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
  });

  test("doctor shows each agent's version, sandbox and capabilities", async () => {
    const { stdout } = await world.cli(['doctor', '--json'], { cwd: repoWith(smallAcpAgent()) });
    const { checks } = JSON.parse(stdout) as { checks: { name: string; detail: string }[] };
    const about = (name: string) =>
      checks.flatMap((check) => (check.name === name ? check.detail : [])).join('\n');

    expect(about('agent')).toContain('uses Codex');
    expect(about('agent codex')).toMatch(
      /codex \d+\.\d+\.\d+; sandbox: (bubblewrap|seatbelt)\. Can .*read-only.* Cannot report cost\./,
    );
    expect(about('agent small')).toMatch(
      /sandbox: (bubblewrap|seatbelt).*Cannot take a model, resume.*a new one/s,
    );
  });
});
