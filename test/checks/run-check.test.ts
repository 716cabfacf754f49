import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { tidyResults } from '../../src/checks/reports/collect.js';
import { parseJunit } from '../../src/checks/reports/junit.js';
import { plainTextStream } from '../../src/processes/plain-text.js';
import { scratchEnv } from '../support/scratch.js';
import { check, checkout, run, statuses } from './support.js';

const XML = '<testsuite name="s"><testcase classname="c" name="t"/></testsuite>';

describe('runCheck', () => {
  test('gives the exit code, sets only CI, and leaves nothing behind', async () => {
    const root = checkout({ 'sub/a': '' });
    const command = check('echo "$CI,$NO_COLOR,$FORCE_COLOR,$(ls),${PATH%%:*}"; exit 3', {
      dir: 'sub',
    });
    const result = await run(root, command, { FORCE_COLOR: '1' });
    const [probes = '', ...seen] = result.output.trim().split(',').reverse();
    expect(seen.reverse()).toEqual(['true', '', '1', 'a']);
    expect(result).toMatchObject({ exitCode: 3, tests: null });
    expect(existsSync(probes)).toBe(false);
    expect(readdirSync(root)).toEqual(['sub']);
  });

  test('colour is taken out of the output, even when it arrives in pieces', async () => {
    const pieces = String.raw`printf 'a\033[3'; sleep 0.1; printf '1mred\033[0m\n'`;
    expect((await run(checkout({ a: '' }), pieces)).output).toBe('ared\n');
  });

  test('without probes, the environment is the given one', async () => {
    const root = checkout({ 'a.test.js': '' });
    const command = 'node --test > /dev/null; echo "$CI,$NODE_OPTIONS,$PYTHONPATH,$PATH"';
    const result = await run(root, command, {}, { probes: false });
    expect(result).toMatchObject({ output: `true,,,${scratchEnv().PATH}\n`, tests: null });
  });

  test("the person's NODE_OPTIONS hold, and a missing program stays missing", async () => {
    const root = checkout({ a: '' });
    const titled = await run(root, 'node -p process.title', { NODE_OPTIONS: '--title=mine' });
    expect(titled.output).toBe('mine\n');
    expect((await run(root, 'command -v go', { PATH: root })).output).toBe('');
  });

  test('one endless line through the relay is cut', async () => {
    const root = checkout({
      'bin/go': `#!/bin/sh\nhead -c 100000000 /dev/zero | tr '\\0' x; exit 4`,
    });
    const env = { PATH: `${root}/bin:/usr/bin:/bin`, NODE_OPTIONS: '--max-old-space-size=48' };
    const result = await run(root, 'go test', env);
    expect(result).toMatchObject({ exitCode: 4, output: `${'x'.repeat(7999)}\n` });
  });
});

describe('a JUnit file', () => {
  test('counts only when this run wrote it', async () => {
    const root = checkout({ 'out.xml': XML });
    expect((await run(root, check('touch -c out.xml', { junit: 'out.xml' }))).tests).toBeNull();
    expect(readFileSync(`${root}/out.xml`, 'utf8')).toBe(XML);
  });

  test('outside the checkout is neither read nor removed', async () => {
    const [root, outside] = [checkout({ a: '' }), checkout({ 'a.xml': XML })];
    symlinkSync(outside, `${root}/out`);
    const result = await run(root, check('test -f out/a.xml', { junit: 'out/a.xml' }));
    expect(result).toMatchObject({ exitCode: 0, tests: null });
  });

  test('may be several, with a BOM', async () => {
    const root = checkout({ given: `\uFEFF<?xml version="1.0"?>\r\n${XML}` });
    const result = await run(root, check('cp given 1.xml; cp given 2.xml', { junit: '*.xml' }));
    expect(statuses(result)).toEqual({ 's > c > t': 'passed', 's > c > t (2)': 'passed' });
  });

  test.each([
    ['echo "<testsuite><testcase" > a.xml', 'unclosed tag'],
    ['head -c 34000000 /dev/zero > a.xml', 'larger than 32 MB'],
  ])('from %s is refused', async (command, reason) => {
    const result = await run(checkout({ a: '' }), check(command, { junit: 'a.xml' }));
    expect(result.tests).toBeNull();
    expect(result.output).toContain(reason);
  });

  test('is read as written, whatever the names hold', () => {
    const tags = { passed: '', failed: '<error>\u001b[31m</error>', skipped: '<skipped/>' };
    const result = fc.record({
      id: fc.string({ minLength: 1 }),
      status: fc.constantFrom('passed', 'failed', 'skipped'),
    });
    const escape = (text: string) => text.replace(/[<&"]/g, (char) => `&#${char.charCodeAt(0)};`);
    fc.assert(
      fc.property(fc.array(result), (all) => {
        const cases = all.map(
          (t) => `<testcase name="${escape(t.id)}">${tags[t.status]}</testcase>`,
        );
        expect(parseJunit(`<testsuites>${cases.join('')}</testsuites>`)).toMatchObject(all);
      }),
    );
  });
});

test('ids are unique, however they clash', () => {
  const ids = fc.array(fc.constantFrom('a', 'a (2)', 'a (3)', 'a (2) (2)', 'a\n', 'a '));
  fc.assert(
    fc.property(ids, (all) => {
      const tidy = tidyResults(
        all.map((id) => ({ id, status: 'passed' })),
        '/repo',
      );
      expect(new Set(tidy.map(({ id }) => id)).size).toBe(all.length);
    }),
  );
});

test('text loses its escapes and nothing else, wherever it is split', () => {
  const escape = fc.constantFrom(
    '\u001B[0m',
    '\u001B[38;5;196m',
    '\u001B[2K',
    '\u001B[?25l',
    '\u001B(B',
    '\u001B]8;;file:///a.js\u0007',
    '\u001B]8;;\u001B\\',
  );
  const parts = fc.array(fc.tuple(escape, fc.stringMatching(/^[a-z [\n]*$/)));
  fc.assert(
    fc.property(parts, fc.integer({ min: 1, max: 20 }), (all, size) => {
      const stream = plainTextStream();
      const whole = all.flat().join('');
      const chunks = whole.match(RegExp(`[^]{1,${size}}`, 'g')) ?? [];
      const plain = chunks.map((chunk) => stream.push(chunk)).join('') + stream.end();
      expect(plain).toBe(all.map(([, text]) => text).join(''));
    }),
  );
});
