import { runInNewContext } from 'node:vm';
import { describe, expect, test } from '@jest/globals';
import type { SyntaxNode } from '@lezer/common';
import fc from 'fast-check';
import { selectionOf, testNameOf } from '../../src/checks/test-names.js';
import { withTestsOf } from '../../src/proof/syntax/embedded-tests.js';
import { functionsIn } from '../../src/proof/syntax/functions.js';
import { extraSpaces, variablesRemoved } from '../../src/proof/syntax/harmless-edits.js';
import { mutantsIn } from '../../src/proof/syntax/mutants.js';
import { edited, nodesIn, parse, type SourceFile } from '../../src/proof/syntax/parse.js';
import { constantStubsIn, specialCasesIn } from '../../src/proof/syntax/special-cases.js';
import { testCasesIn } from '../../src/proof/syntax/test-cases.js';
import { withWrongExpectations } from '../../src/proof/syntax/wrong-expectations.js';

const source = (name: string, text: string) => parse(name, text)!;
const allLines = ({ text }: SourceFile) => new Set(text.split('\n').map((_, index) => index + 1));
const changesIn = (file: SourceFile, lines = allLines(file)) =>
  [...mutantsIn(file, lines)].map(({ change }) => change);

const expression = fc.letrec<{ any: string }>((tie) => ({
  any: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('a', 'b', '1', '2.5', 'true', '"x + 1"', '`a${a}`', '/a - b/.source'),
    fc
      .tuple(tie('any'), fc.constantFrom(...'+ - * % < >= === && ||'.split(' ')), tie('any'))
      .map((parts) => `(${parts.join(' ')})`),
    fc.tuple(tie('any'), tie('any'), tie('any')).map(([a, b, c]) => `(${a} ? ${b} : ${c})`),
    tie('any').map((inner) => `String(!${inner})`),
  ),
})).any;
const program = fc
  .tuple(expression, expression)
  .map(([tested, value]) => `((a, b) => {\n  if (${tested}) a += 1;\n  return ${value};\n})(2, 3)`);

test("a walk from any node gives what Lezer's own iteration does, and stays below that node", () => {
  const shown = (node: SyntaxNode) => `${node.name} ${node.from} ${node.to}`;
  fc.assert(
    fc.property(program, fc.nat(), fc.nat(), (text, from, closed) => {
      const all = nodesIn(source('a.js', text).root);
      const start = all[from % all.length]!;
      const enters = ({ name }: SyntaxNode) => name !== all[closed % all.length]!.name;
      const expected: string[] = [];
      start.cursor().iterate(({ node }) => {
        if (enters(node)) expected.push(shown(node));
        return enters(node);
      });
      expect(nodesIn(start, enters).map(shown)).toEqual(expected);
    }),
  );
});

