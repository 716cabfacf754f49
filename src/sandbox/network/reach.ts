// Whether the proxy may connect. A name can lead anywhere, so its addresses are what is judged.
import { BlockList, isIP } from 'node:net';
import type { Denial } from '../../domain/sandbox/denial.js';
import type { Endpoint, NetworkRules } from '../policy.js';

export interface Destination extends Endpoint {
  /** Empty when only the user's own proxy can resolve the name. */
  addresses: string[];
}

export interface Machine {
  /** Those of its network interfaces. */
  addresses: string[];
  /** The policy's closed endpoints, resolved. */
  closed: Destination[];
}

const familyOf = (address: string) => (address.includes(':') ? 'ipv6' : 'ipv4');

/** An IPv4 range also holds the IPv6 spellings of its addresses. */
function ranges(...given: string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const [first = '', bits] of given.map((range) => range.split('/'))) {
    if (bits) list.addSubnet(first, Number(bits), familyOf(first));
    else list.addAddress(first, familyOf(first));
  }
  return (address) => list.check(address, familyOf(address));
}

const isLoopback = ranges('127.0.0.0/8', '0.0.0.0/8', '::1', '::');
const isPrivate = ranges(
  '10.0.0.0/8',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '100.64.0.0/10',
  '169.254.0.0/16',
  'fc00::/7',
  'fe80::/10',
);
const WEB_PORTS = [80, 443];

/** Splits `host`, `host:port` or `[::1]:port`. */
export function splitHost(text: string): { host: string; port?: number } {
  const [, host = text, port] =
    /^\[(.*)\](?::(\d+))?$/.exec(text) ?? /^([^:]*):(\d+)$/.exec(text) ?? [];
  return { host: host.toLowerCase().replace(/\.$/, ''), port: port ? Number(port) : undefined };
}

/** `entry` is one of a policy's hosts. */
export function isOnLoopback(entry: string): boolean {
  const { host } = splitHost(entry);
  return isIP(host) ? isLoopback(host) : /(^|\.)localhost$/.test(host);
}

export function endpointOf({ hostname, port, protocol }: URL): Endpoint {
  return {
    host: splitHost(hostname).host,
    port: Number(port || (protocol === 'https:' ? 443 : 80)),
  };
}

function names(entry: ReturnType<typeof splitHost>, { host, port }: Endpoint): boolean {
  if (entry.port !== undefined && entry.port !== port) return false;
  return entry.host.startsWith('*.') ? host.endsWith(entry.host.slice(1)) : entry.host === host;
}

/** Whether the name is worth resolving. Asking for any name would itself send data out. */
export function mayResolve(rules: NetworkRules, to: Endpoint): boolean {
  if (rules.anyPublicHost || to.host === 'localhost' || isIP(to.host)) return true;
  return rules.hosts.some((entry) => names(splitHost(entry), to));
}

/** Undefined when the connection is allowed. */
export function denialOf(
  rules: NetworkRules,
  to: Destination,
  machine: Machine,
): Denial | undefined {
  const { host, port, addresses } = to;
  const isInterface = ranges(...machine.addresses);
  const isLocal = (address: string) => isLoopback(address) || isInterface(address);
  const local = addresses.some(isLocal);
  const entries = rules.hosts.map(splitHost).filter((entry) => names(entry, to));
  const denial: Denial = local
    ? { kind: 'ports', target: String(port) }
    : { kind: 'hosts', target: host };

  const closedThere = machine.closed.filter((closed) =>
    local
      ? closed.addresses.some(isLocal)
      : closed.host === host || addresses.some(ranges(...closed.addresses)),
  );
  if (closedThere.some((closed) => closed.port === port)) return denial;
  if (local) {
    // The board and Temporal's inner services listen here too, so a name alone opens no other port.
    const named = entries.some((entry) => entry.port ?? WEB_PORTS.includes(port));
    return named || rules.ports.includes(port) ? undefined : { ...denial, allow: denial.target };
  }
  const isPublic = closedThere.length === 0 && !addresses.some(isPrivate);
  if (entries.length > 0 || (rules.anyPublicHost && isPublic)) return undefined;
  return closedThere.length > 0 ? denial : { ...denial, allow: host };
}
