// A Gitea's address. It may have a port and a path, so a host's name alone does not tell two apart.
import { InputError } from '../../domain/errors.js';

/** The address of the home page, in one spelling and with no slash at its end. */
export function addressOf(text: string, setting: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new InputError(
      `${setting} must be the address of a Gitea's home page, with no login in it.`,
      'Give one such as https://git.example.com.',
    );
  }
  return `${url.origin}${url.pathname.replace(/\/+$/, '').replace(/\/api\/v1$/, '')}`;
}

export function pathOn(address: string, url: URL): string | undefined {
  const home = new URL(address);
  // SSH has a port of its own, and does not pass the proxy that adds the path.
  if (!/^https?:$/.test(url.protocol)) {
    return url.hostname.toLowerCase() === home.hostname ? url.pathname : undefined;
  }
  const root = home.pathname.replace(/\/$/, '');
  const isOn = url.host === home.host && url.pathname.startsWith(`${root}/`);
  return isOn ? url.pathname.slice(root.length) : undefined;
}

export const isUnder = (address: string, { origin, pathname }: URL) =>
  `${origin}${pathname}`.startsWith(`${address}/`);
