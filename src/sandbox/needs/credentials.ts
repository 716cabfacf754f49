// The usual stores of credentials, which a confined process cannot read.
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { agentFolders, readSettings, userFolders } from './folders.js';

const IN_HOME = [
  '.ssh',
  '.gnupg',
  '.password-store',
  '.git-credentials',
  '.git-credential-cache',
  '.aws',
  '.azure',
  '.kube',
  '.docker',
  '.oci',
  '.vault-token',
  '.terraform.d',
  '.pulumi',
  '.pgpass',
  '.my.cnf',
  '.pypirc',
  '.gem/credentials',
  '.bash_history',
  '.zsh_history',
  '.claude.json',
  '.gemini',
  '.qwen',
  '.mozilla',
  'Library/Keychains',
  'Library/Cookies',
  'Library/Application Support/Firefox',
  'Library/Application Support/Google/Chrome',
  'Library/Application Support/temporalio',
];
const IN_CONFIG = [
  'gh',
  'hub',
  'glab-cli',
  'tea',
  'git/credentials',
  'github-copilot',
  'temporalio',
  'quintet',
  'gcloud',
  'doctl',
  'rclone',
  'op',
  'sops',
  'containers/auth.json',
  'google-chrome',
  'chromium',
  'BraveSoftware',
];
const IN_DATA = ['keyrings', 'kwalletd', 'opencode/auth.json'];

/** Variables that move a store, each with the part of it that is secret. */
const MOVED_BY = {
  AWS_SHARED_CREDENTIALS_FILE: '',
  AWS_WEB_IDENTITY_TOKEN_FILE: '',
  DOCKER_CONFIG: 'config.json',
  GH_CONFIG_DIR: 'hosts.yml',
  GNUPGHOME: '',
  GOOGLE_APPLICATION_CREDENTIALS: '',
  KUBECONFIG: '',
};

/** What a container's platform mounts. */
const OF_THE_SYSTEM = ['/run/secrets', '/var/run/secrets'];

const NPM_SECRET = /^.*(_authToken|_auth|_password)\s*=.*$|^.*:\/\/[^/\s]*@.*$/gm;

/** Those that a set-up needs, to download from a private registry. */
export function registryCredentials(env: Environment): string[] {
  const { home, cargo, npmrc } = userFolders(env);
  return [
    path.join(home, '.netrc'),
    ...['credentials', 'credentials.toml'].map((name) => path.join(cargo, name)),
    ...(npmrcWithoutSecrets(env) === undefined ? [] : [npmrc]),
  ];
}

/** The rest of the user's npm settings. Undefined when they hold no secret. */
export function npmrcWithoutSecrets(env: Environment): string | undefined {
  const text = readSettings(userFolders(env).npmrc);
  const rest = text.replaceAll(NPM_SECRET, '');
  return rest === text ? undefined : rest;
}

/** Their sign-ins, their MCP servers' keys, and their conversations, which hold the work of other runs and roles. */
function ofAgents(env: Environment): string[] {
  const { claude, claudeState, codex } = agentFolders(env);
  return [
    claudeState,
    ...['.credentials.json', 'projects', 'file-history'].map((name) => path.join(claude, name)),
    ...['auth.json', 'config.toml', 'sessions', 'archived_sessions'].map((name) =>
      path.join(codex, name),
    ),
  ];
}

export function otherCredentials(env: Environment): string[] {
  const { home, config, data } = userFolders(env);
  const moved = Object.entries(MOVED_BY).flatMap(([name, part]) =>
    (env[name]?.split(path.delimiter) ?? [])
      .filter((each) => path.isAbsolute(each))
      .map((each) => path.join(each, part)),
  );
  return [
    ...IN_HOME.map((name) => path.join(home, name)),
    ...[config, path.join(home, '.config')].flatMap((dir) => IN_CONFIG.map((it) => `${dir}/${it}`)),
    ...IN_DATA.map((name) => path.join(data, name)),
    ...moved,
    ...ofAgents(env),
    ...OF_THE_SYSTEM,
  ];
}
