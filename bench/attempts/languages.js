// Turns a task's code and tests into the files of a project. A test is a title with either
// `[expression, expected]` or a body.
import path from 'node:path';

const VITEST = path.join(import.meta.dirname, '../../node_modules/vitest/vitest.mjs');

const indented = (text, by) => text.replaceAll(/^(?=.)/gm, by);

function each(tests, compare, declare) {
  return Object.entries(tests)
    .map(([title, test]) => declare(title, Array.isArray(test) ? compare(...test) : test))
    .join('\n');
}

/** The names that `code` declares and `body` uses, as a test file would import them. */
function used(code, declaration, body) {
  const names = [...code.matchAll(declaration)].map(([, name]) => name);
  return names.filter((name) => new RegExp(`\\b${name}\\b`).test(body)).join(', ');
}

function script(extension, head, compare) {
  return (name, code, tests, file = name) => {
    const body = each(tests, compare, (title, test) => {
      const arrow = test.includes('await ') ? 'async () =>' : '() =>';
      return `test('${title}', ${arrow} {\n${indented(test, '  ')}\n});\n`;
    });
    const names = used(code, /^export (?:async )?(?:function|const|class) (\w+)/gm, body);
    return {
      [`src/${name}.${extension}`]: code,
      [`test/${file}.test.${extension}`]: `${head}\nimport { ${names} } from '../src/${name}.js';\n\n${body}`,
    };
  };
}

export const js = {
  name: 'js',
  programs: ['npm'],
  test: 'node --test',
  base: { 'package.json': '{ "type": "module" }\n' },
  files: script(
    'js',
    "import assert from 'node:assert/strict';\nimport { test } from 'node:test';",
    (actual, expected) => `assert.deepEqual(${actual}, ${expected});`,
  ),
};

export const ts = {
  name: 'ts',
  programs: ['npm'],
  test: 'node_modules/.bin/vitest run',
  setup: `mkdir -p node_modules/.bin && ln -sfn '${path.dirname(VITEST)}' node_modules/vitest && ln -sf '${VITEST}' node_modules/.bin/vitest`,
  base: { 'package.json': '{ "type": "module" }\n', '.gitignore': 'node_modules\n' },
  files: script(
    'ts',
    "import { expect, test } from 'vitest';",
    (actual, expected) => `expect(${actual}).toEqual(${expected});`,
  ),
};

export const python = {
  name: 'python',
  programs: ['pytest', 'python3'],
  test: 'pytest',
  base: {
    '.gitignore': '__pycache__/\n.pytest_cache/\n',
    'pytest.ini': '[pytest]\npythonpath = .\n',
    'app/__init__.py': '',
  },
  files(name, code, tests, file = name) {
    const body = each(
      tests,
      (actual, expected) => `assert ${actual} == ${expected}`,
      (title, test) => `\ndef test_${title}():\n${indented(test, '    ')}\n`,
    );
    const head = [
      ...(body.includes('date(') ? ['from datetime import date'] : []),
      ...(body.includes('pytest.') ? ['import pytest'] : []),
      `from app.${name} import ${used(code, /^(?:def|class) (\w+)/gm, body)}`,
    ];
    return { [`app/${name}.py`]: code, [`tests/test_${file}.py`]: `${head.join('\n')}\n\n${body}` };
  },
};

export const go = {
  name: 'go',
  programs: ['go'],
  test: 'go test ./...',
  base: { 'go.mod': 'module example.com/app\n\ngo 1.21\n' },
  files(name, code, tests, file = name) {
    const body = each(
      tests,
      (actual, expected) =>
        `if got, want := ${actual}, ${expected}; !reflect.DeepEqual(got, want) {\n\tt.Errorf("got %v, want %v", got, want)\n}`,
      (title, test) => `func Test${title}(t *testing.T) {\n${indented(test, '\t')}\n}\n`,
    );
    return {
      [`${name}/${name}.go`]: `package ${name}\n\n${code}`,
      [`${name}/${file}_test.go`]: `package ${name}\n\nimport (\n\t"reflect"\n\t"testing"\n)\n\n${body}`,
    };
  },
};

export const rust = {
  name: 'rust',
  programs: ['cargo'],
  test: 'cargo test --offline',
  base: {
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
  },
  files(name, code, tests, file = name) {
    const body = each(
      tests,
      (actual, expected) => `assert_eq!(${actual}, ${expected});`,
      (title, test) => `#[test]\nfn ${title}() {\n${indented(test, '    ')}\n}\n`,
    );
    if (file !== name) {
      return { 'src/lib.rs': code, [`tests/${file}.rs`]: `use app::*;\n\n${body}` };
    }
    const module = `#[cfg(test)]\nmod tests {\n    use super::*;\n\n${indented(body, '    ')}}\n`;
    return { 'src/lib.rs': `${code}\n${module}` };
  },
};

/** An attempt's `code`: the base's, with `old` replaced. */
export const swap = (old, text) => (code) => {
  if (!code.includes(old)) throw new Error(`The code does not have ${old}`);
  return code.replace(old, () => text);
};

/** The base's, with `text` as the first lines of the function that begins with `head`. */
export const first = (head, text) => swap(`${head}\n`, `${head}\n${text}\n`);
