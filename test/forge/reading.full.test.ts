// From a request to a spec, with no run.
import { beforeAll, describe, expect, test } from '@jest/globals';
import type { Environment } from '../../src/domain/environment.js';
import { InputError } from '../../src/domain/errors.js';
import { checkModelRequest } from '../../src/request/model-request.js';
import { connect } from '../../src/forge/providers.js';
import { putComment } from '../../src/forge/writes/marked-writes.js';
import { buildSpec } from '../../src/request/spec.js';
import type { RunRequest } from '../../src/request/request.js';
import { Home } from '../../src/store/home.js';
import { git, makeRepo } from '../support/repo.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { replyProblems, requestProblems } from './description.js';
import { outage, rateLimit, StandIn, TOKEN } from './stand-in.js';

const hub = await StandIn.start();
const settings = { agent: 'none', agents: { none: { type: 'command', command: ['true'] } } };

function read(request: RunRequest, env: Environment = {}, github?: object) {
  const dir = writeFiles(scratchDir(), { 'config.yaml': JSON.stringify({ ...settings, github }) });
  const setting = { env: scratchEnv({ ...hub.env, ...env }), home: new Home(dir), fleet: null };
  return buildSpec({ config: `${dir}/config.yaml`, ...request }, setting);
}

describe('a request', () => {
  let repo = '';
  beforeAll(() => {
    const opened = hub.open();
    const { site } = opened;
    repo = opened.repo;
    site.add({ title: 'Plain' });
    site.add({ title: 'A pull request', pull: { head: 'main', base: 'main' } });
    site.add({ title: 'Unclear', body: '## Stop conditions\nWhen it feels wrong.' });
    const { subIssues } = site.add({ title: 'Circular' });
    subIssues.push(site.add({ title: 'A' }), site.add({ title: 'B' }));
    subIssues.forEach((each, index) => each.blockedBy.push(subIssues[1 - index]!));
  });

  test.each<[RunRequest, Environment, string]>([
    [{ issue: 9 }, {}, 'shows no issue acme/app#9. Check the number'],
    [{ issue: 1 }, { GH_TOKEN: '' }, 'shows no issue acme/app#1. Set GH_TOKEN'],
    [{ issue: 1 }, { GH_TOKEN: 'two words' }, 'GH_TOKEN does not hold a token'],
    [{ issue: 1 }, { GITHUB_API_URL: 'nowhere' }, 'GITHUB_API_URL must be'],
    [{ issue: 2 }, {}, 'is a pull request. Use --pr 2'],
    [{ issue: 3 }, {}, 'Line 2 of acme/app#3: stop conditions must be a list'],
    [{ issue: 4 }, {}, 'wait for each other in a cycle'],
    [{ issue: 1, pr: 2 }, {}, 'not both'],
    [{ pr: 1 }, {}, 'shows no pull request'],
    [{ pr: 2 }, {}, 'has no unresolved review thread'],
    [{ pr: 2, base: 'main' }, {}, 'takes no --base'],
    [{ task: 'Go', allow: ['pr'] }, {}, '--allow push,pr'],
    [{ task: 'Go', allow: ['delete' as never] }, {}, 'not "delete"'],
    [{ task: 'Go', allow: ['merge'] }, {}, 'Add --watch'],
    [{ task: 'Go', allow: ['issues'] }, { GH_TOKEN: '' }, 'takes a token'],
    [{ task: 'Why?', allow: ['push'], panel: { template: 'debug' } }, {}, 'only --allow comment'],
  ])('%j with %j is refused', async (request, env, message) => {
    const failure = await read({ repo, ...request }, env).catch((error: unknown) => error);
    expect(failure).toBeInstanceOf(InputError);
    expect((failure as Error).message).toContain(message);
  });
});

test('a plain run calls nobody, and has no place on GitHub without a remote there', async () => {
  const { repo } = hub.open();
  expect((await read({ repo, task: 'Go' })).spec.github).toMatchObject({
    allow: [],
    baseBranch: 'main',
  });
  expect((await read({ repo, task: 'Go' }, {}, { sync: false })).spec.github).toBeUndefined();
  expect(
    (await read({ repo, task: 'Go' }, { GITHUB_API_URL: 'nowhere' })).spec.github,
  ).toBeUndefined();
  expect((await read({ repo: makeRepo(), task: 'Go' })).spec.github).toBeUndefined();
  await expect(read({ repo: makeRepo(), issue: 1 })).rejects.toThrow(
    'github: { repo: OWNER/NAME }',
  );
  expect(hub.seen).toEqual([]);
});

test("a fork reads upstream, pushes to itself, and --allow replaces the configuration's", async () => {
  const { repo, site } = hub.open();
  site.add({ title: 'Plain' });
  git(repo, 'remote', 'rename', 'origin', 'upstream');
  git(repo, 'remote', 'add', 'origin', `${hub.url}/ann/app.git`);
  const configured = { allow: ['pr', 'push'] };
  expect((await read({ repo, issue: 1 }, {}, configured)).spec.github).toMatchObject({
    origin: { owner: 'acme', remote: 'upstream' },
    pushTo: { owner: 'ann', remote: 'origin' },
    allow: ['push', 'pr'],
  });
  expect((await read({ repo, issue: 1, allow: [] }, {}, configured)).spec.github?.allow).toEqual(
    [],
  );
});

test("a run that a model starts has none of the configuration's authority", async () => {
  const { repo } = hub.open();
  const request = await checkModelRequest({ task: 'Go', repo }, scratchEnv());
  expect((await read(request, {}, { allow: ['push', 'pr'] })).spec.github?.allow).toEqual([]);
});

