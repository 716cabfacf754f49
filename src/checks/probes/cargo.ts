// Reads the text of `cargo test`, which has no machine-readable report on stable Rust.
import type { TestResult } from '../../domain/verdicts/check.js';
import type { AddResult, OutputReader } from './protocol.js';

const KEPT_CHARS = 2000;
const TARGET = /^ +(?:Running (?:unittests )?(.+) \(.*\/(.+)-[0-9a-f]+\)|Doc-tests (\S+))$/;
const TEST = /^test (.+?)(?: - should panic)? \.\.\. (.*)$/;

function statusOf(text: string): TestResult['status'] | undefined {
  if (/^ok\b/.test(text)) return 'passed';
  if (/^FAILED\b/.test(text)) return 'failed';
  return /^ignored\b/.test(text) ? 'skipped' : undefined;
}

const lineOf = (name: string) => Number(/\(line (\d+)\)/.exec(name)?.[1] ?? 0);

export function cargoReader(add: AddResult): OutputReader {
  let target: string[] = [];
  const tests = new Map<string, { status?: TestResult['status']; message: string }>();
  /** Results count only in the listing: what follows it is the tests' own output. */
  let section: 'outside' | 'listing' | 'failures' = 'outside';
  let current = '';
  let errors = '';
  let cutShort = false;

  function endTarget(): void {
    // Doc tests differ only by their line, which is no part of an id, so their order must hold.
    for (const [name, { status, message }] of [...tests].sort(
      ([a], [b]) => lineOf(a) - lineOf(b),
    )) {
      add([...target, name.replace(/ \(line \d+\)/, '')], status ?? 'failed', message);
    }
    cutShort ||= section !== 'outside';
    tests.clear();
    [section, errors] = ['outside', ''];
  }

  function readListing(line: string): void {
    const [, name, rest = line] = TEST.exec(line) ?? [];
    if (name) tests.set((current = name), { message: '' });
    // With --nocapture, a test's output comes between its name and its result.
    const test = tests.get(current);
    if (test) test.status ??= statusOf(rest);
  }

  function readFailures(line: string): void {
    const name = /^---- (.+) stdout ----$/.exec(line)?.[1];
    const test = tests.get(current);
    if (name !== undefined || line === 'failures:') current = name ?? '';
    else if (test && test.message.length < KEPT_CHARS) test.message += `${line}\n`;
  }

  function read(line: string): void {
    const [, source, binary, docs] = (section !== 'failures' && TARGET.exec(line)) || [];
    const broken = /^error: could not compile `(.+?)`/.exec(line)?.[1];
    if (binary ?? docs) {
      endTarget();
      target = [binary ?? docs ?? '', source ?? 'doc'];
    } else if (/^error: (doc)?test failed, to rerun/.test(line)) {
      const explained = [...tests.values()].some(({ status = 'failed' }) => status === 'failed');
      if (!explained) add(target, 'failed', line);
      endTarget();
    } else if (line.startsWith('test result: ')) section = 'outside';
    else if (section === 'failures') readFailures(line);
    else if (section === 'listing') {
      if (line === 'failures:' || line === 'successes:') [section, current] = ['failures', ''];
      else readListing(line);
    } else if (/^running \d+ tests?$/.test(line)) {
      if (tests.size === 0 || target[1] === 'doc') section = 'listing';
    } else if (broken) {
      cutShort = true;
      if (target[0] !== broken) add([broken], 'failed', errors || line);
      [target, errors] = [[broken], ''];
    } else if (errors ? errors.length < KEPT_CHARS : line.startsWith('error')) {
      errors += `${line}\n`;
    }
  }

  return {
    line(line) {
      read(line);
      return `${line}\n`;
    },
    end() {
      endTarget();
      return '';
    },
    cutShort: () => cutShort,
  };
}
