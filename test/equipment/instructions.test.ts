import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { guidanceOf } from '../../src/activities/equipment/guidance.js';
import {
  changedInstructions,
  instructionsFor,
} from '../../src/activities/equipment/instructions.js';
import { Locks } from '../../src/activities/host/locks.js';
import { instructionsCommit } from '../../src/domain/equipment/given.js';
import { initialState } from '../../src/domain/run/state.js';
import { childSpec } from '../../src/domain/team/child-spec.js';
import { withBaseScripts } from '../../src/equipment/hooks.js';
import { frontMatter, globsIn, importsIn } from '../../src/equipment/markdown.js';
import { Repository } from '../../src/git/repository.js';
import type { RunRequest } from '../../src/request/request.js';
import { buildSpec } from '../../src/request/spec.js';
import { Home } from '../../src/store/home.js';
import { commitFiles, git, makeRepo, userState } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { skill } from './support.js';

const config = path.join(
  writeFiles(scratchDir(), { config: 'agent: none\nagents: { none: { type: worker } }' }),
  'config',
);

async function load(repo: string, request: RunRequest = {}, env = scratchEnv()) {
  const home = new Home(scratchDir());
  const { spec } = await buildSpec(
    { task: 'Do it', repo, config, ...request },
    { env, home, fleet: null },
  );
  const deps = { spec, home, repo: new Repository(spec.repo, env), locks: new Locks() };
  const guidance = await guidanceOf(deps);
  const scopes = Object.fromEntries(
    guidance.instructions.map(({ file, paths }) => [file, paths ?? 'all']),
  );
  return {
    ...guidance,
    deps,
    scopes,
    text: guidance.instructions.map(({ text }) => text).join('\n'),
  };
}

function link(repo: string, links: Record<string, string>) {
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(path.dirname(path.join(repo, name)), { recursive: true });
    symlinkSync(target, path.join(repo, name));
  }
}

test('files, imports and rules are found as the agents find them', async () => {
  const chain = [1, 2, 3, 4, 5].map((n) => [
    `docs/${n}.md`,
    `Step ${n} @${n + 1}.md @../CLAUDE.md`,
  ]);
  const repo = makeRepo({
    'CLAUDE.md': '\uFEFFSee @docs/1.md.\r\nNot `@code.md`, me@code.md or @types/node.\r\n',
    ...Object.fromEntries(chain),
    'code.md': 'Only named',
    'AGENTS.md': 'Overridden',
    'AGENTS.override.md': 'Overrides',
    '.claude/CLAUDE.md': 'Dotted',
    '.claude/rules/deep/all.md': 'For all',
    '.claude/rules/web.md': '---\r\npaths: **/*.{css,html}, web/\r\n---\r\nFor pages',
    '.claude/rules/notes.txt': 'No rule',
    'api/AGENTS.md': 'For the API @style.md',
    'api/style.md': 'Its style',
    'api/.claude/rules/sql.md': '---\npaths:\n  - "*.sql"\n---\nFor queries',
    'web/CLAUDE.md': 'For the web',
  });
  const before = userState(repo);
  const { scopes, warnings } = await load(repo);
  expect(scopes).toEqual({
    ...Object.fromEntries(chain.slice(0, 4).map(([file]) => [file, 'all'])),
    'AGENTS.override.md': 'all',
    'CLAUDE.md': 'all',
    '.claude/CLAUDE.md': 'all',
    '.claude/rules/deep/all.md': 'all',
    '.claude/rules/web.md': ['**/*.{css,html}', '**/web/'],
    'api/AGENTS.md': ['api/'],
    'api/style.md': ['api/'],
    'api/.claude/rules/sql.md': ['api/**/*.sql'],
    'web/CLAUDE.md': ['web/'],
  });
  expect(warnings).toEqual(['docs/5.md is left out: imports go 4 deep at most.']);
  expect((await load(path.join(repo, 'web'))).scopes['web/CLAUDE.md']).toBe('all');
  expect(userState(repo)).toEqual(before);
});

test("a repository's imports and links reach none of the user's files", async () => {
  const env = scratchEnv();
  const home = writeFiles(env.HOME!, {
    'private.md': 'PRIVATE',
    'skill/SKILL.md': skill('a', 'PRIVATE'),
  });
  const repo = makeRepo({
    '.gitignore': '.env\n',
    'CLAUDE.md': `@~/private.md @${home}/private.md @../beside.md @.env @.git/config @linked.md @up/private.md`,
  });
  link(repo, {
    'linked.md': `${home}/private.md`,
    up: home,
    'AGENTS.md': '.env',
    '.claude/skills/a': `${home}/skill`,
    '.claude/rules/loop': '..',
  });
  commitFiles(repo, { '.env': 'PRIVATE', '../beside.md': 'PRIVATE' });
  const { scopes, skills, warnings } = await load(repo, {}, env);
  expect([scopes, skills]).toEqual([{ 'CLAUDE.md': 'all' }, []]);
  expect(warnings).toEqual([
    'AGENTS.md is left out: it links to no file of the repository.',
    expect.stringMatching(/^~\/private.md, which CLAUDE.md imports, is left out.*CLAUDE.local.md/),
    expect.stringMatching(/^..\/beside.md, which/),
    expect.stringMatching(/^linked.md is left out/),
  ]);
});

