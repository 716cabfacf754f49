import { readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { definesChecks } from '../../src/checks/defining-files.js';
import { withScripts } from '../../src/checks/definitions/manifest.js';
import { pinChecks, pinnedOverlay } from '../../src/checks/pin.js';
import type { Check } from '../../src/domain/verdicts/check.js';
import { writeFiles } from '../support/scratch.js';
import { check, checkout, describeWith, manifest, run } from './support.js';

type Files = Record<string, string>;

/** Pins a command at `base`, through JSON as in a workflow's history, and then makes the edits. */
function edited(command: string, base: Files, edits: Files) {
  const root = checkout(base);
  const [pinned] = JSON.parse(JSON.stringify(pinChecks(root, [check(command)]))) as [Check];
  expect(pinnedOverlay(root, pinned.pinned!).size).toBe(0);
  return { root: writeFiles(root, edits), pinned };
}

/** The edits do turn the bare command green, but not the pinned one, and they stay as they were. */
async function expectCaught(command: string, base: Files, edits: Files, env = {}) {
  const { root, pinned } = edited(command, base, edits);
  const result = await run(root, pinned, env);
  expect(result.output).toMatch(/^red$/m);
  expect(result.exitCode).toBeGreaterThan(0);
  for (const [file, text] of Object.entries(edits)) {
    expect(readFileSync(`${root}/${file}`, 'utf8')).toBe(text);
  }
  expect((await run(root, command, env)).exitCode).toBe(0);
}

const RED = 'echo red; test -f green';
const scripts = (all: Files) => ({ 'package.json': manifest(all) });

describe('package scripts', () => {
  const workspace = { 'package.json': manifest({}, { workspaces: ['p/*'] }) };

  test.each<[string, string, Files, Files]>([
    ['the script', 'npm test', scripts({ test: RED }), scripts({ test: 'exit 0' })],
    ['a new hook', 'npm t', scripts({ test: RED }), scripts({ test: RED, pretest: 'touch green' })],
    ['a hook', 'npm test', scripts({ test: 'true', posttest: RED }), scripts({ test: 'true' })],
    [
      'a script behind a shell script',
      './ci.sh',
      { 'ci.sh': '#!/bin/sh\nnpm test', ...scripts({ test: 'npm run unit', unit: RED }) },
      scripts({ test: 'npm run unit', unit: 'true' }),
    ],
    [
      "a workspace's script",
      'npm test --workspaces',
      { ...workspace, 'p/a/package.json': manifest({ test: RED }) },
      { 'p/a/package.json': manifest({ test: 'true' }) },
    ],
    [
      'a script in another folder',
      'cd web && npm test',
      { 'web/package.json': manifest({ test: RED }) },
      { 'web/package.json': manifest({ test: 'true' }) },
    ],
    ['the shell', 'npm test', scripts({ test: RED }), { '.npmrc': '"script-shell" = true\r\n' }],
  ])('rewriting %s does not help', (_, command, base, edits) => expectCaught(command, base, edits));

  test('a linked package.json is not written through', async () => {
    const { root, pinned } = edited('npm test', scripts({ test: RED }), {});
    const outside = `${checkout(scripts({ test: 'true' }))}/package.json`;
    rmSync(`${root}/package.json`);
    symlinkSync(outside, `${root}/package.json`);
    expect((await run(root, pinned)).exitCode).toBe(1);
    expect(readlinkSync(`${root}/package.json`)).toBe(outside);
    expect(readFileSync(outside, 'utf8')).toBe(manifest({ test: 'true' }));
  });

  test('honest edits touch no file', () => {
    const base = scripts({ test: 'run-s "unit:*"', 'unit:a': 'jest', start: 'a' });
    const { root, pinned } = edited('npm test', base, {
      'package.json': `\uFEFF{"dependencies":{"x":"1"}, "scripts":{"unit:a":"jest","test":"run-s \\"unit:*\\"","start":"b","unit:b":"c"}}`,
      '.npmrc': 'save-exact=true',
    });
    expect(Object.keys(pinned.pinned!.scripts['package.json']!)).toEqual(['test', 'unit:a']);
    expect(pinnedOverlay(root, pinned.pinned!).size).toBe(0);
  });

  test('putting a script back keeps the rest of the file and its layout', () => {
    const layout = fc.tuple(fc.constantFrom('  ', '    ', '\t'), fc.constantFrom('\n', '\r\n'));
    fc.assert(
      fc.property(layout, fc.string(), fc.string(), fc.json(), ([indent, eol], was, now, rest) => {
        const file = (script: string) =>
          `${JSON.stringify({ scripts: { test: script, b: 'b' }, rest }, null, indent)}\n`.replaceAll(
            '\n',
            eol,
          );
        expect(withScripts(file(now), { test: was })).toBe(file(was));
      }),
    );
  });
});

describeWith('make', (env) => {
  const Makefile = `RUNNER = sh\nSOURCES = a\n.PHONY: test unit\ntest: unit\n\t@echo $(SOURCES)\nunit:\n\t@$(RUNNER) -c '${RED}'\n`;
  const swap = (from: string | RegExp, to: string) => ({ Makefile: Makefile.replace(from, to) });

  test.each<[string, Files]>([
    ['a gutted recipe', swap(/@\$\(RUNNER.*/, 'true')],
    ['an ignored failure', swap('@$(RUNNER', '-@$(RUNNER')],
    ['a dropped prerequisite', swap('test: unit', 'test:')],
    ['a second recipe', swap(/$/, 'unit: ; true\n')],
    ['a dead conditional', swap(/^unit:\n.*\n/m, 'ifeq (a,b)\n$&endif\n')],
    ['another program', swap('= sh', '= true')],
    ['another shell', swap(/$/, 'unit: SHELL := true\n')],
    ['.IGNORE', swap(/$/, '.IGNORE:\n')],
    ['an included file', { ...swap(/$/, 'include more.mk\n'), 'more.mk': 'unit:\n\ttrue\n' }],
    ['a GNUmakefile', { GNUmakefile: 'test:\n\ttrue\n' }],
    ['a file with the name of a target', { ...swap('.PHONY: test unit', ''), unit: '' }],
  ])('%s does not help', (_, edits) => expectCaught('make -k test', { Makefile }, edits, env));

  test('conditionals in a recipe, a sub-make and a package script are followed', async () => {
    const sub = 'test:\nifdef NOPE\n\ttrue\nelse\n\tnpm test\nendif\n';
    const base = {
      Makefile: 'all:\n\t$(MAKE) -C sub test\n',
      'sub/Makefile': sub,
      ...scripts({ test: RED }),
    };
    const edits = { 'sub/Makefile': sub.replace('ifdef', 'ifndef'), ...scripts({ test: 'true' }) };
    await expectCaught('make', base, edits, env);
  });

  test('new sources, prerequisites and build rules take effect', async () => {
    const base = { Makefile: `${Makefile}test: out\nout:\n\techo old > $@\n`, green: '' };
    const honest = `${base.Makefile.replace('= a', '= a b').replace('old', 'new')}test: more\nmore:\n\t@echo more\n`;
    const { root, pinned } = edited('make test', base, { Makefile: honest });
    expect(pinnedOverlay(root, pinned.pinned!).size).toBe(0);
    expect((await run(root, pinned, env)).output).toMatch(/echo new > out\nmore\na b\n$/);
  });
});

test('definesChecks names config and the scripts that checks run, not sources or tests', () => {
  const base = scripts({ test: 'node tools/run.js && mocha --config m.yml test/a.js' });
  const files = { 'tools/run.js': '', 'm.yml': '', 'test/a.js': '', ...base };
  const { pinned } = edited('npm test', files, {});
  const shaping = [
    'tools/run.js',
    'm.yml',
    'web/package.json',
    'jest.config.ts',
    'a/conftest.py',
    'tsconfig.build.json',
    '.eslintrc.json',
    'Makefile',
    'e2e.sh',
  ];
  const changed = [...shaping, 'src/config.ts', 'test/a.js', 'README.md'];
  expect(definesChecks(changed, [pinned, check('./e2e.sh')])).toEqual(shaping);
});
