// How Codex is set up for a turn: what it loads, and what it may do.
import { realpathSync } from 'node:fs';
import type { Environment } from '../../domain/environment.js';
import type { TurnContext, TurnRequest } from '../agent.js';
import { modelCredentials } from '../shared/credentials.js';
import { equipmentConfig } from './equipment.js';
import { permissionsFor, PROFILE } from './permissions.js';
import type { UserConfig } from './protocol.js';

const FEATURES = {
  // Without it, a profile's hosts limit nothing.
  network_proxy: true,
  // These act outside the sandbox.
  hooks: false,
  plugins: false,
  apps: false,
  // These start work whose end and usage are not this turn's.
  multi_agent: false,
  goals: false,
  memories: false,
  multi_agent_v2: false,
  // It saves the environment, with its keys, in Codex's home.
  shell_snapshot: false,
  // Long waits are left to the workflow, where they survive a crash and show in the status.
  unbounded_connection_retries: false,
  // With this on, each message that arrives discards a reply that is paid for and never counted.
  instant_interrupt: false,
};

/** For the command line: Codex fetches plugins as it starts, before any thread turns them off. */
export const START_OVERRIDES = ['features.plugins=false', 'features.apps=false'];

const each = (names: string[], value: unknown) =>
  Object.fromEntries(names.map((name) => [name, value]));

/**
 * Hides the credentials from Codex's shell. It extends `filters` or `exclude`, whichever the user
 * has set, because Codex reads only one.
 */
function withoutCredentials(user: UserConfig, env: Environment) {
  const ofProviders = Object.values(user.model_providers ?? {}).flatMap((provider) => [
    ...(provider.env_key ? [provider.env_key] : []),
    ...Object.values(provider.env_http_headers ?? {}),
  ]);
  const names = [...modelCredentials(env), ...ofProviders];
  const { exclude, filters } = user.shell_environment_policy ?? {};
  return filters
    ? { filters: each(names, 'exclude') }
    : { exclude: [...(exclude ?? []), ...names] };
}

/** The parameters that starting and resuming a thread share. */
export function threadSettings(
  request: TurnRequest,
  user: UserConfig,
  context: TurnContext,
  skills: string[],
) {
  const { cwd, model } = request;
  const { profile, temporary } = permissionsFor(request, user, context);

  return {
    cwd,
    model,
    approvalPolicy: 'never',
    permissions: PROFILE,
    config: {
      features: FEATURES,
      // Newer models get sub-agents whatever the features say.
      agents: { enabled: false },
      // Codex would otherwise trust the checkout, note so in the user's configuration, and load
      // the repository's own, which can run commands.
      projects: each([cwd, realpathSync(cwd)], { trust_level: 'untrusted' }),
      ...equipmentConfig(user, skills, context.equipment),
      notify: [],
      default_permissions: PROFILE,
      permissions: { [PROFILE]: profile },
      // A profile would export the keys again.
      allow_login_shell: false,
      shell_environment_policy: {
        ...withoutCredentials(user, context.env),
        set: { TMPDIR: temporary },
      },
    },
  };
}
