// The real Gitea as a subject. Quintet is `quintet` there, who may write and is no administrator.
import type { Item } from '../../../src/forge/forge.js';
import { git, makeRepo } from '../../support/repo.js';
import type { Json } from '../description.js';
import { type GivenReview, type GivenStatus, type Person, pushFromClone } from '../people.js';
import { GiteaServer } from './server.js';

const APP = 'repos/acme/app';
const RIGHTS = { quintet: 'write', maintainer: 'write', stranger: 'read' };
const EVENTS = { approved: 'APPROVED', changes: 'REQUEST_CHANGES', commented: 'COMMENT' };

export class GiteaSubject {
  /** From the first `open` on, which starts it. */
  server!: GiteaServer;
  env = { GITEA_TOKEN: '' };
  config = { forge: { type: 'gitea', url: '' } };

  private async start(): Promise<void> {
    this.server = await GiteaServer.start();
    for (const user of Object.keys(RIGHTS)) await this.server.addUser(user);
    await this.server.api('POST', 'orgs', { username: 'acme' });
    this.env.GITEA_TOKEN = await this.server.tokenOf('quintet');
    this.config.forge.url = this.server.url;
  }

  async open(files?: Record<string, string>) {
    await (this.server ? this.server.api('DELETE', APP) : this.start());
    const { server } = this;
    const repo = makeRepo(files);
    git(repo, 'clone', '--bare', '--no-hardlinks', '.', server.folderOf('acme/app'));
    await server.api('POST', 'admin/unadopted/acme/app');
    for (const [user, permission] of Object.entries(RIGHTS)) {
      await server.api('PUT', `${APP}/collaborators/${user}`, { permission });
    }
    git(repo, 'remote', 'add', 'origin', `${server.url}/acme/app.git`);
    git(repo, 'config', `url.${server.gitUrl('quintet')}.insteadOf`, `${server.url}/acme/app.git`);
    Object.assign(server, { seen: [], fault: undefined });
    return { repo };
  }

  async label({ number }: Item, name: string) {
    const labels: Json[] = await this.server.api('GET', `${APP}/labels`);
    if (!labels.some((each) => each.name === name)) {
      await this.server.api('POST', `${APP}/labels`, { name, color: '#cccccc' });
    }
    await this.server.api('POST', `${APP}/issues/${number}/labels`, { labels: [name] });
  }

  async close({ number }: Item) {
    await this.server.api('PATCH', `${APP}/issues/${number}`, { state: 'closed' });
  }

  async addThread(pull: Item, thread: { path: string; resolved: boolean; says: string[] }) {
    const comments = thread.says.map((body) => ({ path: thread.path, line: 1, body }));
    const id = await this.submitReview(pull, {
      by: 'maintainer',
      verdict: 'commented',
      body: '',
      comments,
    });
    if (!thread.resolved) return;
    const posts: Json[] = await this.server.api(
      'GET',
      `${APP}/pulls/${pull.number}/reviews/${id}/comments`,
    );
    await this.server.submit('maintainer', 'acme/app/issues/resolve_conversation', {
      origin: 'timeline',
      action: 'Resolve',
      comment_id: String(Math.min(...posts.map((post) => post.id))),
    });
  }

  loseNextAnswer() {
    this.server.fault = ({ method }) => {
      if (method === 'GET') return undefined;
      this.server.fault = undefined;
      return 'lose';
    };
  }

  async setStatus(commit: string, { name: context, ...status }: GivenStatus) {
    await this.server.api('POST', `${APP}/statuses/${commit}`, { context, ...status });
  }

  async submitReview({ number }: Item, { by, verdict, body, comments = [] }: GivenReview) {
    const review = {
      event: EVENTS[verdict],
      body,
      comments: comments.map(({ line, ...rest }) => ({ ...rest, new_position: line })),
    };
    return (await this.server.api('POST', `${APP}/pulls/${number}/reviews`, review, by))
      .id as number;
  }

  async review(pull: Item, review: GivenReview) {
    await this.submitReview(pull, review);
  }

  async comment({ number }: Item, by: Person, body: string) {
    await this.server.api('POST', `${APP}/issues/${number}/comments`, { body }, by);
  }

  async push(branch: string, files: Record<string, string>) {
    return pushFromClone(this.server.gitUrl('maintainer'), branch, files);
  }
}
