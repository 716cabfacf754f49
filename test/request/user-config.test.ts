import path from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readConfig } from '../../src/request/files/config-file.js';
import { overlay } from '../../src/request/files/config-layers.js';
import { diagnoseProject } from '../../src/request/setup/doctor.js';
import { buildSpec } from '../../src/request/spec.js';
import { Home } from '../../src/store/home.js';
import { makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

const OWN = `agent: mine
agents:
  mine: { type: command, command: [node], sandbox: true }
  spare: { type: command, command: [sh] }
roles:
  planner: { model: large }
  reviewer: { agent: spare, model: only-for-spare }
copy: [.env]
limits: { rounds: 2, budgetUsd: 5, idle: 1m }
`;
const PROJECTS = `agents:
  mine: { type: command, command: [sh] }
roles:
  planner: { escalateTo: larger }
  reviewer: { agent: mine }
copy: []
limits: { rounds: 3, budgetUsd: 7 }
`;

function userWith(text: string, name = 'config.yaml') {
  const env = scratchEnv();
  writeFiles(env.HOME!, { [`.config/quintet/${name}`]: text });
  return { env, file: path.join(env.HOME!, '.config/quintet', name) };
}

test("a flag wins over the repository's file, and that over the user's", async () => {
  const { env, file } = userWith(`\uFEFF${OWN.replaceAll('\n', '\r\n')}`);
  const repo = makeRepo({ 'quintet.yaml': PROJECTS });
  const context = { env, home: new Home(scratchDir()), fleet: null };
  const { spec } = await buildSpec({ task: 'Do it', repo, budget: 9 }, context);
  expect(spec).toMatchObject({ copy: [], limits: { budgetUsd: 9, rounds: 3, idleMs: 60_000 } });
  expect(spec.roles.planner).toMatchObject({ model: 'large', escalateTo: 'larger' });
  expect(spec.roles.planner.agent).toEqual({ name: 'mine', type: 'command', command: ['sh'] });
  expect(spec.roles.reviewer).toMatchObject({ agent: { name: 'mine' }, model: null });

  const byUrl = await buildSpec({ task: 'Do it', repo: `file://${repo}` }, withIdentity(context));
  expect(byUrl.spec.limits).toMatchObject({ budgetUsd: 7, idleMs: 60_000 });
  expect(await diagnoseProject({ repo }, env)).toContainEqual({
    name: 'read from',
    level: 'ok',
    detail: `${repo}/quintet.yaml, over ${file}`,
  });
});

function withIdentity<Context extends { env: Record<string, string> }>(context: Context) {
  writeFiles(context.env.HOME!, { '.gitconfig': '[user]\nname = A\nemail = a@example.com\n' });
  return context;
}

test('it is found under XDG_CONFIG_HOME, and serves a repository with no file', async () => {
  const XDG_CONFIG_HOME = writeFiles(scratchDir(), { 'quintet/config.yaml': OWN });
  const config = await readConfig(scratchDir(), scratchEnv({ XDG_CONFIG_HOME }));
  expect(config).toMatchObject({ agent: 'mine', limits: { rounds: 2 } });
});

test('a fault names the file that has it, also where the other file hides it', async () => {
  const { env, file } = userWith('limits: { rounds: many }');
  const root = writeFiles(scratchDir(), { 'quintet.yaml': 'limits: { rounds: 2 }' });
  await expect(readConfig(root, env)).rejects.toThrow(`${file} is not a valid configuration`);
  writeFiles(root, { 'quintet.yaml': 'limts: {}' });
  await expect(readConfig(root, userWith(OWN).env)).rejects.toThrow(`${root}/quintet.yaml is not`);
  await expect(readConfig(scratchDir(), userWith(OWN, 'config.yml').env)).rejects.toThrow(
    /config\.yml, which Quintet does not read\. Rename it to config\.yaml/,
  );
});

test("the user's model does not go to the repository's agent, nor their forge's address to its forge", () => {
  const forge = { type: 'gitea', url: 'https://git.example.com' };
  const roles = { planner: { model: 'opus' }, reviewer: { agent: 'claude', model: 'opus' } };
  const project = { agent: 'codex', forge: { type: 'github' } };
  expect(overlay({ agent: 'claude', roles, forge }, project)).toEqual({
    ...project,
    roles: { ...roles, planner: {} },
  });
});

test('an empty file changes nothing, on either side, and neither does the same file', () => {
  fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })), (data) => {
      for (const merged of [overlay(data, {}), overlay({}, data), overlay(data, data)]) {
        expect(JSON.stringify(merged)).toBe(JSON.stringify(data));
      }
    }),
  );
});