test("the user's local file may import their own, and gets a tracked one from the base", async () => {
  const env = scratchEnv();
  writeFiles(env.HOME!, { 'mine.md': 'MINE', 'private.md': 'PRIVATE' });
  const repo = makeRepo({ 'shared.md': 'COMMITTED @~/private.md', 'api/a.txt': '' });
  writeFiles(repo, {
    'CLAUDE.local.md': 'LOCAL @~/mine.md @shared.md',
    'api/CLAUDE.local.md': 'NESTED',
    'shared.md': 'EDITED',
  });
  const { text, scopes } = await load(repo, {}, env);
  expect(text.match(/[A-Z]{4,}/g)).toEqual(['LOCAL', 'MINE', 'COMMITTED', 'NESTED']);
  expect(scopes['api/CLAUDE.local.md']).toEqual(['api/']);
});

const CHANGE = {
  'CLAUDE.md': 'CHANGED',
  'CLAUDE.local.md': 'CHANGED',
  'AGENTS.override.md': 'CHANGED',
  '.claude/rules/new.md': 'CHANGED',
  '.claude/skills/new/SKILL.md': skill('new', 'CHANGED'),
};

test.each<[string, boolean, RunRequest]>([
  ['a review panel', true, { task: 'main..work', panel: { template: 'review' } }],
  ['the review of a branch', true, { base: 'main', verify: { ref: 'work', review: true } }],
  ['a run from uncommitted work', false, { dirty: true }],
  ['the review of uncommitted work', false, { verify: { review: true } }],
])(
  "%s takes nothing from the change, though it is in the user's checkout",
  async (_, commits, request) => {
    const repo = makeRepo({ 'CLAUDE.md': 'BASE' });
    git(repo, 'switch', '-c', 'work');
    (commits ? commitFiles : writeFiles)(repo, CHANGE);
    expect(await load(repo, request)).toMatchObject({ text: 'BASE', skills: [] });
  },
);

test("a local file that git has in another spelling, or in a submodule, is not the user's", async () => {
  const env = scratchEnv();
  writeFiles(env.HOME!, { 'private.md': 'PRIVATE' });
  const repo = makeRepo({ 'CLAUDE.md': 'BASE', 'api/a.txt': '' });
  git(repo, 'switch', '-c', 'work');
  git(repo, 'rm', '-r', 'api');
  const other = makeRepo({ 'CLAUDE.local.md': 'SUBMODULE @~/private.md' });
  git(repo, '-c', 'protocol.file.allow=always', 'submodule', 'add', other, 'api');
  commitFiles(repo, { 'claude.local.md': 'SPELT @~/private.md' });
  // What a disk that ignores case shows.
  writeFiles(repo, { 'CLAUDE.local.md': 'SPELT @~/private.md' });
  const request = { base: 'main', verify: { ref: 'work', review: true } };
  expect((await load(repo, request, env)).text).toBe('BASE');
});

test("an ACP reader is kept from the change's instructions, behind a link too, and has the base's", async () => {
  const repo = makeRepo({
    'GEMINI.md': 'Not given, and not changed\r\n',
    'AGENTS.md': 'x'.repeat(40_001),
    'docs/guide.md': 'Before',
    'web/QWEN.md': 'Before',
  });
  link(repo, { 'web/AGENTS.md': '../docs/guide.md' });
  commitFiles(repo, {});
  const { deps } = await load(repo);
  expect(await changedInstructions(deps, repo)).toEqual([]);

  const changed = ['.github/agents.md', 'docs/guide.md', 'notes.txt', 'web/QWEN.md'];
  writeFiles(repo, Object.fromEntries(changed.map((name) => [name, 'CHANGED'])));
  link(repo, { 'api/AGENTS.md': '../notes.txt', 'api/CLAUDE.md': config, 'api/QWEN.md': 'none' });
  expect((await changedInstructions(deps, repo)).sort()).toEqual(
    changed.map((name) => path.join(repo, name)),
  );
});

