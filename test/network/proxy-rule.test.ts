import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { NetworkSettingError, proxyFor } from '../../src/domain/network.js';

const HTTPS_PROXY = 'proxy.test:3128';

test.each([
  ['https://api.example.com', '', true],
  ['https://api.example.com', '*', false],
  ['https://api.example.com', 'localhost, Example.com', false],
  ['https://example.com', '.example.com', false],
  ['https://api.example.com', '*.example.com', false],
  ['https://notexample.com', 'example.com', true],
  ['https://example.com', 'example.com:443', false],
  ['https://example.com:8443', 'example.com:443', true],
  ['https://10.1.2.3', '10.0.0.0/8', false],
  ['https://11.1.2.3', '10.0.0.0/8,2.3,10.0.0.0/99', true],
  ['https://[fd00::1]', 'fd00::1', false],
  ['https://[fd00::1]', 'fd00::/8', false],
  ['https://localhost', '', false],
  ['http://example.com', '', false],
])('%s with NO_PROXY=%s goes through a proxy: %s', (url, NO_PROXY, proxied) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY, NO_PROXY })?.href).toBe(
    proxied ? 'http://proxy.test:3128/' : undefined,
  );
});

test('any text in the variables gives a way, or a refusal that names the variable', () => {
  fc.assert(
    fc.property(fc.string(), fc.string(), (https_proxy, no_proxy) => {
      try {
        const proxy = proxyFor(new URL('https://10.0.0.1'), { https_proxy, no_proxy });
        return !proxy || /^https?:$/.test(proxy.protocol);
      } catch (error) {
        return error instanceof NetworkSettingError && error.message.startsWith('https_proxy');
      }
    }),
  );
});
