// Narrows the arguments of `go test` and `cargo test` to a selection. In doubt, it runs more tests.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Selection } from './protocol.js';

/** More would not fit on a command line. */
const MOST_NAMES = 500;

function namesIn(only: Selection): string[] {
  const names = [...new Set(Object.values(only).flat())];
  return names.length <= MOST_NAMES && names.every((name) => /^\w+$/.test(name)) ? names : [];
}

/** The selected packages of the module in this folder. */
function goPackages(only: Selection): string[] {
  const module =
    existsSync('go.mod') && /^module\s+"?([^\s"]+)/m.exec(readFileSync('go.mod', 'utf8'));
  if (!module) return [];
  const dirs = Object.keys(only).map((place) => path.relative(module[1] ?? '', place));
  const isOwn = (dir: string): boolean =>
    ['', '.'].includes(dir) || (!existsSync(path.join(dir, 'go.mod')) && isOwn(path.dirname(dir)));
  const own = dirs.filter((dir) => !dir.startsWith('..') && existsSync(dir || '.') && isOwn(dir));
  return own.map((dir) => `./${dir}`);
}

export function narrowGo(args: string[], only: Selection): string[] {
  if (args.includes('-C') || args.includes('-args')) return args;
  const [packages, names] = [goPackages(only), namesIn(only)];
  const named = args.flatMap((arg) => (arg === './...' && packages.length > 0 ? packages : arg));
  return [...named, ...(names.length > 0 ? [`-run=^(${names.join('|')})$`] : [])];
}

const CARGO_TARGET = /^--(lib|bins?|tests?|examples?|bench(es)?|doc|all-targets)(=|$)/;

function cargoTarget(place: string): string[] | undefined {
  const [binary = '', source = ''] = place.split(' > ');
  if (source === 'src/lib.rs') return ['--lib'];
  // The binary's name has underscores where the target's may have hyphens.
  const name = /^tests\/([^/]+?)(\.rs|\/main\.rs)$/.exec(source)?.[1];
  return name?.replaceAll('-', '_') === binary ? [`--test=${name}`] : undefined;
}

export function narrowCargo(args: string[], only: Selection): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const [own, forTests] = [args.slice(0, end), args.slice(end + 1)];
  const targets = Object.keys(only).map(cargoTarget);
  const chooses = targets.every(Boolean) && !own.some((arg) => CARGO_TARGET.test(arg));
  const flags = chooses ? new Set(targets.flatMap((each) => each ?? [])) : [];
  const names = forTests.includes('--exact') ? [] : namesIn(only);
  return [...own, ...flags, '--', ...forTests, ...names];
}
