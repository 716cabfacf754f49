// Wraps `runCLI` of @jest/core, which jest's own command and wrappers such as react-scripts call.
// A reporter on the command line would replace the repository's.
import Module = require('node:module');
import session = require('./session.cjs');

interface FileResult {
  testFilePath: string;
  displayName?: { name: string };
  testExecError?: unknown;
  failureMessage?: string | null;
  testResults: {
    ancestorTitles: string[];
    title: string;
    status: string;
    failureMessages: string[];
  }[];
}

interface Core {
  runCLI(
    argv: Record<string, unknown>,
    projects: string[],
  ): Promise<{ results: { testResults: FileResult[]; numFailedTestSuites: number } }>;
  SearchSource: {
    prototype: { getTestPaths: (...args: unknown[]) => Promise<{ tests: { path: string }[] }> };
  };
}

function record(files: FileResult[]): void {
  const report = session.openReport();
  for (const file of files) {
    const place = [session.relative(file.testFilePath), file.displayName?.name ?? ''];
    if (file.testExecError) report.add(place, 'failed', file.failureMessage ?? undefined);
    for (const { ancestorTitles, title, status, failureMessages } of file.testResults) {
      const outcome = status === 'passed' || status === 'failed' ? status : 'skipped';
      report.add([...place, ...ancestorTitles, title], outcome, failureMessages.join('\n'));
    }
  }
}

/** Keeps the selected test files. Jest exits from inside `runCLI` when it is left with none. */
function watchSearch({ SearchSource: { prototype } }: Core): void {
  const { getTestPaths } = prototype;
  prototype.getTestPaths = async function (...args) {
    const found = await getTestPaths.apply(this, args);
    const tests = found.tests.filter(({ path }) => session.isSelected(path));
    if (tests.length === 0) session.openReport();
    return { ...found, tests };
  };
}

/** `byCommand` is false for a program that calls `runCLI` itself, and may stop at a red result. */
function recording(core: Core, byCommand: boolean): Core {
  const runCLI: Core['runCLI'] = async (argv, projects) => {
    const runsNoTest = argv.listTests || argv.showConfig || argv.clearCache;
    if (runsNoTest || !session.claim('jest')) return core.runCLI(argv, projects);
    const finish = session.startRunner('jest');
    watchSearch(core);
    // In `jest --bail src`, the path arrives as the value of `bail`.
    const paths = [argv._ ?? [], typeof argv.bail === 'string' ? argv.bail : []].flat();
    const partly = session.selectedFiles() && {
      passWithNoTests: true,
      coverage: false,
      collectCoverage: false,
    };
    const run = await core.runCLI({ ...argv, ...partly, _: paths, bail: 0 }, projects);
    record(run.results.testResults);
    finish(byCommand && run.results.numFailedTestSuites > 0);
    return run;
  };
  return Object.create(core, { runCLI: { value: runCLI, enumerable: true } }) as Core;
}

export = function watchJest(): void {
  const loader = Module as unknown as { _load: (request: string, ...rest: unknown[]) => unknown };
  const load = loader._load;
  loader._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (request !== '@jest/core') return loaded;
    const [parent] = rest as [{ filename?: string } | undefined];
    return recording(loaded as Core, parent?.filename?.includes('/jest-cli/') ?? false);
  };
};
