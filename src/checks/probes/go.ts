// Reads `go test -json`, and turns it back into the text that `go test` prints.
import { lastLine } from '../../domain/text.js';
import { parseJson } from '../../domain/json.js';
import type { AddResult, OutputReader } from './protocol.js';

interface GoEvent {
  Action?: string;
  Package?: string;
  ImportPath?: string;
  FailedBuild?: string;
  Test?: string;
  Output?: string;
}

interface Running {
  output: string;
  children: 'none' | 'some' | 'failed';
  panicked?: boolean;
}

const KEPT_CHARS = 8000;
const STATUS = { pass: 'passed', fail: 'failed', skip: 'skipped' } as const;
const PROGRESS = /^(=== (RUN|PAUSE|CONT|NAME) |PASS\n)/;

const parseEvent = (line: string): GoEvent => (line.startsWith('{') && parseJson(line)) || {};

/** `verbose` shows every test's output; otherwise only that of tests that fail. */
export function goReader(add: AddResult, verbose: boolean): OutputReader {
  /** By package, then by test. The package's own entry has the empty name. */
  const packages = new Map<string, Map<string, Running>>();
  let crashed = false;

  function entry(pkg: string, test: string): Running {
    const tests = packages.get(pkg) ?? new Map<string, Running>();
    const running = tests.get(test) ?? { output: '', children: 'none' };
    packages.set(pkg, tests.set(test, running));
    return running;
  }

  function finishTest(pkg: string, test: string, status: (typeof STATUS)[keyof typeof STATUS]) {
    const { output, children, panicked = false } = entry(pkg, test);
    packages.get(pkg)?.delete(test);
    for (const [name, parent] of packages.get(pkg) ?? []) {
      if (name !== '' && !test.startsWith(`${name}/`)) continue;
      if (parent.children !== 'failed') parent.children = status === 'failed' ? 'failed' : 'some';
    }
    if (children === 'none' || (status === 'failed' && children !== 'failed')) {
      add([pkg, test], status, output);
    }
    // A panic ends the package's process.
    crashed ||= status === 'failed' && panicked;
    return status === 'failed' && !verbose ? output : '';
  }

  function failPackage(pkg: string, build = ''): string {
    // Tests that never ended were running at a timeout or an exit. Subtests go first.
    const unfinished = [...(packages.get(pkg)?.keys() ?? [])].filter(Boolean).reverse();
    crashed ||= unfinished.length > 0;
    const text = unfinished.map((test) => finishTest(pkg, test, 'failed')).join('');
    const { output, children, panicked = false } = entry(pkg, '');
    crashed ||= panicked;
    if (children !== 'failed') add([pkg], 'failed', entry(build, '').output + output);
    return text;
  }

  return {
    line(line) {
      const { Action, Package, ImportPath, FailedBuild, Test = '', Output } = parseEvent(line);
      const pkg = Package ?? ImportPath ?? '';
      if (Action === undefined) {
        // Before Go 1.24, a package that does not compile is reported in plain text.
        const broken = /^FAIL\s+(\S+) \[(build|setup) failed\]/.exec(line)?.[1];
        if (broken) add([broken], 'failed', line);
        return `${line}\n`;
      }
      const running = entry(pkg, Test);
      if (Output !== undefined) {
        if (PROGRESS.test(Output)) return verbose ? Output : '';
        running.panicked ||= Output.startsWith('panic: ');
        running.output = (running.output + Output).slice(-KEPT_CHARS);
        return verbose || !Test ? Output : '';
      }
      if (Action !== 'pass' && Action !== 'fail' && Action !== 'skip') return '';
      // When the code exits with 0 in a test, Go gives that test the package's own last line and result.
      const hasExited = Test !== '' && lastLine(running.output).includes(`ok  \t${pkg}\t`);
      if (Test && !hasExited) return finishTest(pkg, Test, STATUS[Action]);
      const text = Action === 'fail' || hasExited ? failPackage(pkg, FailedBuild) : '';
      packages.delete(pkg);
      return text;
    },
    end: () => '',
    cutShort: () => crashed,
  };
}
