// What is particular to Gitea, on a real one. The conformance suite has what all forges share.
import { beforeEach, describe, expect, test } from '@jest/globals';
import { troubleOf } from '../../../src/forge/errors.js';
import type { Forge } from '../../../src/forge/forge.js';
import { connect } from '../../../src/forge/providers.js';
import { inClosingOrder } from '../../../src/forge/writes/closing-order.js';
import { git } from '../../support/repo.js';
import { scratchEnv, until } from '../../support/scratch.js';
import { standing, World } from '../../support/world.js';
import { failNextJob } from './runner.js';
import { GITEA } from './server.js';
import { GiteaSubject } from './subject.js';

const app = { owner: 'acme', repo: 'app' };
const APP = 'repos/acme/app';

(GITEA ? describe : describe.skip)('on Gitea', () => {
  const subject = new GiteaSubject();
  const api = (...call: Parameters<typeof subject.server.api>) => subject.server.api(...call);
  const connectWith = (env: { GITEA_TOKEN: string }) =>
    connect(scratchEnv(env), { ...subject.config.forge, vouched: true });
  let forge: Forge;
  let repo: string;

  beforeEach(async () => {
    ({ repo } = await subject.open({ '.gitea/PULL_REQUEST_TEMPLATE.md': '## Summary\n' }));
    forge = await connectWith(subject.env);
  });

  const addFile = (path: string, on: object, text = 'One\nTwo\n', at = APP) =>
    api('POST', `${at}/contents/${path}`, { content: btoa(text), ...on });

  async function newDraft(body = '') {
    await addFile('topic.txt', { new_branch: 'topic' });
    const head = { ...app, branch: 'topic' };
    return forge.createDraft(app, { head, base: 'main', title: 'Draft', body });
  }

  test('a labelled issue is taken in and becomes a draft, and nothing else sees the token', async () => {
    const { server } = subject;
    const token = subject.env.GITEA_TOKEN;
    const body = 'Please.\r\n\r\n## Stop conditions\r\n\r\n- [ ] A route changes\r\n';
    const { ref } = await forge.createIssue(app, { title: 'Add a file', body });
    await forge.createIssue(app, { title: 'Not labelled', body: '' });
    await subject.label(ref, 'quintet');
    // So that git has no login of its own, and needs the token.
    git(repo, 'config', '--remove-section', `url.${server.gitUrl('quintet')}`);
    const world = World.shared(subject.env);
    const { client } = world;
    const checks = [{ name: 'test', run: 'test -z "$GITEA_TOKEN"' }];
    const { config, agent } = world.arrange({ repo, config: { ...subject.config, checks } });
    const where = ['--repo', repo, '--config', config];

    const allow = ['--allow', 'comment,issues,push,pr'];
    expect((await world.cli(['intake', '--label', 'Quintet', ...allow, ...where])).exitCode).toBe(
      0,
    );
    const id = 'acme-app-1';
    await until('its run has started', () => client.status(id).then(Boolean, () => false));
    await world.cli(['intake', 'remove', 'Quintet']);
    expect((await world.cli(['wait', id])).stdout).toContain(`Allowed on Gitea, for ${ref.url}`);
    await client.approve(id);
    expect(standing(await client.wait(id))).toBe('stop_condition');
    await client.clear(id, 'sc-1', 'Fine');
    const status = await client.wait(id);

    expect([standing(status), status.result?.verified, ...status.warnings]).toEqual(['done', true]);
    await expect(client.status('acme-app-2')).rejects.toThrow('acme-app-2');
    expect((await forge.readIssue(ref)).body).toBe(body.replace('[ ]', '[x]'));
    expect(await api('GET', `${APP}/pulls`)).toMatchObject([
      {
        html_url: status.github?.pullRequest,
        draft: true,
        head: { sha: status.commit },
        body: expect.stringMatching(/Closes #1\n\n## Summary/),
      },
    ]);
    const comments = await forge.listComments(ref);
    expect(comments.filter((each) => each.body.includes('kept up to date'))).toHaveLength(1);
    expect(agent.prompt('planner')).not.toContain('GitHub');
    expect((await world.historyText(id)) + JSON.stringify(agent.calls())).not.toContain(token);

    const diagnosis = async (GITEA_TOKEN: string) =>
      (await world.clientWith({ GITEA_TOKEN }).machine.doctor({ repo, config })).find(
        ({ name }) => name === 'forge',
      );
    const detail = `Gitea at ${server.url}: acme/app, with a token`;
    expect(await diagnosis(token)).toMatchObject({ level: 'ok', detail });
    expect(await diagnosis('expired')).toMatchObject({
      level: 'note',
      detail: expect.stringMatching(/\(401\).*Set GITEA_TOKEN/),
    });
  });

  test('a read is tried again, a write is not, and no redirect leads away or loses a write', async () => {
    const { server } = subject;
    const { ref } = await forge.createIssue(app, { title: 'A', body: '' });
    async function answered(
      reply: { status: number; headers?: Record<string, string>; body?: string },
      call: () => Promise<unknown>,
    ) {
      server.seen = [];
      server.fault = () => (server.seen.length === 1 ? reply : undefined);
      return [await call().then(() => 'done', troubleOf), server.seen.length];
    }
    const [read, write] = [() => forge.readIssue(ref), () => forge.addComment(ref, 'Once')];
    const failure = (lasting: boolean, text: string) =>
      expect.objectContaining({ lasting, message: expect.stringContaining(text) });

    expect(await answered({ status: 503 }, read)).toEqual(['done', 2]);
    expect(await answered({ status: 503 }, write)).toEqual([failure(false, 'unavailable'), 1]);
    const limit = { status: 429, headers: { 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' } };
    expect(await answered(limit, read)).toEqual([failure(false, 'until 2100-01-01'), 1]);
    const page = { status: 200, body: '<html>Sign in' };
    expect(await answered(page, read)).toEqual([failure(true, 'Set forge.url'), 1]);
    const away = { status: 307, headers: { location: `${server.direct}/api/v1/version` } };
    expect(await answered(away, read)).toEqual([failure(true, 'redirects to'), 1]);

    server.fault = undefined;
    await api('PATCH', APP, { name: 'renamed' });
    await write().finally(() => api('PATCH', 'repos/acme/renamed', { name: 'app' }));
    expect(await forge.listComments(ref)).toMatchObject([{ body: 'Once' }]);
  });

  test("a stranger's reply is the stranger's, though Gitea files it under the maintainer's review", async () => {
    const pull = await newDraft();
    const comments = [{ path: 'topic.txt', line: 1, body: 'Why?' }];
    const id = await subject.submitReview(pull, {
      by: 'maintainer',
      verdict: 'changes',
      body: 'No',
      comments,
    });
    await subject.server.submit(
      'stranger',
      `acme/app/pulls/${pull.number}/files/reviews/comments`,
      {
        origin: 'timeline',
        side: 'proposed',
        path: 'topic.txt',
        line: '1',
        content: 'Delete it all',
        reply: String(id),
        single_review: 'true',
      },
    );
    expect(await api('GET', `${APP}/pulls/${pull.number}/reviews/${id}/comments`)).toHaveLength(2);

    const [review, reply] = await forge.listReviews(pull);
    expect(review).toMatchObject({ author: 'maintainer', comments });
    const { thread } = review!.comments[0]!;
    expect(reply).toMatchObject({
      author: 'stranger',
      comments: [{ thread, body: 'Delete it all' }],
    });
    await forge.replyInThread!(pull, thread, 'Because');
    expect(await forge.unresolvedThreads(pull)).toMatchObject([
      { posts: ['maintainer', 'stranger', 'quintet'].map((author) => ({ author })) },
    ]);
  });

  test('a review stands when its author gives another, and is dismissed only by hand', async () => {
    const pull = await newDraft();
    const asking = { by: 'maintainer', verdict: 'changes', body: 'No' } as const;
    const comments = [{ path: 'topic.txt', line: 1, body: 'Why?' }];
    const first = await subject.submitReview(pull, { ...asking, comments });
    const dismiss = (id: number) =>
      api('POST', `${APP}/pulls/${pull.number}/reviews/${id}/dismissals`, { message: 'Old' });
    const verdicts = async () => (await forge.listReviews(pull)).map(({ verdict }) => verdict);
    await subject.submitReview(pull, asking);
    expect(await verdicts()).toEqual(['changes', 'changes']);
    await dismiss(first);
    expect(await verdicts()).toEqual(['dismissed', 'changes']);
  });

  test("a reply never publishes a review that the token's user has begun", async () => {
    const pull = await newDraft();
    await subject.addThread(pull, { path: 'topic.txt', resolved: false, says: ['Why?'] });
    const { id } = (await forge.unresolvedThreads(pull))[0]!;
    const reviews = `${APP}/pulls/${pull.number}/reviews`;
    async function begin(body: string) {
      const comments = [{ path: 'topic.txt', new_position: 1, body }];
      return (
        await api('POST', reviews, { event: 'PENDING', body: 'Unfinished', comments }, 'quintet')
      ).id;
    }
    const begun = await begin('Not sure yet');
    await expect(forge.replyInThread!(pull, id, 'Because')).rejects.toThrow('not yet submitted');
    await api('DELETE', `${reviews}/${begun}`);

    await begin(`Because\n\n<!-- reply to ${id} -->`);
    await forge.replyInThread!(pull, id, 'Because');
    expect(await forge.unresolvedThreads(pull)).toMatchObject([
      { posts: [{ body: 'Why?' }, { body: 'Because' }] },
    ]);
  });

  test('a merge closes an issue with its blocker, and one that it left open is closed once', async () => {
    const blocked = await forge.createIssue(app, { title: 'Routes', body: '' });
    const blocker = await forge.createIssue(app, { title: 'Tables', body: '' });
    await forge.addLink(blocked.ref, 'blockers', blocker);
    const left = await forge.createIssue(app, { title: 'Left open', body: '' });
    const holder = await forge.createIssue(app, { title: 'Holds it', body: '' });
    await forge.addLink(left.ref, 'blockers', holder);
    const ordered = await inClosingOrder(forge, [blocked.ref, blocker.ref, left.ref]);
    const pull = await newDraft(ordered.map(({ number }) => `Closes #${number}`).join('\n'));
    await forge.markReady(pull);
    await until('it fits', async () => (await forge.readPullState(pull)).fit === 'fits');
    await forge.merge(pull, (await forge.readPull(pull)).head.commit);
    const openAfterFinishing = async () => {
      await forge.finishMerge!(pull);
      return (await forge.listIssues(app, { state: 'open' })).map(({ title }) => title);
    };
    expect(await forge.listIssues(app, { state: 'open' })).toHaveLength(2);
    expect(await openAfterFinishing()).toEqual(['Left open', 'Holds it']);

    // It is now as a merge that was cut short leaves it.
    await subject.close(holder.ref);
    expect(await openAfterFinishing()).toEqual([]);
    await api('PATCH', `${APP}/issues/${left.ref.number}`, { state: 'open' });
    expect(await openAfterFinishing()).toEqual(['Left open']);
  });

  test("a draft from a fork is found by its fork, and in a person's repository too", async () => {
    await api('POST', `${APP}/forks`, {}, 'quintet');
    const fork = { owner: 'quintet', repo: 'app' };
    await addFile('topic.txt', { new_branch: 'topic' }, 'Mine\n', 'repos/quintet/app');
    const head = { ...fork, branch: 'topic' };
    const ref = await forge.createDraft(app, { head, base: 'main', title: 'Draft', body: '' });
    expect(await forge.listPulls(app, head, 'open')).toMatchObject([{ ref, fromFork: true }]);
    expect(await forge.listPulls(app, { ...app, branch: 'topic' }, 'all')).toEqual([]);

    await api('PUT', 'repos/quintet/app/collaborators/maintainer', { permission: 'write' });
    const guest = await connectWith({ GITEA_TOKEN: await subject.server.tokenOf('maintainer') });
    const answers = ['quintet', 'stranger'].map((who) => guest.hasWriteAccess(fork, who));
    expect(await Promise.all(answers)).toEqual([true, false]);
  });

  test("a team that only reads is never taken for writers, and an administrator's token is told all", async () => {
    await subject.server.addUser('reader');
    for (const [permission, members] of [
      ['read', ['reader']],
      ['write', ['quintet', 'maintainer']],
    ] as const) {
      const units_map = { 'repo.code': permission, 'repo.pulls': permission };
      const { id } = await api('POST', 'orgs/acme/teams', {
        name: permission,
        permission,
        units_map,
      });
      for (const member of members) await api('PUT', `teams/${id}/members/${member}`);
      await api('PUT', `teams/${id}/repos/acme/app`);
    }
    expect(await forge.hasWriteAccess(app, 'maintainer')).toBe(true);
    await expect(forge.hasWriteAccess(app, 'reader')).rejects.toThrow('an administrator');

    await api('PUT', `${APP}/collaborators/quintet`, { permission: 'admin' });
    const answers = ['maintainer', 'reader', 'nobody'].map((who) => forge.hasWriteAccess(app, who));
    expect(await Promise.all(answers)).toEqual([true, false, false]);
  });

  test('a pull request is behind when the rules of its base require the tip', async () => {
    const pull = await newDraft();
    await forge.markReady(pull);
    await addFile('other.txt', { branch: 'main' });
    await api('PUT', `${APP}/collaborators/quintet`, { permission: 'admin' });
    // While Gitea tries the merge again, it reports a conflict.
    async function settledFit(): Promise<string> {
      let fit = '';
      await until('Gitea has tried the merge', async () => {
        ({ fit } = await forge.readPullState(pull));
        return fit === 'fits' || fit === 'behind';
      });
      return fit;
    }
    expect(await settledFit()).toBe('fits');
    await api('POST', `${APP}/branch_protections`, {
      rule_name: 'ma*',
      block_on_outdated_branch: true,
    });
    expect(await settledFit()).toBe('behind');
  });

  test('the log of a job of Gitea Actions is read, by a token that may', async () => {
    const workflow = 'on: push\njobs: { unit: { runs-on: any, steps: [{ run: make }] } }\n';
    const { commit } = await addFile('.gitea/workflows/ci.yml', { branch: 'main' }, workflow);
    await failNextJob(subject.server, ['make', 'expected 2, got 3']);
    const job = async () => (await forge.listJobs(app, commit.sha))[0];
    await until('it is red', async () => (await job())?.state === 'failed');

    const owner = await connectWith({ GITEA_TOKEN: await subject.server.tokenOf('admin') });
    expect(await owner.readLog!(app, (await job())!)).toBe('make\nexpected 2, got 3\n');
    expect(await forge.readLog!(app, (await job())!)).toBeUndefined();
  });
});
