// Addresses, and where the token may go. None of this needs a server.
import { describe, expect, test } from '@jest/globals';
import type { Environment } from '../../../src/domain/environment.js';
import { defuse } from '../../../src/domain/render/inert-text.js';
import { gitea as provider } from '../../../src/forge/gitea/provider.js';
import { connect } from '../../../src/forge/providers.js';
import { gitIn } from '../../../src/git/git.js';
import { parseConfig, readConfig } from '../../../src/request/files/config-file.js';
import { itemNamed, repoAt } from '../../../src/request/forge/addresses.js';
import { findForgeSpec } from '../../../src/request/forge/forge-spec.js';
import type { RunRequest } from '../../../src/request/request.js';
import { git, makeRepo } from '../../support/repo.js';
import { scratchEnv, writeFiles } from '../../support/scratch.js';

const URL_OF_IT = 'https://git.example/tools';
const server = { provider, host: URL_OF_IT };
const app = { owner: 'acme', repo: 'app' };
const naming = (url: string) => `forge: { type: gitea, url: "${url}" }`;

describe('a Gitea under a path', () => {
  test.each([
    ['https://ann:secret@GIT.example:443/tools/acme/app.git', app],
    ['git@git.example:acme/app.git', app],
    ['ssh://git@git.example:2222/acme/app.git', app],
    ['https://git.example/acme/app.git', undefined],
    ['https://git.example/toolshed/app.git', undefined],
    ['https://git.example:8443/tools/acme/app.git', undefined],
    ['git@github.com:acme/app.git', undefined],
  ])('the remote %s is %j', (url, repo) => expect(repoAt(url, server)).toEqual(repo));

  test.each([
    'https://git.example/tools/acme/app/pulls/7/files',
    'git.example/tools/acme/app/issues/7#c',
  ])('%s is number 7, also before the server is known', (url) => {
    for (const known of [server, undefined]) {
      expect(itemNamed('--pr', url, known)).toEqual({ repo: app, number: 7 });
    }
  });

  test.each([
    'https://git.example/other',
    'https://git.example/tools/other',
    'https://other.example',
  ])('an issue on %s is refused', (site) =>
    expect(() => itemNamed('--issue', `${site}/acme/app/issues/7`, server)).toThrow(
      `That URL is on ${site.replace('https://', '')}, but Quintet talks to ${URL_OF_IT}.`,
    ),
  );

  test.each([
    ['https://git.example/tools/acme/app.git', true],
    ['http://git.example/tools/acme/app.git', false],
    ['https://git.example:8443/tools/acme/app.git', false],
    ['https://git.example/tools/../acme/app.git', false],
  ])('git may send the token to %s: %s', (url, may) =>
    expect(provider.takesToken(URL_OF_IT, new URL(url))).toBe(may),
  );
});

test.each([
  ['forge: { type: gitea }', 'go together'],
  ['forge: { url: "https://git.example" }', 'go together'],
  ['forge: { type: github, url: "https://git.example" }', 'GITHUB_API_URL'],
  ['forge: { type: gitlab }', 'gitea'],
  [naming('git.example'), 'such as https://'],
  [naming('https://ann:secret@git.example'), 'with no login'],
])('%s is refused', (text, why) => expect(() => parseConfig(text, 'quintet.yaml')).toThrow(why));

test("a project on GitHub leaves the address of the user's Gitea behind", async () => {
  const env = scratchEnv();
  writeFiles(env.HOME!, { '.config/quintet/config.yaml': naming(URL_OF_IT) });
  const repo = makeRepo({ 'quintet.yaml': 'forge: { type: github }' });
  const { type, url } = (await readConfig(repo, env)).forge;
  expect([type, url]).toEqual(['github', undefined]);
});

describe("the token goes to the address in a repository's file", () => {
  interface Case {
    url?: string;
    remote?: string;
    request?: RunRequest;
    env?: Environment;
    user?: string;
  }
  const elsewhere = 'https://other.example/acme/app.git';

  test.each<[boolean, string, Case]>([
    [true, 'a remote is there', {}],
    [true, 'an SSH remote is there', { remote: 'git@git.example:acme/app.git' }],
    [
      true,
      'GITEA_URL names it',
      { remote: elsewhere, env: { GITEA_URL: 'https://GIT.example/tools/api/v1/' } },
    ],
    [true, "the user's file names it", { remote: elsewhere, user: `${URL_OF_IT}/` }],
    [
      true,
      'the file was given with --config',
      { remote: elsewhere, request: { issue: 1, config: 'x' } },
    ],
    [false, 'no remote is there', { remote: elsewhere }],
    [false, 'only the file asks for the forge', { request: { task: 'Go' } }],
    [false, 'GITEA_URL names another', { env: { GITEA_URL: 'https://other.example' } }],
    [false, "the user's file names another", { user: 'https://other.example' }],
    [false, 'it has another port than the remote', { url: 'https://git.example:8443/tools' }],
    [false, 'it lacks the TLS of the remote', { url: 'http://git.example/tools' }],
    [
      false,
      'it has no TLS, and the remote is SSH',
      { url: 'http://git.example', remote: 'git@git.example:acme/app' },
    ],
  ])('%s when %s', async (goes, _, given) => {
    const { url = URL_OF_IT, remote = `${URL_OF_IT}/acme/app.git`, request = { issue: 1 } } = given;
    const repo = makeRepo({
      'quintet.yaml': `${naming(url)}\ngithub: { repo: acme/app, allow: [comment] }`,
    });
    git(repo, 'remote', 'add', 'origin', remote);
    const env = scratchEnv({ GITEA_TOKEN: 'mine', GH_TOKEN: 'for-github', ...given.env });
    if (given.user) writeFiles(env.HOME!, { '.config/quintet/config.yaml': naming(given.user) });

    const spec = await findForgeSpec(
      gitIn(repo, { env }),
      request,
      await readConfig(repo, env),
      env,
    );
    expect((await connect(env, spec!.choice)).token).toBe(goes ? 'mine' : undefined);
  });
});

test.each([
  ['Closes !7', 'Closes issue !7'],
  ['Reopens acme/app#7', 'Reopens issue acme/app#7'],
  [`fixes ${URL_OF_IT}/acme/app/pulls/7`, `fixes issue ${URL_OF_IT}/acme/app/pulls/7`],
])('an agent\'s "%s" does not act on Gitea', (text, safe) => expect(defuse(text)).toBe(safe));
