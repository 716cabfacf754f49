// Finds denials in what a process prints. Neither mechanism reports them, so each error is checked
// against the policy and the machine, to tell it from an ordinary failure.
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { contains } from '../domain/paths.js';
import type { Denial } from '../domain/sandbox/denial.js';
import { clip } from '../domain/text.js';
import { realPath } from '../store/files.js';
import { listeningPorts } from './network/listening.js';
import { mayResolve } from './network/reach.js';
import { type Policy, ruleFor, rulesOf } from './policy.js';

const READ_ONLY = /read-only file ?system|EROFS/i;
const FORBIDDEN = /operation not permitted|EPERM/i;
const UNREADABLE = /no such file|ENOENT|permission denied|EACCES|directory nonexistent/i;
const REFUSED = /ECONNREFUSED|connection refused|failed to connect|couldn't connect/i;
const NO_NETWORK =
  /EAI_AGAIN|ENOTFOUND|ENETUNREACH|not resolve host|name resolution|network is unreachable|nodename nor servname|lookup \S+( on |: no such host)/i;
const ANY = new RegExp(
  [READ_ONLY, FORBIDDEN, UNREADABLE, REFUSED, NO_NETWORK].map(({ source }) => source).join('|'),
  'i',
);

const PATH = /['"‘`](\/[^'"’`]+)['"’`]|(?:^|[\s(=])(\/[^:'"]+):|(?:^|[\s(=])(\/[^\s:'",)]+)/g;
const PORT = /(?:localhost|127\.0\.0\.1|::1)\b.*?(?::|\bport[ =])(\d{2,5})\b/;
const HOST =
  /(?:EAI_AGAIN|ENOTFOUND|ENETUNREACH|resolve host:?|lookup|host=|resolve) ?'?((?:[a-z\d-]+\.)+[a-z\d-]+)/i;

export const mayShowDenial = (text: string) => ANY.test(text);

function isFolder(file: string): boolean {
  return existsSync(file) && statSync(file).isDirectory();
}

/** The folder of the tool that wrote: the first that does not exist yet, or else the file's own. */
function toOpenFor(file: string, home: string): string {
  const parent = path.dirname(file);
  if (!existsSync(parent)) return toOpenFor(parent, home);
  const isShared = [home, ...['.cache', '.config', '.local/share'].map((it) => `${home}/${it}`)];
  return isFolder(file) || isShared.includes(parent) || parent === '/' ? file : parent;
}

/** Returns what reads one line of output. */
export function denialReader(policy: Policy, userHome: string): (line: string) => Denial[] {
  const rules = rulesOf(policy);
  const home = realPath(userHome);
  const guarded = policy.guarded.map(realPath);
  const short = (file: string) =>
    clip(contains(home, file) ? `~${file.slice(home.length)}` : file, 200);
  let listening: number[] | undefined;

  function ofFile(file: string, line: string): Denial[] {
    const rule = ruleFor(rules, file);
    const denial = (kind: 'read' | 'write', open: string): Denial[] => {
      const isGuarded = guarded.some((dir) => contains(dir, open) || contains(open, dir));
      return [{ kind, target: short(file), ...(!isGuarded && { allow: short(open) }) }];
    };
    if (rule.access === 'write') return [];
    if (rule.access === 'hide' && existsSync(file) && !READ_ONLY.test(line)) {
      return denial('read', rule.path);
    }
    if (READ_ONLY.test(line) || FORBIDDEN.test(line)) return denial('write', toOpenFor(file, home));
    // On Linux the process has an empty temporary folder in the place of the system's.
    const top = /^(\/var)?\/tmp\/[^/]+/.exec(file)?.[0];
    const isUnseen = top && existsSync(top) && !rules.some((each) => contains(top, each.path));
    return isUnseen ? denial(existsSync(file) ? 'read' : 'write', top) : [];
  }

  return (line) => {
    if (!ANY.test(line)) return [];
    const port = Number((REFUSED.test(line) || FORBIDDEN.test(line)) && PORT.exec(line)?.[1]);
    if (port) {
      const isClosed = policy.closed.some((closed) => closed.port === port);
      if (policy.ports.includes(port) || !(listening ??= listeningPorts()).includes(port)) {
        return [];
      }
      return [{ kind: 'ports', target: String(port), ...(!isClosed && { allow: String(port) }) }];
    }
    if (NO_NETWORK.test(line)) {
      const host = HOST.exec(line)?.[1]?.toLowerCase();
      if (!host) return [{ kind: 'hosts', target: '' }];
      // Naming it again would not help a program that does not use the proxy.
      return mayResolve(policy, { host, port: 443 })
        ? [{ kind: 'hosts', target: `${host} other than through HTTPS_PROXY` }]
        : [{ kind: 'hosts', target: host, allow: host }];
    }
    const files = [...line.matchAll(PATH)].map(([, ...forms]) => forms.find(Boolean) ?? '');
    // The first path of a line is often the program that complains.
    const file = files.filter((each) => each.length < 1000).at(-1);
    if (file) return ofFile(realPath(path.resolve(file)), line);
    return READ_ONLY.test(line) ? [{ kind: 'write', target: '' }] : [];
  };
}
