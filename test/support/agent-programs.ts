// Environments that point the real Codex and opencode at a model server, and at nothing else.
import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'smol-toml';
import { BUILD } from '../../src/agents/claude/program.js';
import { packageFolder } from '../../src/agents/shared/pinned-package.js';
import type { Environment } from '../../src/domain/environment.js';
import { DUMMY_KEY, SHORT_LIVED_BUN } from './model-server.js';
import { scratchDir, scratchEnv, writeFiles } from './scratch.js';

const installed = (name: string) =>
  fileURLToPath(new URL(`../../node_modules/.bin/${name}`, import.meta.url));

/** The pinned Claude Code, which a clone has in node_modules. */
export const bundledClaude = () => path.join(packageFolder(BUILD!, scratchEnv()), 'claude');

export const OPENCODE: [string, ...string[]] = [installed('opencode'), 'acp'];

/** Puts `codex` on PATH. `config` adds to the user's config.toml. */
export function codexEnv(url: string, config: object = {}): Environment {
  const provider = {
    name: 'Scripted',
    base_url: `${url}/v1`,
    env_key: 'SCRIPTED_API_KEY',
    wire_api: 'responses',
    request_max_retries: 0,
    stream_max_retries: 0,
  };
  const scripted = {
    // Its tools depend on the model.
    model: 'gpt-5.5',
    model_provider: 'scripted',
    model_providers: { scripted: provider },
    features: { plugins: false, apps: false },
  };
  return { ...installedCodex({ ...scripted, ...config }), SCRIPTED_API_KEY: DUMMY_KEY };
}

/** Codex with its default provider and model, and no key. The server is its proxy for any other host. */
export function defaultCodexEnv(url: string, config: object = {}): Environment {
  return {
    ...installedCodex({ openai_base_url: `${url}/v1`, ...config }),
    HTTPS_PROXY: url,
    NO_PROXY: '127.0.0.1',
  };
}

function installedCodex(config: object): Environment {
  const dir = writeFiles(scratchDir(), {
    'home/config.toml': stringify({
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      feedback: { enabled: false },
      ...config,
    }),
  });
  for (const name of ['bin', 'tmp']) mkdirSync(path.join(dir, name));
  symlinkSync(installed('codex'), path.join(dir, 'bin/codex'));
  return {
    PATH: `${path.join(dir, 'bin')}:${scratchEnv().PATH}`,
    CODEX_HOME: path.join(dir, 'home'),
    // Codex sets up its helpers only in a home that is not under the temporary folder.
    TMPDIR: path.join(dir, 'tmp'),
  };
}

/** opencode takes seconds to read its own list of every provider's models. */
function shortCatalogue(): string {
  const model = (id: string) => ({
    id,
    name: id,
    release_date: '2025-01-01',
    attachment: true,
    modalities: { input: ['text', 'image'], output: ['text'] },
    reasoning: false,
    temperature: true,
    tool_call: true,
    cost: { input: 3, output: 15 },
    limit: { context: 200_000, output: 8000 },
  });
  const ids = ['claude-sonnet-4-5', 'claude-haiku-4-5'];
  const models = Object.fromEntries(ids.map((id) => [id, model(id)]));
  const anthropic = {
    id: 'anthropic',
    name: 'Anthropic',
    npm: '@ai-sdk/anthropic',
    env: [],
    models,
  };
  const dir = writeFiles(scratchDir(), { 'models.json': JSON.stringify({ anthropic }) });
  return path.join(dir, 'models.json');
}

/** A config folder in which it finds nothing to do for npm, which it would load in the background. */
function withPluginInstalled(): string {
  const lock = { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } };
  return writeFiles(scratchDir(), {
    'opencode/node_modules/.keep': '',
    'opencode/package-lock.json': JSON.stringify(lock),
  });
}

export function opencodeEnv(url: string): Environment {
  const off = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'SHARE'];
  return {
    ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
    XDG_CONFIG_HOME: withPluginInstalled(),
    npm_config_registry: url,
    ...SHORT_LIVED_BUN,
    OPENCODE_PURE: '1',
    OPENCODE_MODELS_PATH: shortCatalogue(),
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model: 'anthropic/claude-sonnet-4-5',
      enabled_providers: ['anthropic'],
      provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: DUMMY_KEY } } },
      agent: { title: { disable: true } },
      // So that the adapter is asked.
      permission: { bash: 'ask' },
      snapshot: false,
    }),
  };
}
