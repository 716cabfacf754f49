// How Codex is set up for a turn: what it loads, and what it may do.
import { realpathSync } from 'node:fs';
import type { TurnContext, TurnRequest } from '../agent.js';
import { makeCaches } from '../caches.js';
import type { UserConfig } from './protocol.js';

const KEYS = ['OPENAI_API_KEY', 'CODEX_API_KEY'];

const FEATURES = {
  // These act outside the sandbox.
  hooks: false,
  plugins: false,
  apps: false,
  // These start work whose end and usage are not this turn's.
  multi_agent: false,
  goals: false,
  // The workflow does the long waiting, durably and in sight.
  unbounded_connection_retries: false,
  // It would throw away a reply that is paid for, uncounted, whenever a message arrives.
  instant_interrupt: false,
};

/** The parameters that starting and resuming a thread share. */
export function threadSettings(
  { cwd, access, model }: TurnRequest,
  user: UserConfig,
  { stateDir, folders }: TurnContext,
) {
  const caches = makeCaches(stateDir, 'codex');
  const keys = Object.values(user.model_providers ?? {}).flatMap(({ env_key }) => env_key ?? []);
  const each = (names: string[], value: unknown) =>
    Object.fromEntries(names.map((name) => [name, value]));

  return {
    cwd,
    model,
    approvalPolicy: 'never',
    sandbox: access === 'read' ? 'read-only' : 'workspace-write',
    config: {
      features: FEATURES,
      // Codex would otherwise trust the checkout, note so in the user's configuration, and load
      // the repository's own, which can run commands.
      projects: each([cwd, realpathSync(cwd)], { trust_level: 'untrusted' }),
      mcp_servers: each(Object.keys(user.mcp_servers ?? {}), { enabled: false }),
      notify: [],
      sandbox_workspace_write: {
        writable_roots: [
          ...(user.sandbox_workspace_write?.writable_roots ?? []),
          caches.dir,
          ...(folders?.write ?? []),
        ],
      },
      shell_environment_policy: { set: { ...each([...KEYS, ...keys], ''), ...caches.env } },
    },
  };
}
