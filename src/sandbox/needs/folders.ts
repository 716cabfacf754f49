import { readFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';

/** The folders of the user whose environment this is. */
export function userFolders(env: Environment) {
  const home = env.HOME || os.userInfo().homedir;
  const at = (name: string, usual: string) => path.resolve(home, env[name] || usual);
  return {
    home,
    config: at('XDG_CONFIG_HOME', '.config'),
    data: at('XDG_DATA_HOME', '.local/share'),
    state: at('XDG_STATE_HOME', '.local/state'),
    cache: at('XDG_CACHE_HOME', '.cache'),
    cargo: at('CARGO_HOME', '.cargo'),
    npmrc: path.resolve(home, env.npm_config_userconfig || env.NPM_CONFIG_USERCONFIG || '.npmrc'),
  };
}

/** Where Claude Code and Codex keep the user's settings. `shared` is any agent's. */
export function agentFolders(env: Environment) {
  const { home } = userFolders(env);
  return {
    claude: path.resolve(home, env.CLAUDE_CONFIG_DIR || '.claude'),
    claudeState: path.resolve(home, env.CLAUDE_CONFIG_DIR || '.', '.claude.json'),
    codex: path.resolve(home, env.CODEX_HOME || '.codex'),
    shared: path.join(home, '.agents'),
  };
}

export const userConfigFile = (env: Environment) =>
  path.join(userFolders(env).config, 'quintet', 'config.yaml');

/** A file of the user's settings. One that cannot be read is for its own tool to complain of. */
export function readSettings(...parts: string[]): string {
  try {
    return readFileSync(path.join(...parts), 'utf8');
  } catch {
    return '';
  }
}
