// What the probes inside a runner's process share. They write JSON lines for reports/collect.ts.
import crypto = require('node:crypto');
import fs = require('node:fs');
import path = require('node:path');
import util = require('node:util');
import type { Addition, RunnerOutcome, ProbeSettings, Report } from './protocol.js' with {
  'resolution-mode': 'import',
};

// Taken now, because tests replace them with fakes.
const { appendFileSync, rmSync, writeFileSync } = fs;
const { hrtime } = process;
const MESSAGE_CHARS = 2000;

let settings: ProbeSettings;
let owner: string | undefined;

function begin(given: ProbeSettings): void {
  settings = given;
}

function without(value: string | undefined, { text, separator }: Addition): string {
  const padded = `${separator}${value ?? ''}${separator}`;
  return padded.replaceAll(`${separator}${text}${separator}`, separator).slice(1, -1);
}

/** Puts the probes back into an environment, ahead of whatever a script has set. */
function restoreProbes(env: NodeJS.ProcessEnv): void {
  for (const addition of settings.additions) {
    const rest = without(env[addition.name], addition);
    env[addition.name] = rest ? `${addition.text}${addition.separator}${rest}` : addition.text;
  }
}

/**
 * Marks this process as that of `runner`, unless another runner has done so. The probes leave the
 * environment, so the tests do not see them and runners that the tests start report nothing.
 */
function claim(runner: string): boolean {
  owner ??= runner;
  for (const addition of settings.additions) {
    const rest = without(process.env[addition.name], addition);
    if (rest) process.env[addition.name] = rest;
    else delete process.env[addition.name];
  }
  for (const name of settings.hidden ?? []) delete process.env[name];
  return owner === runner;
}

/** The test files to run, unless all are. */
function selectedFiles(): string[] | undefined {
  return settings.only && Object.keys(settings.only).map((file) => path.join(settings.root, file));
}

function isSelected(file: string): boolean {
  return !settings.only || Object.hasOwn(settings.only, relative(file));
}

/** Opens a report. Its existence says that a runner looked for tests; its name, in which order. */
function openReport(): Report {
  const name = `${String(hrtime.bigint()).padStart(20, '0')}-${crypto.randomUUID()}`;
  const file = path.join(settings.reports, name);
  appendFileSync(file, '');
  return {
    add(parts, status, why) {
      const id = parts.filter(Boolean).join(' > ');
      // Colour goes first, or the cut could fall inside an escape.
      const message =
        status === 'failed' && why
          ? util.stripVTControlCharacters(why).slice(0, MESSAGE_CHARS)
          : undefined;
      appendFileSync(file, `${JSON.stringify({ id, status, message })}\n`);
    },
    discard: () => rmSync(file),
  };
}

/** Changes the exit code after every `exit` listener has run, because runners set theirs in one. */
function overrideExitCode(change: (code: number) => number): void {
  const emit = process.emit.bind(process) as (event: string, ...args: unknown[]) => boolean;
  process.emit = ((event: string, ...args: unknown[]) => {
    const heard = emit(event, ...args);
    if (event === 'exit') process.exitCode = change(Number(process.exitCode ?? 0));
    return heard;
  }) as typeof process.emit;
}

/**
 * Notes that a runner has started, and returns what to call once it has reported every test.
 * `explainsExit` says that red tests are why this process will fail, and that it has no more to do.
 */
function startRunner(runner: string, place = process.cwd()): (explainsExit: boolean) => void {
  const file = path.join(settings.endings, crypto.randomUUID());
  const note = (how: Pick<RunnerOutcome, 'finished' | 'withheld'>) =>
    writeFileSync(
      file,
      JSON.stringify({ runner, place: relative(place), ...how } satisfies RunnerOutcome),
    );
  note({ finished: false });
  return (explainsExit) => {
    note({ finished: true });
    if (!explainsExit || !settings.goOn) return;
    overrideExitCode((code) => {
      if (code !== 0) note({ finished: true, withheld: code });
      return 0;
    });
  };
}

function relative(file: string | undefined): string {
  return file ? path.relative(settings.root, file) : '';
}

function explain(error: unknown): string {
  const { stack, message } = Object(error) as Partial<Error>;
  if (typeof message !== 'string') return util.format(error);
  return typeof stack === 'string' && stack.includes(message) ? stack : message;
}

/** Shows `see` every event of objects that inherit from `prototype`, until it returns true. */
function watchEvents(
  prototype: NodeJS.EventEmitter,
  see: (emitter: NodeJS.EventEmitter, event: unknown, args: unknown[]) => boolean,
): void {
  const own = Object.getOwnPropertyDescriptor(prototype, 'emit');
  let done = false;
  prototype.emit = function emit(this: NodeJS.EventEmitter, event, ...args: unknown[]) {
    if (!done && see(this, event, args)) {
      done = true;
      if (prototype.emit === emit && own) Object.defineProperty(prototype, 'emit', own);
      else if (prototype.emit === emit) Reflect.deleteProperty(prototype, 'emit');
    }
    const next: unknown =
      own?.value ?? Reflect.get(Reflect.getPrototypeOf(prototype) ?? {}, 'emit');
    return Reflect.apply(next as NodeJS.EventEmitter['emit'], this, [event, ...args]) as boolean;
  };
}

export = {
  begin,
  restoreProbes,
  claim,
  selectedFiles,
  isSelected,
  openReport,
  startRunner,
  relative,
  explain,
  watchEvents,
};
