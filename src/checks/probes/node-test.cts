// Listens to node:test's event stream in the process that runs the tests. A reporter in
// NODE_OPTIONS would make Node refuse a script that names one of its own without a destination.
import childProcess = require('node:child_process');
import path = require('node:path');
import stream = require('node:stream');
import session = require('./session.cjs');
import type { Report } from './protocol.js' with { 'resolution-mode': 'import' };

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  skip?: unknown;
  todo?: unknown;
  details?: { type?: string; error?: { cause?: unknown; failureType?: string } };
}

interface Tally {
  results: number;
  failures: number;
}

function record(events: NodeJS.EventEmitter, file: string, report: Report, tally: Tally): void {
  const open: (Tally & { name: string })[] = [];
  events.on('test:start', ({ name, nesting }: TestEvent) => {
    open.splice(nesting, Infinity, { name, ...tally });
  });
  const finish = ({ name, nesting, skip, todo, details, file: declaredIn }: TestEvent) => {
    const before = open[nesting] ?? tally;
    const isSuite = details?.type === 'suite';
    const error = details?.error;
    const skipped = todo !== undefined || (skip !== undefined && !error);
    const status = skipped ? 'skipped' : error ? 'failed' : 'passed';
    const reportedByChildren = error
      ? tally.failures > before.failures && (isSuite || error.failureType === 'subtestsFailed')
      : tally.results > before.results || (isSuite && !skipped);
    if (reportedByChildren) return;
    const parents = open.slice(0, nesting).map((parent) => parent.name);
    // Without isolation, all files share a process that has no script of its own.
    const place = file || session.relative(declaredIn);
    report.add([place, ...parents, name], status, error && session.explain(error.cause ?? error));
    tally.results += 1;
    if (status === 'failed') tally.failures += 1;
  };
  events.on('test:pass', finish).on('test:fail', finish);
}

/** Starts the report of this process's test file. The file fails if its process does. */
function beginFile(): (events: NodeJS.EventEmitter) => void {
  const file = session.relative(process.argv[1]);
  const report = session.openReport();
  const tally = { results: 0, failures: 0 };
  // Written ahead, as a process that is killed cannot say so.
  const killed = session.openReport();
  killed.add([file], 'failed', 'The process was ended before its tests finished.');
  let crash: string | undefined;
  process.on('uncaughtExceptionMonitor', (error) => (crash = session.explain(error)));
  process.on('exit', (code) => {
    killed.discard();
    if (code === 0 && tally.results === 0) report.add([file], 'passed');
    if (code !== 0 && tally.failures === 0) {
      report.add([file], 'failed', crash ?? `Exit code ${code}`);
    }
  });
  return (events) => record(events, file, report, tally);
}

/** Follows the tests of this process, or with `--test` those of the processes that it starts. */
function followToEnd(events: NodeJS.EventEmitter, isTestFile: boolean): void {
  const finish = session.startRunner('node:test', isTestFile ? process.argv[1] : undefined);
  let red = false;
  events.on('test:fail', ({ todo }: TestEvent) => (red ||= todo === undefined));
  events.on('test:plan', ({ nesting }: TestEvent) => {
    // A file's exit code is read by the runner that started it.
    if (nesting === 0) finish(red && !isTestFile);
  });
}

/** Starts a shell that does nothing in the place of each other file, as Node takes long to start. */
function skipUnselectedFiles(): void {
  type Spawn = (this: unknown, options: { file: string; args: string[] }) => unknown;
  const prototype = childProcess.ChildProcess.prototype as unknown as { spawn: Spawn };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const runs = session.isSelected(path.resolve(options.args.at(-1) ?? ''));
    return spawn.call(
      this,
      runs ? options : { ...options, file: '/bin/sh', args: ['sh', '-c', ':'] },
    );
  };
}

export = function watchNodeTest(): void {
  const isTestFile = process.env.NODE_TEST_CONTEXT !== undefined && session.claim('node:test');
  const listen = isTestFile ? beginFile() : undefined;
  const isCommand = process.execArgv.includes('--test');
  if (isCommand) session.openReport();
  const isolates = !process.execArgv.some((arg) => /test-isolation(=none)?$/.test(arg));
  if (isCommand && isolates && !isTestFile && session.selectedFiles()) skipUnselectedFiles();

  session.watchEvents(stream.Readable.prototype, (events, event, [data]) => {
    if (typeof event !== 'string' || !event.startsWith('test:')) return false;
    if (events.constructor.name !== 'TestsStream') return false;
    const { name, file } = data as Partial<TestEvent>;
    // A process whose tests are files only starts others, and those report.
    const runsTests =
      name !== undefined && path.resolve(name) !== file && session.claim('node:test');
    if (runsTests) (listen ?? beginFile())(events);
    if (runsTests || (isCommand && name !== undefined)) followToEnd(events, isTestFile);
    return true;
  });
};