test("a sub-issue has its lead's instructions, and not those of the work so far", async () => {
  const { spec } = (await load(makeRepo())).deps;
  const project = { worktree: '', setup: [], checks: [], commitStyle: {} as never };
  const part = {
    key: 'a',
    title: 'A',
    body: '',
    after: [],
    owns: [],
    acceptance: [],
    stopConditions: [],
  };
  const start = { base: { commit: 'integrated', tree: '' }, at: '' };
  const child = childSpec({ spec, state: initialState({ spec }), project }, part, start);
  expect(instructionsCommit(child)).toBe(spec.base.commit);
});

test('skills are copied with their files, through links inside the repository', async () => {
  const repo = makeRepo({
    '.gitattributes': '.agents export-ignore\n',
    'AGENTS.md': 'Shared',
    '.agents/skills/release/SKILL.md': '---\ndescription: Use when: releasing\n---\nRun tag.sh',
    '.agents/skills/release/tag.sh': '#!/bin/sh\n',
    '.agents/skills/deploy/SKILL.md': skill('deploy', 'D', 'disable-model-invocation: true\n'),
    '.agents/skills/wipe/SKILL.md': skill('wipe', 'W', 'disable-model-invocation: True\n'),
    'api/.codex/skills/query/SKILL.md': skill('query', 'Q'),
  });
  link(repo, { 'CLAUDE.md': 'AGENTS.md', '.claude/skills': '../.agents/skills' });
  commitFiles(repo, {});
  const { skills, scopes } = await load(repo);
  expect(scopes).toEqual({ 'AGENTS.md': 'all' });
  expect(skills).toMatchObject([
    { name: 'release', description: 'Use when: releasing' },
    { name: 'query', scope: 'api' },
  ]);
  expect(statSync(path.join(skills[0]!.file, '../tag.sh')).mode & 0o100).toBeTruthy();
});

test('a prompt holds what bears on the work and fits, and names the rest', async () => {
  const large = ['a', 'b', 'c', 'd'].map((name) => [
    `.claude/rules/${name}.md`,
    name.repeat(35_000),
  ]);
  const small = makeRepo({ 'api/CLAUDE.md': 'API', 'web/CLAUDE.md': 'WEB' });
  const { deps } = await load(small);
  const state = initialState({ spec: deps.spec });
  const exploration = { locations: [{ path: 'api/a.ts', why: '' }] } as never;
  const { instructions, moreInstructions } = await instructionsFor(deps, { ...state, exploration });
  expect(instructions).toMatchObject([{ text: 'API' }]);
  expect(moreInstructions!.map(({ copy }) => readFileSync(copy, 'utf8'))).toEqual(['WEB']);

  const repo = makeRepo({ ...Object.fromEntries(large), 'x/AGENTS.md': 'x'.repeat(40_001) });
  writeFileSync(path.join(repo, 'CLAUDE.md'), 'x'.repeat(1_000_001));
  commitFiles(repo, {});
  const loaded = await load(repo);
  expect(
    (await instructionsFor(loaded.deps, initialState({ spec: loaded.deps.spec }))).instructions,
  ).toHaveLength(3);
  expect(loaded.warnings).toEqual([
    'CLAUDE.md is left out: it is over 1000000 bytes.',
    'The end of x/AGENTS.md is left out: it is over 40000 characters.',
  ]);
});

test('any text is read as Markdown without a fault, and code imports nothing', async () => {
  const piece = fc.oneof(
    fc.constantFrom('---\n', 'paths: ', '@a', ' ', '\n', '*', '- ', '{', ',', '"'),
    fc.string(),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece), async (pieces) => {
      const text = pieces.join('');
      const { fields, body } = frontMatter(text);
      expect(text.endsWith(body)).toBe(true);
      expect(globsIn(fields.paths).every((glob) => glob.trim())).toBe(true);
      expect(await importsIn(`~~~~~~~~~~\n${text}\n~~~~~~~~~~`)).toEqual([]);
    }),
  );
});

test.each([
  ['"$CLAUDE_PROJECT_DIR"/.claude/a.sh', '"$QUINTET_BASE_DIR"/.claude/a.sh'],
  [
    'sh "${CLAUDE_PROJECT_DIR}/.claude/a.sh" src/b.ts',
    'sh "${QUINTET_BASE_DIR}/.claude/a.sh" src/b.ts',
  ],
  [
    'cd "$CLAUDE_PROJECT_DIR" && .claude/a.sh',
    'cd "$CLAUDE_PROJECT_DIR" && "$QUINTET_BASE_DIR"/.claude/a.sh',
  ],
])("the hook %s gets the base's script", (command, expected) => {
  expect(withBaseScripts(command, (file) => file === '.claude/a.sh')).toBe(expected);
});
