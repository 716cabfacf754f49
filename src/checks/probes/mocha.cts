// Listens to mocha's runner. Mocha takes only one reporter, and that stays the repository's.
import EventEmitter = require('node:events');
import session = require('./session.cjs');

interface Test {
  file?: string;
  parent?: { file?: string };
  titlePath(): string[];
}

interface Suite {
  file?: string;
  suites: Suite[];
  tests: Test[];
  bail(enabled: boolean): void;
}

function neverBail(suite: Suite): void {
  suite.bail(false);
  suite.suites.forEach(neverBail);
}

/** Every file is loaded all the same, since one may set up what another needs. */
function keepSelected(root: Suite): void {
  const stays = ({ file }: { file?: string }) => !file || session.isSelected(file);
  root.suites = root.suites.filter(stays);
  root.tests = root.tests.filter(stays);
}

function record(runner: NodeJS.EventEmitter & { failures?: number; _abort?: boolean }): void {
  const report = session.openReport();
  const finish = session.startRunner('mocha');
  runner.once('end', () => {
    if (!runner._abort) finish(Boolean(runner.failures));
  });
  const idOf = (test: Test) => [
    session.relative(test.file ?? test.parent?.file),
    ...test.titlePath(),
  ];
  runner.on('pass', (test: Test) => report.add(idOf(test), 'passed'));
  runner.on('pending', (test: Test) => report.add(idOf(test), 'skipped'));
  runner.on('fail', (test: Test, error) =>
    report.add(idOf(test), 'failed', session.explain(error)),
  );
}

export = function watchMocha(): void {
  // Parallel workers read it from the options, so the suites alone are not enough.
  process.argv = process.argv.filter((word) => word !== '--bail' && word !== '-b');
  if (!process.argv.includes('--')) process.argv.push('--no-bail');

  let loading: string | undefined;
  let loggedError = '';
  let started = false;
  // When mocha cannot start, it says why on the console and exits.
  const { error } = console;
  const listen = (...args: unknown[]) => {
    loggedError = args.map(session.explain).join(' ');
    error(...args);
  };
  console.error = listen;
  process.on('exit', () => {
    if (started) return;
    if (loading) {
      // It never finishes: the other files are not run either.
      session.startRunner('mocha');
      session.openReport().add([session.relative(loading)], 'failed', loggedError);
    } else if (loggedError.includes('No test files found')) session.openReport();
  });

  // Not claimed at once: given a flag for Node, mocha starts itself again in a new process.
  session.watchEvents(EventEmitter.prototype, (emitter, event, [, file]) => {
    if (event === 'pre-require' && typeof file === 'string') {
      session.claim('mocha');
      loading = file;
    }
    if (event !== 'start' || !('suite' in emitter)) return false;
    started = session.claim('mocha');
    if (console.error === listen) console.error = error;
    neverBail(emitter.suite as Suite);
    keepSelected(emitter.suite as Suite);
    record(emitter);
    return true;
  });
};
