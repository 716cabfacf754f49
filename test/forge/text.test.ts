import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { citing, defuse } from '../../src/domain/render/inert-text.js';
import type { Digest } from '../../src/domain/forge/digest.js';
import type { ForgeSpec } from '../../src/domain/forge/forge.js';
import { subIssueSchema } from '../../src/domain/handoffs/handoffs.js';
import { conditionsInIssue } from '../../src/domain/gates/written-conditions.js';
import { github as provider } from '../../src/forge/github/provider.js';
import { itemNamed, repoAt } from '../../src/request/forge/addresses.js';
import { differences, ticked } from '../../src/forge/text/boxes.js';
import { driftOf } from '../../src/forge/text/drift.js';
import { subIssueBody } from '../../src/forge/writes/sub-issues.js';
import { pullBody } from '../../src/forge/text/pull-text.js';
import { commentText } from '../../src/forge/text/reports.js';
import { fillTemplate } from '../../src/forge/text/template.js';
import { fullProof } from '../support/proofs.js';

const app = { owner: 'acme', repo: 'app' };
const made = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((some) => some.join(''));

describe('addresses', () => {
  const server = { provider, host: 'github.com' };

  test.each([
    'https://github.com/acme/app',
    'https://user:secret@GitHub.com/acme/app.git/',
    'git@github.com:acme/app.git',
    'ssh://git@ssh.github.com:443/acme/app.git',
  ])('%s is acme/app', (url) => expect(repoAt(url, server)).toEqual(app));

  test.each([
    '/srv/acme/app.git',
    'git@gitlab.com:acme/app.git',
    'https://github.com.example/acme/app',
  ])('%s is not on GitHub', (url) => expect(repoAt(url, server)).toBeUndefined());

  test.each([
    [' #142 ', undefined],
    ['acme/app#142', app],
    ['github.com/acme/app/issues/142', app],
    ['https://github.com/acme/app/pull/142/files#r1', app],
  ])('%s is number 142', (text, repo) =>
    expect(itemNamed('--issue', text, server)).toEqual({ number: 142, repo }),
  );

  test.each(['', '0', '-1', '1.5', 'abc', '../x#1', 'https://github.com/acme/app'])(
    '"%s" is refused',
    (text) => expect(() => itemNamed('--issue', text, server)).toThrow('--issue takes'),
  );

  test("an Enterprise's API gives its host, and a URL elsewhere is refused", () => {
    const host = provider.host(
      { GITHUB_API_URL: 'https://git.example/api/v3/' },
      { type: 'github' },
    );
    expect([host, provider.host({}, { type: 'github' })]).toEqual(['git.example', 'github.com']);
    expect(() => itemNamed('--pr', 'https://github.com/a/b/pull/1', { provider, host })).toThrow(
      'GITHUB_API_URL',
    );
  });
});