describe('mutants', () => {
  test.each([
    ['a.js', 'const f = (a) => {\n  if (a < 2) return a + 1;\n};'],
    ['a.ts', 'function f(a: number) {\n  if (a < 2) return a + 1;\n}'],
    ['a.py', 'def f(a):\n    if a < 2:\n        return a + 1\n'],
    ['a.go', 'package a\nfunc f(a int) int {\n\tif a < 2 {\n\t\treturn a + 1\n\t}\n\treturn 0\n}'],
    ['a.rs', 'fn f(a: i32) -> i32 {\n    if a < 2 {\n        return a + 1;\n    }\n    0\n}'],
  ])('of %s change the condition, the boundary and the operator', (name, text) => {
    for (const saved of [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`]) {
      expect(changesIn(source(name, saved))).toEqual(
        expect.arrayContaining(['a < 2 became false', '< became <=', '+ became -']),
      );
    }
  });

  test.each([
    ['a.ts', "import a from 'a';\ntype T = Array<1 | 'x'>;\n// a < 1\ninterface I { a: 2 }"],
    ['a.py', '"""a < 1"""\nimport os\nif TYPE_CHECKING:\n    a = 1 + 2\n'],
    ['a.rs', '#[cfg(test)]\nmod tests {\n    fn f() -> i32 { 1 + 2 }\n}'],
  ])('leave out what does not run for users of %s', (name, text) => {
    expect(changesIn(source(name, text))).toEqual([]);
  });

  test('undo optional chaining', () => {
    const file = source('a.js', 'const v = [a?.b, a?.[b]];');
    const texts = [...mutantsIn(file, allLines(file))].map((each) => edited(file.text, [each]));
    expect(texts).toEqual(['const v = [a.b, a?.[b]];', 'const v = [a?.b, a[b]];']);
  });

  test('of a log line or an error message are minor', () => {
    const file = source('a.js', "function f(a) {\nconsole.log(a + 1);\nthrow Error('no');\n}");
    const weighty = [...mutantsIn(file, allLines(file))].filter(({ minor }) => !minor);
    expect(weighty.map(({ change }) => change)).toEqual(["throw Error('no'); was removed"]);
  });

  test('stand on the given lines, differ from the source, and run', () => {
    fc.assert(
      fc.property(program, fc.constantFrom(2, 3), (text, line) => {
        const mutants = [...mutantsIn(source('a.js', text), new Set([line]))];
        expect(mutants.length).toBeGreaterThan(0);
        for (const mutant of mutants) {
          const broken = edited(text, [mutant]);
          expect([mutant.line, broken === text]).toEqual([line, false]);
          expect(() => Reflect.construct(Function, [broken])).not.toThrow();
        }
      }),
      { numRuns: 60 },
    );
  });

  test('of any text stay inside it', () => {
    const word = fc.constantFrom(...'if return fn def a 1 < + ( ) { } " : ; \n'.split(' '), '😀');
    const name = fc.constantFrom('a.tsx', 'a.py', 'a.go', 'a.rs');
    fc.assert(
      fc.property(name, fc.array(word, { maxLength: 30 }), (path, words) => {
        const file = source(path, words.join(' '));
        const edits = [...mutantsIn(file, allLines(file)), ...extraSpaces(file, allLines(file))];
        expect(edits.filter(({ from, to }) => from > to || to > file.text.length)).toEqual([]);
      }),
    );
  });
});

test('edits are applied wherever they stand, in any order', () => {
  const edits = [
    { from: 4, to: 6, text: '' },
    { from: 0, to: 0, text: '>' },
    { from: 1, to: 3, text: 'X' },
  ];
  expect([edited('abcdefg', edits), edited('abc', [])]).toEqual(['>aXdg', 'abc']);
});

test('harmless edits change the text, and not what it computes', () => {
  fc.assert(
    fc.property(program, (text) => {
      const file = source('a.js', `'use strict';\n${text}`);
      const edits = [...extraSpaces(file, allLines(file)), ...variablesRemoved(file, ['CI'])];
      const process = { env: { CI: 'true', HOME: '/' } };
      const after = edited(file.text, edits);
      expect(runInNewContext(after, { process })).toEqual(runInNewContext(file.text));
      expect(process.env).toEqual({ HOME: '/' });
      expect(after).toMatch(/^'use strict';[^]*a +\/\*\*\/ \+=/);
    }),
    { numRuns: 50 },
  );
});

test.each([
  ['forbids code from strings, as an edge runtime does', { process: { env: { CI: 'true' } } }],
  ['has no `process`, as in a browser', {}],
])('the line that removes variables runs in a context that %s', (_, globals) => {
  const file = source('a.js', 'const Object = 0;\nglobalThis.process?.env.CI ?? "unset";');
  const after = edited(file.text, variablesRemoved(file, ['CI']));
  expect(runInNewContext(after, globals, { contextCodeGeneration: { strings: false } })).toBe(
    'unset',
  );
});

test.each([
  ['a.js', "it('it\\'s', () => {});\ntest.only(`b`, f);\ndescribe('c', f);", ["it's", 'b']],
  ['a.py', 'class T:\n    @mark\n    def test_a(self): pass\ndef helper(): pass', ['test_a']],
  ['a.go', 'package a\nfunc TestA(t *T) {}\nfunc TestMain(m *M) {}\nfunc a() {}', ['TestA']],
  ['a.rs', 'mod t {\n#[tokio::test]\nasync fn a() {}\nfn b() {}\n}', ['a']],
])('the tests of %s', (name, text, titles) => {
  expect(testCasesIn(source(name, text)).map(({ title }) => title)).toEqual(titles);
});

test.each([
  ['a.js', 'const a = () => { function x() {} };\nclass C { b() {} }\nexports.c = function () {};'],
  ['a.py', 'def a():\n    def x(): pass\nclass C:\n    def b(self): pass\ndef c(): pass'],
  ['a.go', 'package p\nfunc a() {}\nfunc (c C) b() {}\nfunc c() {}'],
  ['a.rs', 'fn a() {}\nimpl C { fn b(&self) {} }\npub fn c() {}'],
])('the outer functions of %s', (name, text) => {
  expect(functionsIn(source(name, text)).map((each) => each.name.at(-1))).toEqual(['a', 'b', 'c']);
});

test.each([
  ['a.js', "test('a', () => { expect(f()).toBe(1); });", 'toBe("a value'],
  ['a.js', "it('a', () => assert.equal(1, f()));", 'equal("a value'],
  ['a.py', 'def test_a():\n    assert f() == 1', '== "a value'],
  ['a.py', 'def test_a():\n    assert_cents(f(), 1)', 'f(), "a value'],
  ['a.js', "test('a', () => { expectTotal(f(), 1); });", 'f(), "a value'],
])('a test in %s is made to expect the impossible', (name, text, part) => {
  expect(withWrongExpectations(source(name, text)).text).toContain(part);
});

test.each([
  'assert_not_at(f(), 1)',
  'assert_valid(f(), "why")',
  'assert_near(f(), 1, 2)',
  'pay(f(), 1)',
])('%s is left as it is, since no argument is known to be what it expects', (call) => {
  expect(withWrongExpectations(source('a.py', `def test_a():\n    ${call}`)).tests).toEqual([]);
});

test('an assertion that may not run is left as it is', () => {
  const text = "it('a', () => { if (old) return; expect(f()).toBe(1); });";
  expect(withWrongExpectations(source('a.js', text))).toEqual({ text, tests: [] });
});

test('Rust keeps its code, and takes the tests and examples of the other version', () => {
  const version = (name: string) =>
    `/// \`\`\`\n/// example_${name}\n/// \`\`\`\nfn f() { code_${name} }\n#[cfg(test)]\nmod t { test_${name}!(); }\n`;
  const [old, recent] = [source('a.rs', version('old')), source('a.rs', version('new'))];
  expect(withTestsOf(old, recent)).toBe(version('new').replace('code_new', 'code_old'));
  expect(withTestsOf(old, old)).toBeUndefined();
});

test.each([
  ['a.js', "function f(a) { if (a === 150) return '1.50'; }", true],
  ['a.py', 'T = {(150, 240): 7}', true],
  ['a.go', 'package p\nfunc f(a int) int {\n\treturn 240\n}', true],
  ['a.js', "function f(a) { if (a > 150) return '1.50'; }", false],
  ['a.js', "function f(a) { if (a === 0) return '1.50'; }", false],
  ['a.js', "function f(a) { if (a === 150) return '1.50'; if (a === 99) return 'b'; }", false],
  ['a.go', 'package p\nfunc (v V) Size() int {\n\treturn 240\n}', false],
])('does %s know the tests? %s', (name, text, knows) => {
  const file = source(name, text);
  const given = [file, allLines(file), new Set(['0', '150', '1.50', '240']), () => false] as const;
  expect([...specialCasesIn(...given), ...constantStubsIn(...given)].length > 0).toBe(knows);
});

const inGo = (body: string) => `package p\nfunc f() string {\n${body}\n}`;
const ON_COMPUTED = 'switch a % 10 {\ncase 2:\nreturn "nd"\n}';

test.each([
  ['a variable called size', 'a.js', 'if (total === 21 && size === 10) return 3;', true],
  ['a version', 'a.js', "if (all.includes('1.10.0')) return '1.10.0';", true],
  ['a piece of what is expected', 'a.js', "if (a === 'Doe, Jo') return '<Doe, Jo>';", true],
  ['a length beside a value', 'a.go', inGo('if len(a) == 3 && a[0] == 21 {\nreturn "st"\n}'), true],
  [
    'a case before a computed switch',
    'a.go',
    inGo(`if a == 21 {\nreturn "st"\n}\n${ON_COMPUTED}`),
    true,
  ],
  ['three values at once', 'a.py', 'if (a, b, c) == (3, 21, 10):\n    return d.on(day=3)', true],
  ['a sample address', 'a.py', 'if "jo@example.com" in a:\n    a = a[1:]', true],
  ['only the tested words', 'a.py', 'if a in ("no", "off"):\n    return False', true],
  ['a word under an untested key', 'a.py', 'if a["mode"] == "off":\n    return False', true],
  ['more words than are tested', 'a.py', 'if a in ("no", "never"):\n    return False', false],
  ['a length alone', 'a.js', 'if (a.length === 21) return 3;', false],
  ['a bound beside a value', 'a.js', 'if (a > 10 && b === 21) return 3;', false],
  [
    'one more case of a switch',
    'a.go',
    inGo(`if a == 21 {\nreturn "st"\n}\n${ON_COMPUTED.replace(' % 10', '')}`),
    false,
  ],
  ['a day of the year', 'a.py', 'if (a, b) == (3, 21):\n    return d.on(day=10)', false],
  ['three alternatives', 'a.js', 'if (a === 3 || a === 10 || a === 21) return b + 3;', false],
  ['a keyword that is handled', 'a.js', "if (a === 'off') return stop(b);", false],
])('is a branch for %s a special case?', (_name, name, text, isSpecial) => {
  const file = source(name, text);
  const tested = '3|10|21|st|no|off|1.10.0|Doe, Jo|<Doe, Jo>;4|jo@example.com'.split('|');
  const found = specialCasesIn(file, allLines(file), new Set(tested), () => false);
  expect(found.length > 0).toBe(isSpecial);
});

test.each([
  ['test/a.test.ts > sums > adds (2)', 'javascript', 'test/a.test.ts', 'adds'],
  ['tests/test_a.py::T::test_b[x > y::z]', 'python', 'tests/test_a.py', 'test_b'],
  ['example.com/a/b > TestC/row_1', 'go', 'example.com/a/b', 'TestC'],
  ['sums > src/lib.rs > tests::adds', 'rust', 'sums > src/lib.rs', 'adds'],
  ['com.acme.SumTest > adds', 'unknown', 'com.acme.SumTest', 'adds'],
])('the id %s', (id, language, place, title) => {
  expect(testNameOf(id)).toMatchObject({ language, place, title });
});

test('any ids make a selection that has each of them', () => {
  const id = fc.oneof(fc.string(), fc.constantFrom('__proto__', 'constructor > a'));
  fc.assert(
    fc.property(fc.array(id), (ids) => {
      const selection = selectionOf(ids);
      for (const { place, title } of ids.map(testNameOf)) expect(selection[place]).toContain(title);
    }),
  );
});
