// A policy's files as bubblewrap's mounts, on top of a read-only copy of the whole system.
import { existsSync, lstatSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import path from 'node:path';
import { contains } from '../../domain/paths.js';
import type { Launch } from '../../processes/confine.js';
import { realPath } from '../../store/files.js';
import { type Policy, type Rule, ruleFor, rulesOf } from '../policy.js';

const TEMPORARY = ['/tmp', '/var/tmp'];
/** Each process gets these empty. The system's hold the sockets of Docker, D-Bus and ssh-agent. */
const PRIVATE = [...TEMPORARY, '/run'];
/**
 * Variables whose paths stay hidden. They lead to credentials, or to a temporary folder that the
 * sandbox replaces.
 */
const NOT_FOR_READING = /SOCK|AUTH|KRB|BUS|RUNTIME|TOKEN|SECRET|CREDENTIAL|KUBECONFIG|^TE?MP/;

type Mount = { path: string; args: string[] };

function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined; // Missing, or not this user's to see.
  }
}

/** The paths that the command, its environment and its policy mention. */
function namedPaths({ command, env }: Launch, { read, write }: Policy): string[] {
  const values = Object.entries(env).flatMap(([name, value]) =>
    NOT_FOR_READING.test(name) ? [] : value,
  );
  const words = [...command, ...values].flatMap((text) => [text, ...text.split(/[\s:;=,'"<>()]/)]);
  const absolute = [...words, ...read, ...write].filter((word) => word.startsWith('/'));
  return [...new Set(absolute.map((file) => path.resolve(file)))];
}

/**
 * The mounts that keep `file` readable inside a folder that the sandbox empties. In a temporary
 * folder that is its whole top-level entry, since a tool needs its neighbours. A link stays a link,
 * because mounting its target could expose something hidden.
 */
function shownFor(file: string, depth = 0): (Rule | Mount)[] {
  const top = PRIVATE.find((dir) => contains(dir, file) && dir !== file);
  if (!top || depth > 8) return [];
  const names = path.relative(top, file).split('/');
  const steps = names.map((_, at) => path.join(top, ...names.slice(0, at + 1)));
  for (const step of TEMPORARY.includes(top) ? steps.slice(0, 1) : steps) {
    const target = attempt(() => readlinkSync(step));
    if (target === undefined) continue;
    const next = path.resolve(path.dirname(step), target, path.relative(step, file));
    return [{ path: step, args: ['--symlink', target, step] }, ...shownFor(next, depth + 1)];
  }
  const shown = TEMPORARY.includes(top) ? (steps[0] ?? file) : file;
  const stat = attempt(() => lstatSync(shown));
  // A lone file that a command names is more often one that it writes, such as a log.
  const isInput = stat?.isDirectory() || (stat?.isFile() && (stat.mode & 0o111) !== 0);
  return isInput ? [{ path: shown, access: 'read' }] : [];
}

/** A read-only mount does not keep a process from connecting to a socket in it. */
function boundSockets(): string[] {
  const table = attempt(() => readFileSync('/proc/net/unix', 'utf8')) ?? '';
  return [...new Set(table.match(/(?<=\d )\/.*$/gm))].map(realPath);
}

/** `empty` is a file. It stands for a hidden `.npmrc`, since Yarn gives up on one that it cannot read. */
export function mountsFor(policy: Policy, launch: Launch, empty: string): string[] {
  const own = rulesOf({ ...policy, read: [...policy.read, ...policy.sockets] });
  const emptied = PRIVATE.filter((dir) => existsSync(dir) && realPath(dir) === dir).filter(
    (dir) => !own.some((rule) => rule.path === dir && rule.access !== 'hide'),
  );
  const shown = namedPaths(launch, policy)
    .flatMap((file) => shownFor(file))
    .filter((each) => ruleFor(own, each.path).path === '/');
  const rules = rulesOf(
    {
      hide: [...emptied, ...pathsWith(own, 'hide')],
      read: [...shown.flatMap((it) => ('access' in it ? it.path : [])), ...pathsWith(own, 'read')],
      write: pathsWith(own, 'write'),
    },
    (file) => file,
  );

  const mounts: string[][] = [];
  const sealed: string[][] = [];
  const applied: Rule[] = [];
  for (const rule of rules) {
    const { path: file, access } = rule;
    const stat = attempt(() => statSync(file));
    if (!stat || (ruleFor(applied, file).access === access && access !== 'write')) continue;
    applied.push(rule);
    if (access !== 'hide') mounts.push([access === 'write' ? '--bind' : '--ro-bind', file, file]);
    else if (!stat.isDirectory()) {
      mounts.push(['--ro-bind', file.endsWith('npmrc') ? empty : '/dev/null', file]);
    } else {
      mounts.push(['--tmpfs', file]);
      // Last, since what is opened inside it needs a place to be mounted on.
      if (!emptied.includes(file)) sealed.push(['--remount-ro', file]);
    }
  }
  const links = new Map(shown.flatMap((it) => ('args' in it ? [[it.path, it.args]] : [])));
  for (const [link, args] of links) {
    if (emptied.includes(ruleFor(applied, link).path)) mounts.push(args);
  }
  const isOpened = (socket: string) => own.some((it) => it.path === socket && it.access !== 'hide');
  for (const socket of boundSockets()) {
    if (ruleFor(applied, socket).access === 'hide' || isOpened(socket)) continue;
    if (attempt(() => statSync(socket))?.isSocket()) {
      mounts.push(['--ro-bind', '/dev/null', socket]);
    }
  }
  return [...mounts, ...sealed].flat();
}

function pathsWith(rules: Rule[], access: Rule['access']): string[] {
  return rules.filter((rule) => rule.access === access).map((rule) => rule.path);
}
