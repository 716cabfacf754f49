// Files that hold a check's settings beside other things, such as a project's dependencies.
import path from 'node:path';
import * as toml from 'smol-toml';
import { parseJson } from '../../domain/json.js';

type Table = Record<string, unknown>;

interface Format {
  /** The part of the file that shapes the checks. */
  settingsIn(text: string): unknown;
  /** `host`, with the test runner's settings as `donor` has them. */
  withRunnerOf?(host: string, donor: string): string;
}

const table = (value: unknown) => (value ?? {}) as Table;
const only = (from: unknown, keys: string[]) => keys.map((key) => table(from)[key]);

function parseToml(text: string): Table {
  try {
    return toml.parse(text);
  } catch {
    return { broken: text }; // The checks will say what is wrong with it.
  }
}

const packageJson: Format = {
  settingsIn: (text) =>
    only(parseJson(text), [
      'jest',
      'mocha',
      'ava',
      'c8',
      'nyc',
      'eslintConfig',
      'eslintIgnore',
      'xo',
    ]),
  withRunnerOf(host, donor) {
    const { jest, mocha } = table(parseJson(donor));
    return JSON.stringify({ ...table(parseJson(host)), jest, mocha }, null, 2);
  },
};

const pyproject: Format = {
  settingsIn: (text) =>
    only(parseToml(text).tool, ['pytest', 'ruff', 'mypy', 'pyright', 'pylint', 'coverage']),
  withRunnerOf(host, donor) {
    const [own, given] = [parseToml(host), parseToml(donor)];
    return toml.stringify({
      ...own,
      tool: { ...table(own.tool), pytest: table(given.tool).pytest },
    });
  },
};

const sections = (text: string) => text.replaceAll('\r\n', '\n').split(/^(?=\[)/m);
const isPytest = (section: string) => /^\[(tool:)?pytest\]/.test(section);
const ini: Format = {
  settingsIn: (text) =>
    sections(text)
      .filter((each) => isPytest(each) || /^\[(flake8|mypy|coverage)/.test(each))
      .map((each) => each.trim()),
  withRunnerOf: (host, donor) =>
    [...sections(host).filter((each) => !isPytest(each)), ...sections(donor).filter(isPytest)].join(
      '\n',
    ),
};

const cargo: Format = {
  settingsIn(text) {
    const { lints, package: own, lib, test } = parseToml(text);
    const switches = [own, lib, test]
      .flat()
      .flatMap((each) => only(each, ['autotests', 'test', 'doctest', 'harness']));
    return [lints, switches.filter((value) => value === false)];
  },
};

/** Files with no settings to compare here. Pinning covers their scripts, or they are test code. */
const unrelated: Format = { settingsIn: () => null };

const FORMATS: [RegExp, Format][] = [
  [/^package\.json$/, packageJson],
  [/^pyproject\.toml$/, pyproject],
  [/^(setup\.cfg|tox\.ini)$/, ini],
  [/^Cargo\.toml$/, cargo],
  [
    /^(go\.(mod|work)|conftest\.py|noxfile\.py|build\.rs|\.(npm|yarn)rc.*|pnpm-workspace\.yaml|(GNUm|[Mm])akefile|.+\.mk)$/,
    unrelated,
  ],
];

const formatOf = (file: string) => FORMATS.find(([name]) => name.test(path.basename(file)))?.[1];

export const holdsOtherThings = (file: string) => formatOf(file) !== undefined;

export function settingsDiffer(file: string, one: string, other: string): boolean {
  const [a, b] = [one, other].map((text) => JSON.stringify(formatOf(file)?.settingsIn(text)));
  return a !== b;
}

/** Undefined when `host` can stay as it is. */
export function withRunnerSettingsOf(file: string, host: string, donor: string) {
  return settingsDiffer(file, host, donor)
    ? formatOf(file)?.withRunnerOf?.(host, donor)
    : undefined;
}
