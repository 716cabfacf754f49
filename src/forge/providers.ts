// Every kind of forge. This is the only file that imports an implementation.
import type { Environment } from '../domain/environment.js';
import { InputError } from '../domain/errors.js';
import type { ForgeChoice } from '../domain/forge/forge.js';
import type { ForgeProvider } from './forge.js';
import { gitea } from './gitea/provider.js';
import { github } from './github/provider.js';

export const PROVIDERS: Record<string, ForgeProvider> = { github, gitea };

const DEFAULT_FORGE: ForgeChoice = { type: 'github' };

export function providerOf({ type } = DEFAULT_FORGE): ForgeProvider {
  const provider = PROVIDERS[type];
  if (!provider) {
    throw new InputError(
      `This version of Quintet has no forge "${type}".`,
      'Update Quintet on this machine.',
    );
  }
  return provider;
}

export const connect = (env: Environment, choice = DEFAULT_FORGE, signal?: AbortSignal) =>
  providerOf(choice).connect(env, choice, signal);
