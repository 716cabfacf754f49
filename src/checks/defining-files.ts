// Finds the changed files that configure the checks. Pinning does not restore these, so the
// reviewer is told of them.
import path from 'node:path';
import type { Check } from '../domain/verdicts/check.js';
import { simpleCommands } from './definitions/shell.js';

const CONFIG_FILES = [
  /^(package\.json|\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|bunfig\.toml)$/,
  /^(turbo|nx|lerna|biome|[tj]sconfig(\..+)?)\.jsonc?$/,
  /^(jest|vitest|vite|babel|eslint|oxlint|prettier|stylelint|playwright|cypress|ava)[.-](.+\.)?(config|setup|workspace)\./,
  /^\.(mocha|eslint|oxlint|prettier|stylelint|babel|swc|nyc|c8|coverage|pylint)(rc|ignore)(\..+)?$/,
  /^(conftest\.py|\.?pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|noxfile\.py)$/,
  /^(\.?ruff\.toml|\.?mypy\.ini|\.flake8|pyrightconfig\.json|sitecustomize\.py)$/,
  /^(Cargo\.toml|build\.rs|\.?(clippy|rustfmt)\.toml|go\.(mod|work)|\.golangci\..+)$/,
  /^(GNUmakefile|[Mm]akefile|.+\.mk|[Jj]ustfile|quintet\.yaml)$/,
];

/** Those of the changed paths that shape what the checks do. */
export function definesChecks(changedPaths: string[], checks: Check[]): string[] {
  const named = new Set(
    checks.flatMap(({ run, dir, pinned }) =>
      pinned
        ? [
            ...pinned.files,
            ...Object.values(pinned.makefiles).flatMap((pin) => pin.statements.map((s) => s.file)),
          ]
        : simpleCommands(run).flatMap((words) => words.map((word) => path.join(dir, word))),
    ),
  );
  return changedPaths.filter(
    (file) =>
      named.has(file) ||
      /(^|\/)\.cargo\/config(\.toml)?$/.test(file) ||
      CONFIG_FILES.some((pattern) => pattern.test(path.basename(file))),
  );
}
