// A real Gitea that ends with the test file.
import which from 'which';
import { Gitea, PASSWORD } from '../../../scripts/gitea.js';
import { freePort } from '../../../src/network/free-port.js';
import { atEnd, scratchDir, scratchEnv } from '../../support/scratch.js';

export const GITEA = which.sync('gitea', { nothrow: true });
if (!GITEA && process.env.CI === 'true') throw new Error('CI must have gitea on PATH.');

export class GiteaServer extends Gitea {
  static async start(): Promise<GiteaServer> {
    const server = new GiteaServer({ program: GITEA, dir: scratchDir(), env: scratchEnv() });
    atEnd(() => server.close());
    await server.start(await freePort());
    return server;
  }

  /** Sends a form of the web page, for what the API cannot do. */
  async submit(user: string, path: string, fields: Record<string, string>): Promise<void> {
    const cookies = new Map<string, string>();
    const send = async (to: string, form?: Record<string, string>) => {
      const response = await fetch(`${this.direct}/${to}`, {
        redirect: 'manual',
        headers: { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') },
        ...(form && {
          method: 'POST',
          body: new URLSearchParams({ ...form, _csrf: cookies.get('_csrf') ?? '' }),
        }),
      });
      const text = await response.text();
      if (response.status >= 400) {
        throw new Error(`${to}: ${response.status} ${text.slice(0, 200)}`);
      }
      for (const cookie of response.headers.getSetCookie()) {
        const [, name, value] = /^([^=]+)=([^;]*)/.exec(cookie)!;
        cookies.set(name!, decodeURIComponent(value!));
      }
    };
    await send('user/login', { user_name: user, password: PASSWORD });
    await send('user/settings');
    await send(path, fields);
  }

  gitUrl(user: string, repo = 'acme/app'): string {
    return `${this.direct.replace('//', `//${user}:${PASSWORD}@`)}/${repo}.git`;
  }
}
