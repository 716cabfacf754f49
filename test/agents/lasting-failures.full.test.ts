// Failures that no waiting mends need a person at once, who is told the right mend.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { failureOf as acpFailure } from '../../src/agents/acp/failure.js';
import { failureOf as codexFailure } from '../../src/agents/codex/failure.js';
import type { Environment } from '../../src/domain/environment.js';
import { codexEnv, defaultCodexEnv } from '../support/agent-programs.js';
import {
  claudeEnv,
  DUMMY_KEY,
  type Reply,
  startModelServer,
  subscriptionEnv,
  usageLimit,
} from '../support/model-server.js';
import { atEnd, scratchDir, scratchEnv } from '../support/scratch.js';
import { createSetting } from './setting.js';

type Refusal = Omit<Extract<Reply, { type: 'error' }>, 'type'>;
type Type = 'claude' | 'codex';

const endOf = async (type: Type, env: Environment) =>
  (await createSetting({ type, name: type }, env).take()).end;

async function refused(type: Type, envFor: (url: string) => Environment, refusal: Refusal) {
  const server = await startModelServer(() => ({ type: 'error', ...refusal }));
  atEnd(() => server.close());
  return endOf(type, envFor(server.url));
}

const billing = {
  kind: 'auth',
  cause: 'billing',
  message: expect.stringMatching(/Add credit or raise[^\n]*$/),
};

describe('an account that may spend no more', () => {
  test.each<Refusal>([
    { status: 400, message: 'You have reached your specified workspace API usage limits.' },
    { status: 400, message: 'Your credit balance is too low to access the Anthropic API.' },
    { status: 402, message: 'No.' },
    { status: 429, fields: { details: { error_code: 'enforced_spend_limit_reached' } } },
  ])('is known to Claude Code by %j', async (refusal) => {
    expect(await refused('claude', claudeEnv, refusal)).toMatchObject(billing);
  });

  test('is a subscription out of credit, unless its own window will open', async () => {
    const headers = {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'overage',
      'anthropic-ratelimit-unified-overage-status': 'rejected',
      'anthropic-ratelimit-unified-overage-disabled-reason': 'out_of_credits',
    };
    const window = (usageLimit(new Date(Date.now() + 3_600_000)) as Refusal).headers;
    const end = (more = {}) =>
      refused('claude', subscriptionEnv, { status: 429, headers: { ...headers, ...more } });

    expect(await end()).toMatchObject(billing);
    expect(await end(window)).toMatchObject({ kind: 'usage_limit', retryAt: expect.any(String) });
  });

  test.each<Refusal>([
    { status: 429, code: 'insufficient_quota' },
    { status: 429, code: 'usage_not_included' },
    { status: 429, fields: { code: 'project_spend_limit_exceeded' } },
    { status: 400, fields: { code: 'billing_hard_limit_reached' } },
    { status: 402, message: 'No.' },
  ])('is known to Codex by %j', async (refusal) => {
    expect(await refused('codex', codexEnv, refusal)).toMatchObject(billing);
  });

  test.each([
    ['Your workspace is out of credits. Add credits to continue.', 'auth'],
    ['You hit your spend cap set in your workspace.', 'auth'],
    ["You've hit your usage limit. Purchase more credits or try again later.", 'usage_limit'],
  ])("with Codex's login, %j is %s", (message, kind) => {
    expect(codexFailure({ message, codexErrorInfo: 'usageLimitExceeded' })).toMatchObject({ kind });
  });

  test("is known in an ACP agent's words", () => {
    const message = '429 rate_limit_error: You have reached your API usage limits';
    expect(acpFailure({ code: -32_603, message })).toMatchObject(billing);
  });
});

describe('a certificate that is not trusted', () => {
  async function selfSignedServer(): Promise<string> {
    const cwd = scratchDir();
    const args = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=model -keyout key -out cert';
    execFileSync('openssl', args.split(' '), { cwd, env: scratchEnv(), stdio: 'ignore' });
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(path.join(cwd, name)));
    const server = createServer({ key, cert });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    atEnd(() => void server.close());
    return `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }
  const withKey = (url: string) => ({ ...defaultCodexEnv(url), OPENAI_API_KEY: DUMMY_KEY });

  test.each<[string, Type, (url: string) => Environment, string]>([
    ['Claude Code', 'claude', claudeEnv, 'NODE_EXTRA_CA_CERTS'],
    ["Codex's default provider", 'codex', withKey, 'CODEX_CA_CERTIFICATE'],
    ["a provider of the user's in Codex", 'codex', codexEnv, 'CODEX_CA_CERTIFICATE'],
  ])('is no outage for %s', async (_, type, envFor, variable) => {
    expect(await endOf(type, envFor(await selfSignedServer()))).toMatchObject({
      kind: 'auth',
      cause: 'certificate',
      message: expect.stringContaining(`authority in ${variable}`),
    });
  });

  test.each([
    'Cannot connect to API: unable to verify the first certificate',
    'Cannot connect to API: certificate has expired',
    'Unable to connect: [SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed',
  ])("is known in an ACP agent's %j", (message) => {
    expect(acpFailure({ code: -32_603, message })).toMatchObject({ cause: 'certificate' });
  });
});

test("refused AWS keys are not blamed on Anthropic's", async () => {
  const server = createHttpServer((_, response) => response.writeHead(403).end('{}'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const end = await endOf('claude', {
    ...claudeEnv(url),
    CLAUDE_CODE_USE_BEDROCK: '1',
    ANTHROPIC_BEDROCK_BASE_URL: url,
    AWS_ENDPOINT_URL: url,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'dummy',
    AWS_SECRET_ACCESS_KEY: 'dummy',
  });

  expect(end).toMatchObject({ kind: 'auth', message: expect.stringContaining('AWS') });
  expect(JSON.stringify(end)).not.toContain('ANTHROPIC_API_KEY');
});
