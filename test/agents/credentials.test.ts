// What the real programs' shells can see of the credentials for a model.
import { expect, test } from '@jest/globals';
import type { Environment } from '../../src/domain/environment.js';
import { codexEnv } from '../support/agent-programs.js';
import {
  call,
  claudeEnv,
  handOff,
  type Reply,
  say,
  startModelServer,
} from '../support/model-server.js';
import { atEnd, scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { createSetting } from './setting.js';

const dummies = (names: string) =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, `dummy-${name}`]));

const ENV = {
  ...dummies(`ANTHROPIC_API_KEY ANTHROPIC_AWS_API_KEY ANTHROPIC_FOUNDRY_AUTH_TOKEN ANTHROPIC_ADMIN_KEY
    AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK
    GOOGLE_APPLICATION_CREDENTIALS AZURE_CLIENT_SECRET AZURE_OPENAI_API_KEY OPENAI_API_KEY`),
  ANTHROPIC_CUSTOM_HEADERS: 'X-Gateway: dummy-header',
  AWS_EC2_METADATA_DISABLED: 'true',
  PROJECT_TOKEN: 'dummy-of-the-project',
};
const LIST = 'env | grep dummy- | cut -d= -f1';

async function namesInShell(
  type: 'claude' | 'codex',
  envFor: (url: string) => Environment,
  home: Record<string, string> = {},
) {
  const replies: Reply[] =
    type === 'claude'
      ? [call('Bash', { command: LIST }), handOff({ summary: 'Done' })]
      : [call('exec_command', { cmd: LIST, yield_time_ms: 30_000 }), say('{}')];
  const server = await startModelServer(({ toolResults }) => replies[toolResults.length]!);
  atEnd(() => server.close());
  const { take, env } = createSetting({ type, name: type }, { ...envFor(server.url), ...ENV });
  writeFiles(env.HOME!, home);
  await take();
  const { toolResults, headers } = server.requests.at(-1)!;
  return { names: toolResults[0]!.text.match(/^[A-Z_]+$/gm), headers };
}

const noSandbox = writeFiles(scratchDir(), { bwrap: '#!/bin/sh\nexit 1' });

test.each([
  ['with', {}],
  ['without', { PATH: `${noSandbox}:${scratchEnv().PATH}` }],
])("Claude Code's shell, %s a sandbox, has only the project's secrets", async (_, path) => {
  const { names, headers } = await namesInShell(
    'claude',
    (url) => ({ ...claudeEnv(url), ...path }),
    {
      '.claude/settings.json': JSON.stringify({ env: dummies('ANTHROPIC_FOUNDRY_API_KEY') }),
    },
  );
  expect(names).toEqual(['PROJECT_TOKEN']);
  expect(headers['x-gateway']).toBe('dummy-header');
});

test.each([{ exclude: ['MINE'] }, { filters: { MINE: 'exclude' } }])(
  "Codex's shell has only the project's secrets, less the user's %j",
  async (shell_environment_policy) => {
    const envFor = (url: string) => {
      const scripted = {
        name: 'Scripted',
        base_url: `${url}/v1`,
        env_key: 'SCRIPTED_API_KEY',
        env_http_headers: { 'X-Gateway': 'GATEWAY' },
      };
      const config = { model_providers: { scripted }, shell_environment_policy };
      return { ...codexEnv(url, config), ...dummies('MINE GATEWAY') };
    };

    const { names, headers } = await namesInShell('codex', envFor, {
      '.profile': 'export OPENAI_API_KEY=dummy-of-the-profile',
    });

    expect(names).toEqual(['PROJECT_TOKEN']);
    expect(headers['x-gateway']).toBe('dummy-GATEWAY');
  },
);
