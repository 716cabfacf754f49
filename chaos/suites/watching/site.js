// One Gitea for all the trials, and a repository on it for each. Quintet reaches it through a proxy.
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { freePort } from '../../../dist/network/free-port.js';
import { Gitea } from '../../../scripts/gitea.js';

const RIGHTS = { quintet: 'write', maintainer: 'write', stranger: 'read' };
/** What a request does, by its method and path. */
const REQUESTS = {
  read: /^GET \/api\//,
  push: /^POST .*git-receive-pack$/,
  pull: /^POST .*\/pulls$/,
  merge: /^POST .*\/merge$/,
  comment: /^POST .*\/(comments|replies|reviews)$/,
  edit: /^PATCH /,
};

export const findGitea = () => which('gitea', { nothrow: true });

export async function openSite(setting) {
  const dir = path.join(setting.dir, 'gitea');
  mkdirSync(dir);
  const gitea = new Gitea({
    program: await findGitea(),
    dir,
    env: { PATH: '/usr/bin:/bin', HOME: dir },
  });
  const listeners = new Map();
  gitea.beforeAnswer = ({ method, path: url }, status) => {
    const kind = Object.keys(REQUESTS).find((each) => REQUESTS[each].test(`${method} ${url}`));
    return kind && listeners.get(/\/acme\/([\w-]+)/.exec(url)?.[1])?.(kind, status);
  };
  let token;
  try {
    await gitea.start(await freePort());
    for (const user of Object.keys(RIGHTS)) await gitea.addUser(user);
    await gitea.api('POST', 'orgs', { username: 'acme' });
    token = await gitea.tokenOf('quintet');
  } catch (error) {
    await gitea.close();
    throw error;
  }

  /** `onRequest` hears of each request that Gitea has carried out, and may return `lose`. */
  async function publish(name, repo, onRequest) {
    const bare = gitea.folderOf(`acme/${name}`);
    repo.git('clone', '--bare', '--no-hardlinks', repo.origin, bare);
    await gitea.api('POST', `admin/unadopted/acme/${name}`);
    const api = (method, route, ...rest) =>
      gitea.api(method, `repos/acme/${name}/${route}`, ...rest);
    for (const [user, permission] of Object.entries(RIGHTS)) {
      await api('PUT', `collaborators/${user}`, { permission });
    }
    repo.git('remote', 'set-url', 'origin', `${gitea.url}/acme/${name}.git`);
    listeners.set(name, onRequest);

    async function list(route) {
      const all = [];
      for (let page = 1; ; page++) {
        const some = await api('GET', `${route}${route.includes('?') ? '&' : '?'}page=${page}`);
        const fresh = some.filter(({ id }) => !all.some((each) => each.id === id));
        if (fresh.length === 0) return all;
        all.push(...fresh);
      }
    }
    return { api, list, git: setting.gitIn(bare) };
  }
  return { url: gitea.url, token, publish, close: () => gitea.close() };
}
