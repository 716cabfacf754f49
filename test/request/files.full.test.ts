// A file that a person wrote is read as written, or is named as one that cannot be.
import { symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { diagnoseProject } from '../../src/request/setup/doctor.js';
import { readGraph } from '../../src/request/files/graph-file.js';
import { writeConfig } from '../../src/request/setup/init.js';
import { buildSpec } from '../../src/request/spec.js';
import type { RunRequest } from '../../src/request/request.js';
import { Home } from '../../src/store/home.js';
import { commitFiles, makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { CLI, standing, World } from '../support/world.js';

const CONFIG = 'agent: none\nagents: { none: { type: command, command: ["true"] } }\n';
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const read = (request: RunRequest) =>
  buildSpec(
    { task: 'x', ...request },
    { env: scratchEnv(), home: new Home(scratchDir()), fleet: null },
  );

describe('the configuration', () => {
  test.each([
    ['Quintet.yaml', 'Rename it'],
    ['QUINTET.YML', 'Rename it'],
    ['.quintet.yaml', 'Rename it'],
    ['quintet.yaml.txt', 'Rename it'],
    ['quintet.config.yml', 'Rename it'],
    ['api/quintet.yaml', 'Move it'],
    ['api/src/.quintet.yml', 'Move it'],
  ])('named %s is refused', async (name, mend) => {
    const repo = makeRepo({ [name]: CONFIG, 'api/src/a.ts': '' });
    const refusal = new RegExp(`${name}, which Quintet does not read. ${mend}`);
    await expect(read({ repo: path.join(repo, 'api/src') })).rejects.toThrow(refusal);
    await expect(writeConfig(path.join(repo, 'api/src'), scratchEnv())).rejects.toThrow(refusal);
  });

  test('has its lookalikes pointed out, unless --config chose it', async () => {
    const root = makeRepo({ 'quintet.yaml': CONFIG, 'quintet.json': '', 'api/quintet.yaml': '' });
    const repo = path.join(root, 'api');
    expect((await read({ repo })).notices).toEqual([
      expect.stringMatching(/^quintet.json is not read/),
      expect.stringMatching(/^api\/quintet.yaml is not read/),
    ]);
    expect((await read({ repo, config: path.join(root, 'quintet.yaml') })).notices).toEqual([]);
    const noted = (await diagnoseProject({ repo }, scratchEnv())).map(({ detail }) => detail);
    expect(noted).toContainEqual(expect.stringMatching(/^api\/quintet.yaml is not read/));
  });

  test('is refused as a link that leads nowhere', async () => {
    const repo = makeRepo();
    symlinkSync('gone.yaml', path.join(repo, 'quintet.yaml'));
    await expect(read({ repo })).rejects.toThrow(/quintet.yaml: it does not exist/);
  });

  test("of a URL is held to the same rules as a checkout's", async () => {
    const repo = makeRepo({ 'Quintet.yaml': CONFIG });
    const request = { repo: `file://${repo}`, panel: { template: 'research' } } as const;
    await expect(read(request)).rejects.toThrow('Found Quintet.yaml');
    for (const bytes of [utf16(CONFIG), Buffer.from(`${CONFIG}setup: café`, 'latin1')]) {
      writeFileSync(path.join(repo, 'quintet.yaml'), bytes);
      commitFiles(repo, {});
      await expect(read(request)).rejects.toThrow(/quintet.yaml: it is not UTF-8/);
    }
  });
});

describe('a graph', () => {
  const aliases = (level: number) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]\n`;

  test.each([
    ['brackets', '['.repeat(200_000), 'nested'],
    ['dashes', '- '.repeat(200_000), 'nested'],
    ['commas', `[${','.repeat(400_000)}]`, 'words and marks'],
    ['entries', `[${'a,'.repeat(200_000)}]`, 'entries'],
    ['closing brackets', ']'.repeat(190_000), 'line 1'],
    ['bad escapes', `a: "${'\\q'.repeat(200_000)}"`, 'line 1'],
    ['aliases of nothing', `a0: &a0 []\n${[...Array(12).keys()].map(aliases).join('')}`, 'aliases'],
    [
      'many wrong values',
      `subIssues:\n- &a { owns: [${'[],'.repeat(1900)}] }\n${'- *a\n'.repeat(1200)}`,
      'aliases',
    ],
    ['an alias of itself', 'a: &a [*a]', 'aliases'],
  ])('of %s is refused in a small heap', async (_, text, cause) => {
    const file = path.join(writeFiles(scratchDir(), { 'graph.yaml': text }), 'graph.yaml');
    const { exitCode, stderr } = await execa(
      process.execPath,
      ['--max-old-space-size=200', CLI, 'run', '--graph', file],
      {
        env: scratchEnv(),
        extendEnv: false,
        cwd: path.dirname(file),
        reject: false,
        timeout: 30_000,
      },
    );
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(`${file}.*${cause}`)]);
    expect(stderr.length).toBeLessThan(1000);
  });

  test('may use one anchor in each of its 200 sub-issues', async () => {
    const parts = [...Array(200).keys()].map(
      (n) =>
        `- { key: k${n}, title: T, owns: [d${n}/**], acceptance: ${n ? '*a' : '&a [Works]'} }\n`,
    );
    const dir = writeFiles(scratchDir(), { graph: `title: All\nsubIssues:\n${parts.join('')}` });
    expect((await readGraph(path.join(dir, 'graph'))).subIssues[199]?.acceptance).toEqual([
      'Works',
    ]);
  });
});

test('memory and instructions that are not UTF-8 reach no prompt, and are named', async () => {
  const world = World.shared();
  const repo = makeRepo({ 'CLAUDE.md': '\uFEFFUse tabs.\r\n' });
  writeFileSync(path.join(repo, 'AGENTS.md'), utf16('Never use spaces.'));
  writeFileSync(path.join(repo, 'CONTRIBUTING.md'), Buffer.from('Soyez précis.', 'latin1'));
  commitFiles(repo, {});
  const folder = (await world.client.machine.memory('change')).folder('project', `${repo}/.git`);
  writeFiles(folder, { 'good.md': 'Prefer small files.' });
  writeFileSync(path.join(folder, 'notepad.md'), utf16('Write in British English.'));
  writeFileSync(path.join(folder, 'unmarked.md'), Buffer.from('Keep it short.', 'utf16le'));

  const { status, agent } = await world.run({ repo, request: { yes: false } });
  expect(standing(status)).toBe('plan');
  expect(status.warnings).toEqual(
    ['AGENTS.md', 'CONTRIBUTING.md', 'notepad.md', 'unmarked.md'].map((name) =>
      expect.stringMatching(`${name} is left out: it is not UTF-8`),
    ),
  );
  expect(agent.prompt('planner')).toMatch(/Use tabs[^]*Prefer small|Prefer small[^]*Use tabs/);
  expect(agent.prompt('planner')).not.toMatch(/\uFFFD|\0/);
  const { stdout, stderr } = await world.cli(['memory', 'list', '--json']);
  expect(stderr).toContain(path.join(folder, 'notepad.md'));
  expect(stdout).not.toContain('notepad.md');
  await world.client.cancel(status.id);
});
