import { randomBytes } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { isGitUrl, isListed, repositoryName } from '../../src/domain/git-url.js';
import { PayloadKeys } from '../../src/store/payloads/keys.js';

describe('repositories', () => {
  test.each([
    'https://Example.com/team/app',
    'https://example.com/team/app.git/',
    'git@example.com:team/app.git',
    'ssh://git@example.com/team/app.git',
  ])('%s is example.com/team/app', (url) => {
    expect([isGitUrl(url), repositoryName(url)]).toEqual([true, 'example.com/team/app']);
  });

  test.each(['.', '../app', '/srv/app', 'app', 'ext::sh -c x', '-u:x', 'ftp://example.com/a'])(
    '%s is no git URL',
    (text) => expect(isGitUrl(text)).toBe(false),
  );

  test.each([
    ['git@example.com:team/app.git', 'https://example.com/team/app', true],
    ['https://example.com/team/app', 'example.com/team/*', true],
    ['https://example.com/team/app', 'https://example.com/team/*', true],
    ['file:///srv/app.git', '/srv/app', true],
    ['https://example.com/team-b/app', 'example.com/team/*', false],
    ['https://example.com/team/app2', 'example.com/team/app', false],
    ['https://example.com/team/../other/app', 'example.com/team/*', false],
    ['https://example.com/team/%2e%2e/other/app', 'example.com/team/*', false],
    ['https://example.com@example.net/team/app', 'example.com/team/*', false],
    ['https://example.net#@example.com/team/app', 'example.com/team/*', false],
  ])('%s under %s: %s', (url, entry, listed) => expect(isListed(url, [entry])).toBe(listed));
});

describe('payload keys', () => {
  const [older, newer] = [0, 1].map(() => randomBytes(32).toString('base64'));
  const payloads = fc.record({
    metadata: fc.record({ encoding: fc.base64String() }, { noNullPrototype: true }),
    data: fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('base64')),
  });

  test('whatever an older key sealed opens as it was, and not once it is altered', () => {
    const keys = new PayloadKeys(`${newer}, ${older}\n`);
    fc.assert(
      fc.property(payloads, fc.nat(), (payload, at) => {
        const sealed = new PayloadKeys(older).seal(payload);
        expect(keys.open(sealed)).toEqual({ ...payload });

        const bytes = Buffer.from(sealed.data!, 'base64');
        bytes[at % bytes.length]! ^= 1;
        expect(() => keys.open({ ...sealed, data: bytes.toString('base64') })).toThrow(
          'authenticate',
        );
      }),
    );
  });
});
