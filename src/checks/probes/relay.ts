// Stands in for `go test` and `cargo test`: runs the real one, records its results and passes its
// text and exit code on. Usage: relay.js SETTINGS_FILE go|cargo ARGUMENT...
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import os from 'node:os';
import { stripVTControlCharacters } from 'node:util';
import { type Line, lineSplitter } from '../../processes/lines.js';
import { cargoReader } from './cargo.js';
import { goReader } from './go.js';
import { narrowCargo, narrowGo } from './narrow.js';
import type { AddResult, OutputReader, ProbeSettings, Report } from './protocol.js';
import session = require('./session.cjs');

interface Plan {
  command: [string, ...string[]];
  reader: OutputReader;
}

const LINE_CHARS = 64 * 1024;
const SIGNAL_EXIT_BASE = 128;
const [settingsFile = '', tool = '', ...typed] = process.argv.slice(2);
const settings = JSON.parse(readFileSync(settingsFile, 'utf8')) as ProbeSettings;
const narrow = tool === 'go' ? narrowGo : narrowCargo;
const given = settings.only ? narrow(typed, settings.only) : typed;
let report: Report | undefined;
let red = false;
const add: AddResult = (id, status, why) => {
  red ||= status === 'failed';
  (report ??= session.openReport()).add(id, status, why);
};

function afterSubcommand(args: string[], ...added: string[]): string[] {
  return args.toSpliced(args.findIndex((arg) => arg === 'test' || arg === 't') + 1, 0, ...added);
}

function goPlan(): Plan {
  const has = (flag: string) => given.some((arg) => RegExp(`^--?${flag}(=true)?$`).test(arg));
  const args = given.filter((arg) => !/^--?(test\.)?failfast(=|$)/.test(arg));
  const text = goReader(add, has('v'));
  // Whoever asked for JSON, such as gotestsum, still gets it.
  const json = { ...text, line: (line: string) => (text.line(line), `${line}\n`) };
  const flags = ['-json', '-failfast=false', ...(settings.skipsLinters ? ['-vet=off'] : [])];
  return {
    // With a count, no result is taken from the cache, which does not know all that a test reads.
    command: ['go', ...afterSubcommand(args, ...flags, '-count=1')],
    reader: has('json') ? json : text,
  };
}

function cargoPlan(): Plan {
  // Quiet and verbose output name neither the tests nor their targets in the usual way.
  const args = given.filter((arg) => !/^(-q|--quiet|-v+|--verbose|--no-fail-fast)$/.test(arg));
  Object.assign(process.env, { CARGO_TERM_QUIET: 'false', CARGO_TERM_VERBOSE: 'false' });
  const text = cargoReader(add);
  // Targets are named on stderr and tests on stdout: only one pipe keeps them in order.
  const script = 'exec cargo "$@" 2>&1';
  return {
    command: ['/bin/sh', '-c', script, 'sh', ...afterSubcommand(args, '--no-fail-fast')],
    reader: { ...text, line: (line) => text.line(stripVTControlCharacters(line)) },
  };
}

async function print(text: string): Promise<void> {
  if (text && !process.stdout.write(text)) await once(process.stdout, 'drain');
}

session.begin(settings);
session.claim(tool);
const finish = session.startRunner(`${tool} test`);
const { command, reader } = tool === 'go' ? goPlan() : cargoPlan();
const child = spawn(command[0], command.slice(1), { stdio: ['inherit', 'pipe', 'inherit'] });
const exited = once(child, 'exit') as Promise<[number | null, NodeJS.Signals]>;

const lines = lineSplitter(LINE_CHARS);
const read = (batch: Line[]) => batch.map(({ text }) => reader.line(text)).join('');
for await (const chunk of child.stdout.setEncoding('utf8')) {
  await print(read(lines.push(String(chunk))));
}
await print(read(lines.end()) + reader.end());

const [code, signal] = await exited;
if (code === 0) report ??= session.openReport();
if (code !== null && !reader.cutShort()) finish(red);
process.exitCode = code ?? SIGNAL_EXIT_BASE + os.constants.signals[signal];
