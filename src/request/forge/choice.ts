// Which forge a run uses, and whether the person's token may go to it.
import type { ForgeChoice } from '../../domain/forge/forge.js';
import { isLoopback } from '../../domain/network.js';
import { providerOf } from '../../forge/providers.js';
import type { LoadedConfig } from '../files/config-file.js';
import { urlOfRemote } from './addresses.js';

export interface Asking {
  /** The person named the configuration's file. */
  namedConfig: boolean;
  /** The URLs of the remotes, if the person asked for the forge, and did not leave that to a file. */
  remotes: string[];
}

/** On a fleet the token is a worker's, and only that worker's own environment says where it goes. */
export const forWorkers = (choice: ForgeChoice | undefined) =>
  choice?.vouched ? { ...choice, vouched: false } : choice;

/** A repository's file is anybody's to write, so an address in it needs the person's word too. */
export function choiceOf({ forge, files }: LoadedConfig, asking: Asking): ForgeChoice {
  const { type = 'github', url } = forge;
  if (url === undefined) return { type };
  const provider = providerOf({ type });
  const hostOf = (address: string) => provider.host({}, { type, url: address });
  const host = hostOf(url);
  const { protocol, hostname } = new URL(host);
  const isPrivate = protocol === 'https:' || isLoopback(hostname);
  const leadsThere = (remote?: URL) =>
    remote?.protocol === 'ssh:'
      ? isPrivate && provider.pathOn(host, remote) !== undefined
      : remote !== undefined && provider.takesToken(host, remote);

  const own = files.user?.config.forge.url;
  const vouched =
    asking.namedConfig ||
    (own ? hostOf(own) === host : asking.remotes.map(urlOfRemote).some(leadsThere));
  return { type, url: host, vouched };
}
