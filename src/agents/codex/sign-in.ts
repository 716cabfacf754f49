// `codex app-server` reads no key from the environment for its default provider, so it is handed one.
import type { Environment } from '../../domain/environment.js';
import { codeOf } from '../../domain/errors.js';
import { execProgram } from '../../processes/programs.js';
import { type Connection, Refusal } from './connection.js';
import type { UserConfig } from './protocol.js';

const STATUS_TIMEOUT_MS = 20_000;
const SIGNED_OUT = 1;
const IN_MEMORY = 'ephemeral';

export interface EnvironmentKey {
  name: string;
  value: string;
  /** For the command line. They keep the key out of Codex's home, and a login there untouched. */
  overrides: string[];
}

export class KeyRefusal extends Error {}

function isSignedOut(program: string, env: Environment, signal: AbortSignal): Promise<boolean> {
  const options = { env, cwd: '/', timeout: STATUS_TIMEOUT_MS, signal };
  return execProgram(program, ['login', 'status'], options).then(
    () => false,
    (error: unknown) => codeOf(error) === SIGNED_OUT,
  );
}

/**
 * CODEX_API_KEY comes before a login, as it does for `codex exec`. OPENAI_API_KEY comes after: it
 * is often set for other programs, and would bill a subscriber for each token.
 */
export async function environmentKey(
  program: string,
  env: Environment,
  signal: AbortSignal,
): Promise<EnvironmentKey | undefined> {
  const name = env.CODEX_API_KEY?.trim() ? 'CODEX_API_KEY' : 'OPENAI_API_KEY';
  const value = env[name]?.trim();
  if (!value) return undefined;
  const overrides = [`cli_auth_credentials_store="${IN_MEMORY}"`];
  if (name === 'CODEX_API_KEY') return { name, value, overrides };
  if (!(await isSignedOut(program, env, signal))) return undefined;
  // Codex ignores this variable too, and would send a gateway's key to OpenAI.
  const gateway = env.OPENAI_BASE_URL?.trim();
  if (gateway) overrides.push(`openai_base_url=${JSON.stringify(gateway)}`);
  return { name, value, overrides };
}

/** Does nothing for a provider that has a key of its own. */
export async function signIn(codex: Connection, key: EnvironmentKey, config: UserConfig) {
  const account = await codex.request<{ requiresOpenaiAuth: boolean }>('account/read', {});
  if (!account.requiresOpenaiAuth) return;
  const refusal = (why: string) => new KeyRefusal(`Codex cannot use ${key.name}: ${why}`);
  // An administrator's settings outrank the command line.
  if (config.cli_auth_credentials_store !== IN_MEMORY) throw refusal('it would save the key.');
  try {
    await codex.request('account/login/start', { type: 'apiKey', apiKey: key.value });
  } catch (error) {
    throw error instanceof Refusal ? refusal(error.message) : error;
  }
}