describe('defusing', () => {
  test.each([
    ['Fixes #12.', 'Fixes issue #12.'],
    ['fix: other/repo#3 crashed', 'fix: issue other/repo#3 crashed'],
    ['CLOSES:GH-4', 'CLOSES: issue GH-4'],
    [
      '**Resolved** [it](https://x.example/a/b/issues/5)',
      '**Resolved issue** [it](https://x.example/a/b/issues/5)',
    ],
    ['cc @octocat, _@acme/team_', 'cc @\u200Boctocat, _@\u200Bacme/team_'],
    ['&#64;octocat <!-- ![x](y)', '&\u200B#64;octocat <\u200B!-- !\u200B[x](y)'],
  ])('%s', (text, safe) => expect(defuse(text)).toBe(safe));

  test('leaves ordinary text alone', () => {
    const text =
      'Mail a@b.example: a < b && c, the prefix #3, a fixture #4. It fixes the bug in #5.';
    expect(defuse(text)).toBe(text);
  });

  test('no mention, closing reference or tag survives, and a second pass changes nothing', () => {
    const pieces = [
      '@',
      'bob',
      ' ',
      '\n',
      'fix',
      'es',
      'Close',
      ':',
      '#',
      '7',
      'a/b',
      '<',
      '!--',
      '\u001B[0m',
      '\0',
    ];
    fc.assert(
      fc.property(made(...pieces), (text) => {
        const safe = defuse(text);
        expect(safe).not.toMatch(/\B@\w|<[!a-z]|\b(fix(es)?|close):?\s*(a\/b)?#\d/i);
        expect(defuse(safe)).toBe(safe);
      }),
      { numRuns: 2000 },
    );
  });

  test('a commit cites its issues once, among its trailers, and closes none', () => {
    const issue = { ...app, number: 2, url: '' };
    const above = [{ ...issue, repo: 'plans', number: 1 }];
    const github = { origin: app, ticket: { issue }, above, allow: [] } as unknown as ForgeSpec;
    const message = citing('fix: it\n\nCloses #9\n\nSigned-off-by: A <a@b.example>', github);
    expect(message).toBe(
      'fix: it\n\nCloses issue #9\n\nSigned-off-by: A <a@b.example>\nRefs: #2, acme/plans#1',
    );
    expect(citing(message, github)).toBe(message);
    expect(citing('Fixes #9', { ...github, ticket: null, pull: null, above: [] })).toBe('Fixes #9');
  });
});

describe('boxes', () => {
  const body =
    '\uFEFF- [ ] Data is lost\r\n\r\n## Stop conditions\r\n\r\n* [ ] A route changes  \r\n* [ ] Data is lost <!-- data -->\r\n* No box\r\n';
  const cleared = { decision: 'Go', by: 'ann', at: '' };

  test('one is ticked, and not its twin outside the list', async () => {
    const after = await ticked(body, { id: 'data', text: 'Data is lost' });
    expect(after).toBe(body.replace('* [ ] Data', '* [x] Data'));
    expect(await ticked(after, { id: 'data', text: 'Data is lost' })).toBe(after);
  });

  test('a reworded condition, or one with no box, is left alone', async () => {
    expect(await ticked(body, { id: 'data', text: 'Some data is lost' })).toBe(body);
    expect(await ticked(body, { id: 'sc-2', text: 'No box' })).toBe(body);
  });

  test("whatever a planner writes, its sub-issue's boxes are read back and ticked one by one", async () => {
    const text = made(
      'a',
      '@b',
      ' ',
      '\n',
      '<!-- x -->',
      '`',
      '- [x] ',
      'fixes #1',
      '# ',
      '停',
    ).map((some) => `If ${some}`.trim());
    await fc.assert(
      fc.asyncProperty(
        fc.uniqueArray(text, { minLength: 1, maxLength: 3 }),
        async (stopConditions) => {
          const written = subIssueBody(
            'run',
            subIssueSchema.parse({ key: 'a', title: 'A', stopConditions }),
          );
          const last = { id: `sc-${stopConditions.length}`, text: stopConditions.at(-1)! };
          const boxes = await conditionsInIssue(await ticked(written, last), 'it');
          expect(boxes.map((box) => box.ticked)).toEqual(
            stopConditions.map((each) => each === last.text),
          );
        },
      ),
    );
  });

  test('every kind of difference from the record is named', async () => {
    const record = [
      { id: 'sc-1', text: 'A route changes', cleared: null },
      { id: 'data', text: 'Data is lost', cleared },
      { id: 'sc-2', text: 'Gone', cleared },
      { id: 'sc-3', text: 'Of the plan', cleared },
    ];
    const now = body.replace('[ ] A route', '[X] A route');
    expect(await differences(now, record, [record[2]!], 'GitHub')).toEqual([
      'sc-1 (A route changes) is ticked on GitHub, but nobody cleared it.',
      'data (Data is lost) was cleared by ann, but is not ticked on GitHub.',
      'sc-2 (Gone) was removed from the issue, or reworded.',
      'The issue has a stop condition that the run never had: No box',
    ]);
  });
});

test('a template keeps its text and its boxes, and gets each section where it asks', () => {
  const template =
    '\uFEFF<!--\r\n## Summary\r\n-->\r\n## What changed\r\nSay it.\r\n## Test checklist\r\n- [ ] Done';
  const sections = [
    { title: 'Plan', fits: /summary|what/i, text: 'THE PLAN' },
    { title: 'Checks', fits: /test/i, text: 'THE CHECKS' },
  ];
  expect(fillTemplate(template, sections)).toBe(
    '<!--\n## Summary\n-->\n## What changed\n\nTHE PLAN\n\nSay it.\n## Test checklist\n- [ ] Done\n\n## Checks\n\nTHE CHECKS',
  );
});

test('the pull request says first that there is a doubt, and it and the comments have the proof', () => {
  const digest = {
    description: 'Work',
    state: 'done',
    result: { verified: true, unresolved: [] },
    proof: fullProof(),
    gates: [],
    parts: [],
    stopConditions: [],
    differences: [],
  } as unknown as Digest;
  const body = pullBody(digest, '## Testing', ['Closes #1']);
  expect(body).toMatch(/^Closes #1\n\n.*leaves 1 doubt.*\n\n## Testing/);
  const comments = [{ kind: 'status' }, { kind: 'end', findings: null }] as const;
  for (const text of [body, ...comments.map((comment) => commentText(comment, digest))]) {
    expect(text).toMatch(/Proof: doubtful[^]*`a.js:7`: Look at this[^]*The time ran out/);
  }
});

describe('drift', () => {
  const context = { digest: { description: 'Work' } as Digest, template: '' };
  const subjects = ['feat(auth): reject empty passwords', 'fixup! typo', 'Cache the sessions'];
  const change = { subjects, files: ['src/login.ts'], undone: ['src/old.ts'] };
  const drift = (title: string, body: string) => driftOf({ url: '', title, body }, change, context);

  test('a description that tells of every commit, in its own words, has none', () =>
    expect(drift('Rejecting an empty password', 'Each session is now cached.')).toBeNull());

  test('one that does not gets reasons and a whole draft, which closes what it closed', () => {
    const found = drift(
      'Draft',
      'Edits src/old.ts for empty passwords.\r\nFixes #3. It also closes acme/site#4, at last.\r\n<!-- cache session -->',
    );
    expect(found?.reasons).toEqual([
      'Its title names nothing that is in the change.',
      'It does not mention: Cache the sessions',
      'It names files that no longer change: src/old.ts',
    ]);
    expect(found?.title).toBe(subjects[0]);
    expect(found?.body).toMatch(
      /^Fixes #3\ncloses acme\/site#4\n[^]*empty passwords\n- Cache the sessions[^]*src\/login.ts/,
    );
  });
});
