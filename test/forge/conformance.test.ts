// What every forge must do. A new one adds its server to subjects.ts.
import { beforeEach, expect, test } from '@jest/globals';
import { withoutOwnSecrets } from '../../src/domain/environment.js';
import { troubleOf } from '../../src/forge/errors.js';
import type { Forge, Issue } from '../../src/forge/forge.js';
import { connect } from '../../src/forge/providers.js';
import { putComment, putDraft } from '../../src/forge/writes/marked-writes.js';
import { itemNamed, repoAt } from '../../src/request/forge/addresses.js';
import { commitFiles, git } from '../support/repo.js';
import { scratchEnv, until } from '../support/scratch.js';
import { describeEachForge } from './subjects.js';

const app = { owner: 'acme', repo: 'app' };
const head = { ...app, branch: 'topic' };
const mark = { text: '<!-- quintet:0 -->', since: '2020-01-01T00:00:00Z' };
const titles = (issues?: Issue[]) => issues?.map(({ title }) => title);

describeEachForge((subject) => {
  let forge: Forge;
  let repo: string;

  beforeEach(async () => {
    ({ repo } = await subject.open());
    forge = await connect(scratchEnv(subject.env), { ...subject.config.forge, vouched: true });
  });

  const newIssue = (title: string) => forge.createIssue(app, { title, body: 'Text' });

  function pushTopic(): string {
    const commit = commitFiles(repo, { 'topic.txt': 'New\n' });
    git(repo, 'push', 'origin', 'HEAD:refs/heads/topic');
    return commit;
  }

  function newDraft() {
    pushTopic();
    return forge.createDraft(app, { head, base: 'main', title: 'Draft', body: 'Why' });
  }

  test('its token is kept from agents', () => {
    expect(Object.values(subject.env)).toContain(forge.token);
    expect(Object.values(withoutOwnSecrets(subject.env))).not.toContain(forge.token);
  });

  test("its own URLs name its repositories, issues and pull requests, and another host's do not", async () => {
    expect(repoAt(git(repo, 'config', 'remote.origin.url'), forge)).toEqual(app);
    expect(repoAt('https://elsewhere.invalid/acme/app.git', forge)).toBeUndefined();
    for (const { url, number } of [(await newIssue('A')).ref, await newDraft()]) {
      expect(itemNamed('--issue', url, forge)).toEqual({ repo: app, number });
    }
  });

  test('an issue reads back as it was written and edited', async () => {
    const { ref, id } = await newIssue('日本語');
    const body = '- [x] One  \r\n\r\n<!-- two -->';
    await forge.editIssue(ref, body);
    const expected = { ref, id, title: '日本語', body, open: true, isPull: false, parent: null };
    expect(await forge.readIssue(ref)).toMatchObject(expected);
  });

  test('issues are listed whole, the oldest first, by state and label, without pull requests', async () => {
    const refs = [];
    for (const title of ['A', 'B', 'C', 'D']) refs.push((await newIssue(title)).ref);
    const pull = await newDraft();
    for (const ref of refs.slice(1)) await subject.label(ref, 'to do');
    await subject.close(refs[2]!);

    expect(titles(await forge.listIssues(app, { state: 'all' }))).toEqual(['A', 'B', 'C', 'D']);
    const due = await forge.listIssues(app, { state: 'open', label: 'to do' });
    expect(due).toMatchObject(['B', 'D'].map((title) => ({ title, labels: ['to do'] })));
    expect(await forge.listIssues(app, { state: 'all', label: 'unused' })).toEqual([]);
    expect((await forge.readIssue(pull)).isPull).toBe(true);
  });

  test('comments are listed whole and in order, and can be edited', async () => {
    const { ref } = await newIssue('A');
    const first = await forge.addComment(ref, 'One');
    for (const body of ['Two', 'Three']) await forge.addComment(ref, body);
    await forge.editComment(ref, first.id, 'Edited');

    expect(await forge.listComments(ref, mark.since)).toMatchObject([
      { ...first, body: 'Edited' },
      { body: 'Two' },
      { body: 'Three' },
    ]);
    expect((await forge.readIssue(ref)).has.comments).toBe(true);
  });

  test.each(['subIssues', 'blockers'] as const)('%s read back, if it has them', async (kind) => {
    const [{ ref }, other] = [await newIssue('A'), await newIssue('B')];
    const before = await forge.listLinks(ref, kind);
    if (before) await forge.addLink(ref, kind, other);
    expect(titles(await forge.listLinks(ref, kind))).toEqual(before && ['B']);
    expect((await forge.readIssue(ref)).has[kind]).toBe(Boolean(before));
    const parent = before && kind === 'subIssues' ? { ...app, number: ref.number } : null;
    expect((await forge.readIssue(other.ref)).parent).toEqual(parent);
  });

  test('a draft has its two ends, and is found by its branch and state', async () => {
    const base = { branch: 'main', commit: git(repo, 'rev-parse', 'HEAD') };
    const ref = await newDraft();
    const tip = { branch: 'topic', commit: git(repo, 'rev-parse', 'HEAD') };
    const pull = { ref, body: 'Why', open: true, fromFork: false, head: tip, base };
    expect(await forge.readPull(ref)).toMatchObject(pull);
    expect(await forge.listPulls(app, head, 'open')).toMatchObject([pull]);
    expect(await forge.listPulls(app, { ...head, branch: 'main' }, 'all')).toEqual([]);

    await subject.close(ref);
    expect(await forge.listPulls(app, head, 'open')).toEqual([]);
    expect(await forge.listPulls(app, head, 'all')).toMatchObject([{ ref, open: false }]);
  });

  test('only unresolved threads are read, all of them', async () => {
    const pull = await newDraft();
    for (const text of ['A', 'Settled', 'B', 'C']) {
      await subject.addThread(pull, {
        path: 'topic.txt',
        resolved: text === 'Settled',
        says: [text, 'Yes'],
      });
    }
    expect(await forge.unresolvedThreads(pull)).toMatchObject(
      ['A', 'B', 'C'].map((body) => ({ path: 'topic.txt', posts: [{ body }, { body: 'Yes' }] })),
    );
  });

  test("a commit's jobs are listed whole, each with its latest result under a new id", async () => {
    const commit = pushTopic();
    expect(await forge.listJobs(app, commit)).toEqual([]);
    await subject.setStatus(commit, { name: 'lint', state: 'success' });
    await subject.setStatus(commit, { name: 'e2e', state: 'pending' });
    await subject.setStatus(commit, { name: 'unit', state: 'failure', description: '2 failed' });
    const byName = async () =>
      Object.fromEntries((await forge.listJobs(app, commit)).map((job) => [job.name, job]));
    const before = await byName();
    expect(before).toMatchObject({
      lint: { state: 'passed' },
      e2e: { state: 'pending' },
      unit: { state: 'failed', description: '2 failed', rerunnable: false },
    });
    expect(await forge.readLog?.(app, before.unit!)).toBeUndefined();

    await subject.setStatus(commit, { name: 'unit', state: 'success' });
    const after = await byName();
    expect(after).toMatchObject({ lint: before.lint!, unit: { state: 'passed' } });
    expect(after.unit!.id).not.toBe(before.unit!.id);
    expect(await forge.listJobs(app, git(repo, 'rev-parse', 'HEAD~'))).toEqual([]);
  });

  test('reviews come with their verdict, their head and their threads, which it may answer', async () => {
    const pull = await newDraft();
    const commit = git(repo, 'rev-parse', 'HEAD');
    const comments = [{ path: 'topic.txt', line: 1, body: 'Why?' }];
    await subject.review(pull, { by: 'maintainer', verdict: 'changes', body: 'No', comments });
    await subject.review(pull, { by: 'stranger', verdict: 'commented', body: 'Hm' });
    const reviews = await forge.listReviews(pull);
    expect(reviews).toMatchObject([
      { author: 'maintainer', byBot: false, verdict: 'changes', commit, body: 'No', comments },
      { author: 'stranger', verdict: 'commented', comments: [] },
    ]);
    const { id, thread } = reviews[0]!.comments[0]!;
    expect(thread).toBe(id);
    expect(await forge.unresolvedThreads(pull)).toMatchObject([{ id }]);

    const newer = await subject.push('topic', { 'more.txt': 'More\n' });
    await until(
      'the forge has caught up',
      async () => (await forge.readPullState(pull)).head.commit === newer,
    );
    await subject.review(pull, { by: 'maintainer', verdict: 'approved', body: 'Yes' });
    await forge.replyInThread?.(pull, thread, 'Because');
    const later = await forge.listReviews(pull);
    expect(later).toContainEqual(expect.objectContaining({ verdict: 'approved', commit: newer }));
    expect(later.flatMap((each) => each.comments).slice(1)).toMatchObject(
      forge.replyInThread ? [{ thread, body: 'Because' }] : [],
    );
  });

  test('it knows who has write access', async () => {
    const answers = ['maintainer', 'stranger', 'nobody'].map((who) =>
      forge.hasWriteAccess(app, who),
    );
    expect(await Promise.all(answers)).toEqual([true, false, false]);
  });

  test('a pull request says when it conflicts with its base', async () => {
    const pull = await newDraft();
    const fits = (fit: string) =>
      until('the forge has caught up', async () => (await forge.readPullState(pull)).fit === fit);
    await forge.markReady(pull);
    await fits('fits');
    const tip = await subject.push('main', { 'topic.txt': 'Other\n' });
    await fits('conflicts');
    expect(await forge.branchTip(app, 'main')).toBe(tip);
    expect(await forge.branchTip(app, 'gone')).toBeUndefined();
  });

  test('a draft is edited and marked ready, and only the head that is named is merged', async () => {
    const pull = await newDraft();
    const [commit, older] = [git(repo, 'rev-parse', 'HEAD'), git(repo, 'rev-parse', 'HEAD~')];
    await forge.editPull(pull, 'Because');
    const draft = { draft: true, mergedAs: null, headRepo: app, body: 'Because' };
    expect(await forge.readPullState(pull)).toMatchObject(draft);
    for (const _ of [1, 2]) await forge.markReady(pull);
    await until(
      'the forge has caught up',
      async () => (await forge.readPullState(pull)).fit === 'fits',
    );
    expect(await forge.readPullState(pull)).toMatchObject({ draft: false, title: 'Draft' });

    expect(await forge.merge(pull, older).catch(troubleOf)).toMatchObject({ lasting: true });
    expect(await forge.readPullState(pull)).toMatchObject({ open: true, mergedAs: null });
    await forge.merge(pull, commit);
    const mergedAs = await forge.branchTip(app, 'main');
    expect(mergedAs).not.toBe(older);
    expect(await forge.readPullState(pull)).toMatchObject({
      open: false,
      mergedAs,
      head: { commit },
    });
  });

  test('it knows its branches', async () => {
    git(repo, 'push', 'origin', 'HEAD:refs/heads/release/2');
    expect(await forge.hasBranch(app, 'release/2')).toBe(true);
    expect(await forge.hasBranch(app, 'release/3')).toBe(false);
    expect(await forge.defaultBranch(app)).toBe('main');
  });

  test('what does not exist is missing, and a refusal is permanent', async () => {
    const missing = { reason: 'missing', trouble: { lasting: true } };
    await expect(forge.readIssue({ ...app, number: 9 })).rejects.toMatchObject(missing);
    await expect(forge.readPull((await newIssue('A')).ref)).rejects.toMatchObject(missing);
    const draft = { head, base: 'main', title: 'No such branch', body: '' };
    expect(await forge.createDraft(app, draft).catch(troubleOf)).toMatchObject({ lasting: true });
  });

  test('a write whose answer is lost is an outage, and its retry makes no second one', async () => {
    const { ref } = await newIssue('A');
    pushTopic();
    for (const write of [
      () => putComment(forge, ref, { mark, text: 'Once', update: false }),
      () => putDraft(forge, app, { head, base: 'gone', mark, title: 'Once', body: '' }),
    ]) {
      subject.loseNextAnswer();
      expect(await write().catch(troubleOf)).toMatchObject({ lasting: false });
      await write();
    }
    expect(await forge.listComments(ref)).toHaveLength(1);
    expect(await forge.listPulls(app, head, 'all')).toMatchObject([{ base: { branch: 'main' } }]);
  });
});
