// Guesses, from an agent's command, which folders hold its state and which hosts serve its model.
import path from 'node:path';
import { contains } from '../../domain/paths.js';
import type { Environment } from '../../domain/environment.js';
import { findOnPath } from '../../processes/programs.js';
import { realPath } from '../../store/files.js';
import { readSettings, userFolders } from './folders.js';
import { hostsIn } from './registries.js';

const LAUNCHER =
  /^(node|npx|bunx?|deno|pnpm|yarn|uvx?|pipx|python[\d.]*|ruby|perl|env|(ba|z|da)?sh|mise|asdf|volta|fnm|nix|direnv|op|doppler|gh|exec|run|dlx|x)$/;
const SUFFIX = /([-_.](acp|cli|code|agent|[cm]?js|py|sh|exe))+$/;
/**
 * Folders with these names are shared by many programs, or hold programs that the user's shell
 * runs.
 */
const NOT_AN_AGENTS =
  /^(|cache|config|local|git|npm|cargo|rustup|nvm|pyenv|ssh|gnupg|aws|docker|podman|kube|quintet)$/;

const NAMES_A_MODEL =
  /(^|_)(BASE_URL|API_BASE|API_URL|CONFIG_CONTENT)$|^(OLLAMA|OPENAI|ANTHROPIC|LITELLM)_HOST$|^AZURE_OPENAI_ENDPOINT$/;
const SETTINGS_FILES = ['.json', '.jsonc', '.toml', '.yaml'];

/** The agents whose sign-ins are among the hidden credentials. No other name uncovers any. */
export const SIGNS_IN = ['claude', 'codex', 'gemini', 'qwen', 'opencode'];

/** Such as `gemini`, for `npx -y @google/gemini-cli@latest --acp`. */
export function programName(command: string[]): string {
  const names = command.filter((word) => !word.startsWith('-')).map((word) => path.basename(word));
  const name = names.find((each) => !LAUNCHER.test(each)) ?? '';
  const plain = name.replace(/@.*/, '').replace(SUFFIX, '').toLowerCase();
  return /^\w[\w-]*$/.test(plain) && !NOT_AN_AGENTS.test(plain) ? plain : '';
}

export interface ProgramNeeds {
  /** Folders that it may write, whether or not they exist yet. */
  state: string[];
  /** Its own credentials, and its program. */
  read: string[];
  /** Where its settings say that its model is. */
  hosts: string[];
}

export function programNeeds(command: string[], env: Environment): ProgramNeeds {
  const { home, config, data, state, cache } = userFolders(env);
  const name = programName(command);
  const ofEnvironment = Object.entries(env)
    .filter(([variable]) => NAMES_A_MODEL.test(variable))
    .map(([, value]) => (value.includes('://') ? value : `http://${value}`));
  if (!name) return { state: [], read: [], hosts: hostsIn(ofEnvironment.join('\n')) };

  // Settings are read only from a folder that the agent cannot write. Otherwise it could open a
  // port for its next turn.
  const settings = [name, 'config', 'settings'].flatMap((file) =>
    SETTINGS_FILES.map((ending) => readSettings(config, name, file + ending)),
  );
  const inSettings = settings.join('\n').match(/(base_?url|api_?base|_host)\W+\S+/gi) ?? [];
  const dotted = path.join(home, `.${name}`);
  const folders = [dotted, ...[data, state, cache].map((dir) => path.join(dir, name))];
  // Some are installed beside their state, and must not be able to replace themselves.
  const program = realPath(findOnPath(command[0] ?? '', env) ?? '/');
  const installed = folders
    .map(realPath)
    .flatMap((dir) =>
      contains(dir, program)
        ? path.join(dir, path.relative(dir, program).split(path.sep)[0] ?? '')
        : [],
    );
  const searched = (env.PATH ?? '').split(path.delimiter).map(realPath);
  return {
    // A version manager's folder holds the tools that the user's shell runs.
    state: folders.filter(
      (dir) =>
        !searched.some(
          (each) => contains(realPath(dir), each) && !installed.some((own) => contains(own, each)),
        ),
    ),
    read: [`${dotted}.json`, path.join(config, name), ...installed],
    hosts: hostsIn([...ofEnvironment, ...inSettings].join('\n')),
  };
}
