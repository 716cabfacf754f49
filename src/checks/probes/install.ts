// Probes reach a test runner through the environment, so it does not matter what starts the runner.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { inPackage } from '../../domain/package.js';
import { shellWord } from '../../domain/text.js';
import { isFile } from '../files.js';
import type { Addition, ProbeSettings } from './protocol.js';
import { PYTEST_PLUGIN_FILES } from './pytest.js';

const builtProbe = (name: string) => inPackage(`dist/checks/probes/${name}`);

const SHIMMED = ['node', 'python', 'python3', 'pytest', 'uv', 'poetry', 'go', 'cargo', 'turbo'];
const LINTERS = [
  'ruff',
  'flake8',
  'black',
  'isort',
  'pylint',
  'mypy',
  'pyright',
  'golangci-lint',
  'staticcheck',
  'gofmt',
];

/** The patterns of a `case` that match a linter's command line. */
const LINTING = [
  ...LINTERS.flatMap((name) => [`'${name} '*`, `*' -m ${name} '*`, `*' run ${name} '*`]),
  ...['go vet', 'cargo clippy', 'cargo fmt'].map((words) => `'${words} '*`),
].join(' | ');

/**
 * The script that comes first on PATH for each of `SHIMMED`. It relays `go test` and `cargo test`,
 * and restores the probes that a script such as `NODE_OPTIONS=... jest` has overwritten. It removes
 * itself from PATH, or a version manager that looks for the system's program would find it again.
 */
function shim(dir: string, restored: Addition[], skipsLinters = false): string {
  const restore = ({ name, text, separator }: Addition) =>
    `case $${name} in *${shellWord(text)}*) ;; *) export ${name}=${shellWord(text)}"\${${name}:+${separator}$${name}}" ;; esac`;
  return `#!/bin/sh
name=\${0##*/} own=${shellWord(`:${dir}/bin:`)} list=:$PATH:
while case $list in *"$own"*) ;; *) false ;; esac; do list=\${list%%"$own"*}:\${list#*"$own"}; done
list=\${list#:}
PATH=\${list%:}
${restored.map(restore).join('\n')}
case "$name $* " in
  ${skipsLinters ? `${LINTING}) exit 0 ;;` : ''}
  'go '*' -c '* | 'go '*' -list'* | 'cargo '*' --no-run '* | 'cargo '*' --list '*) ;;
  'go test '* | 'go -C '*' test '* | 'cargo test '* | 'cargo t '* | 'cargo +'*' test '*)
    exec ${[process.execPath, builtProbe('relay.js'), `${dir}/settings.json`].map(shellWord).join(' ')} "$name" "$@" ;;
  'turbo '*)
    exec ${[process.execPath, builtProbe('turbo.js')].map(shellWord).join(' ')} "$(command -v turbo)" "$@" ;;
esac
exec "$name" "$@"
`;
}

/** Writes the probes into the empty folder `dir`, and returns the environment that loads them. */
export function installProbes(
  dir: string,
  env: Environment,
  given: Pick<ProbeSettings, 'root' | 'goOn' | 'only' | 'hidden' | 'skipsLinters'>,
) {
  const preload = `--require "${dir.replace(/["\\]/g, '\\$&')}/preload.cjs"`;
  const restored: Addition[] = [
    { name: 'NODE_OPTIONS', text: preload, separator: ' ' },
    { name: 'PYTHONPATH', text: `${dir}/python`, separator: ':' },
  ];
  const additions = restored.concat({ name: 'PATH', text: `${dir}/bin`, separator: ':' });
  const settings: ProbeSettings = {
    ...given,
    reports: `${dir}/reports`,
    endings: `${dir}/endings`,
    additions,
  };

  const json = JSON.stringify(settings);
  writeFileSync(`${dir}/settings.json`, json);
  writeFileSync(
    `${dir}/preload.cjs`,
    `require(${JSON.stringify(builtProbe('preload.cjs'))})(${json});`,
  );
  writeFileSync(`${dir}/shim`, shim(dir, restored, given.skipsLinters), { mode: 0o755 });
  for (const [name, text] of Object.entries(PYTEST_PLUGIN_FILES)) {
    mkdirSync(path.dirname(`${dir}/python/${name}`), { recursive: true });
    writeFileSync(`${dir}/python/${name}`, text);
  }
  mkdirSync(settings.reports);
  mkdirSync(settings.endings);
  mkdirSync(`${dir}/bin`);
  // Only for programs that exist, since scripts ask `command -v`.
  const folders = env.PATH?.split(path.delimiter) ?? [];
  const shimmed = given.skipsLinters ? [...SHIMMED, ...LINTERS] : SHIMMED;
  for (const name of shimmed.filter((program) => folders.some((at) => isFile(at, program)))) {
    symlinkSync('../shim', `${dir}/bin/${name}`);
  }

  const probed = { ...env };
  for (const { name, text, separator } of additions) {
    probed[name] = env[name] ? `${text}${separator}${env[name]}` : text;
  }
  return { env: probed, settings };
}