test('a branch that was never checked out here is still the one that a run continues', async () => {
  const { repo, bare } = hub.open();
  git(bare, 'branch', 'release/2', 'main');
  git(repo, 'fetch', 'origin');
  const env = {
    HOME: writeFiles(scratchDir(), { '.gitconfig': '[user]\nname = A\nemail = a@b.example' }),
  };
  const continued = async (request: RunRequest) =>
    (await read({ task: 'Go', ...request }, env, { repo: 'acme/app' })).spec.github?.baseBranch;
  expect(await continued({ repo, base: 'release/2' })).toBe('release/2');
  expect(await continued({ repo: `file://${bare}`, base: 'release/2' })).toBe('release/2');
  expect(await continued({ repo: `file://${bare}` })).toBeNull();
});

test("a sub-issue's stop conditions that could not be read are warned of", async () => {
  const { repo, site } = hub.open();
  const part = site.add({ title: 'Part', body: 'Go.\r\nThe stop conditions: ask before a drop.' });
  const issue = site.add({ title: 'Whole', subIssues: [part] }).number;
  expect((await read({ repo, issue })).notices).toEqual([
    expect.stringContaining('Line 2 of acme/app#1 mentions stop conditions'),
  ]);
});

test('the token may come from GITHUB_TOKEN, or from gh', async () => {
  const { repo, site } = hub.open();
  site.add({ title: 'Private' });
  const bin = writeFiles(scratchDir(), {
    gh: `#!/bin/sh\n[ "$*" = "auth token --hostname 127.0.0.1" ] && echo ${TOKEN}`,
  });
  for (const env of [
    { GITHUB_TOKEN: TOKEN },
    { PATH: `${bin}:${scratchEnv().PATH}` },
  ] as Environment[]) {
    const { spec } = await read({ repo, issue: 1 }, { GH_TOKEN: '', ...env });
    expect(spec.task.text).toMatch(/^Private\n[^]*> Private$/);
    expect(JSON.stringify(spec)).not.toContain(TOKEN);
  }
  await expect(read({ repo, issue: 1 }, { GH_TOKEN: 'stale' })).rejects.toThrow(
    /401.*gh auth login/,
  );
});

test('a short rate limit and a failed read are waited out, and a long limit is named', async () => {
  const { repo, site } = hub.open();
  site.add({ title: 'Plain' });
  const secondary = {
    status: 403,
    body: { message: 'You have exceeded a secondary rate limit.' },
    headers: { 'retry-after': '1' },
  };
  const faults = [rateLimit(-1), secondary, undefined, outage];
  hub.fault = () => faults.shift();
  expect((await read({ repo, issue: 1 })).spec.github?.ticket?.issue.number).toBe(1);
  expect(faults).toEqual([]);

  hub.fault = () => rateLimit(3600);
  await expect(read({ repo, issue: 1 })).rejects.toThrow(/rate limit is spent until 20/);
});

test('sub-issues nest, an outside blocker holds one back, and a GitHub without links has none', async () => {
  const { repo, site } = hub.open();
  const leaf = site.add({ title: 'Leaf', body: '## Stop conditions\n- [x] Careful' });
  const middle = site.add({
    title: 'Middle',
    subIssues: [leaf],
    blockedBy: [site.add({ title: 'Outside' })],
  });
  const issue = site.add({ title: 'Top', subIssues: [middle] }).number;

  const { spec, plan } = await read({ repo, issue });
  expect(plan?.subIssues).toMatchObject([
    { key: 'issue-3', startConditions: ['acme/app#2, which blocks it, is done'] },
  ]);
  expect(spec.github?.ticket?.parts['issue-3']?.plan?.subIssues).toMatchObject([
    { key: 'issue-1', stopConditions: ['Careful'] },
  ]);

  hub.fault = ({ route }) => (route.endsWith('}') ? undefined : { status: 404, body: {} });
  expect((await read({ repo, issue })).plan).toBeUndefined();
});

test("someone's reply that quotes a deleted comment of Quintet's is not overwritten", async () => {
  const { site } = hub.open();
  const issue = site.add({ title: 'Plain' });
  const mark = { text: '<!-- quintet:0 -->', since: '2020-01-01T00:00:00Z' };
  const reply = `> ${mark.text}\n> The old status\n\nI object.`;
  site.comment(issue, reply);
  const ref = { owner: 'acme', repo: 'app', number: 1, url: '' };
  await putComment(await connect(scratchEnv(hub.env)), ref, { mark, text: 'New', update: true });
  expect(issue.comments.map(({ body }) => body)).toEqual([reply, `${mark.text}\n\nNew`]);
});

test('a failed read of review threads is tried again, though it is a POST', async () => {
  const { repo, site } = hub.open();
  const threads = [{ path: 'README.md', isResolved: false, says: ['Name it'] }];
  site.add({ title: 'A pull request', pull: { head: 'main', base: 'main', threads } });
  const faults = [outage];
  hub.fault = ({ route }) => (route === 'POST /graphql' ? faults.shift() : undefined);
  expect((await read({ repo, pr: 1 })).spec.task.text).toContain('> Name it');
  expect(faults).toEqual([]);
});

test("the stand-in's judge does refuse what GitHub's description does not allow", () => {
  const route = 'POST /repos/{owner}/{repo}/issues/{issue_number}/comments';
  expect(requestProblems(route, { issue_number: 'one' }, { text: 'Hello' })).toEqual([
    expect.stringContaining('must be integer'),
    expect.stringContaining('takes no field text'),
    expect.stringContaining("required property 'body'"),
  ]);
  expect(replyProblems(route, 201, { id: 1 })).toEqual([expect.stringContaining('required')]);
});
