// What a confined process may do, as plain data.
import { contains } from '../domain/paths.js';
import { realPath } from '../store/files.js';

export interface Endpoint {
  host: string;
  port: number;
}

/**
 * Anything that is not listed can be read, and not written. The longest path that holds a file
 * decides. Of equal paths, `write` outranks `read`, and that outranks `hide`.
 */
export interface FileRules {
  write: string[];
  read: string[];
  hide: string[];
}

export interface NetworkRules {
  /** Names, each with an optional `*.` before it and `:PORT` after it. */
  hosts: string[];
  /** Whether any host with a public address may be reached too. */
  anyPublicHost: boolean;
  /** Of this machine's loopback. */
  ports: number[];
  /** Temporal and its UI, which nothing above can open. */
  closed: Endpoint[];
}

export interface Policy extends FileRules, NetworkRules {
  /** The only Unix sockets of other processes that it may use. */
  sockets: string[];
  /** The folders of Quintet and of the person's project, which no denial advises opening. */
  guarded: string[];
  /**
   * A variable whose value is inside a writable folder. Where it can, the sandbox mounts that
   * folder at the same path in every run.
   */
  fixedPath?: { folder: string; variable: string };
}

export type Access = keyof FileRules;

export interface Rule {
  path: string;
  access: Access;
}

/** One rule for each real path, in the order in which each overrides those before it. */
export function rulesOf(files: FileRules, resolve = realPath): Rule[] {
  const byPath = new Map<string, Access>();
  for (const access of ['hide', 'read', 'write'] as const) {
    for (const file of files[access]) byPath.set(resolve(file), access);
  }
  return [...byPath]
    .map(([file, access]) => ({ path: file, access }))
    .sort((one, other) => one.path.length - other.path.length);
}

/** `file` is a real path. */
export function ruleFor(rules: Rule[], file: string): Rule {
  return rules.findLast((rule) => contains(rule.path, file)) ?? { path: '/', access: 'read' };
}

export const reachesHosts = ({ hosts, anyPublicHost }: NetworkRules) =>
  anyPublicHost || hosts.length > 0;
