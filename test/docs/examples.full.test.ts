// Types the commands of the README, the tutorial and the guides, as a reader with no key would.
import { appendFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { scratchDir } from '../support/scratch.js';
import { CLI, World } from '../support/world.js';
import { readPage } from './markdown.js';
import { exitCodeShown, missingLines, stepsOf } from './transcript.js';

/** A page has several whole runs, one after the other. */
const PAGE_TIMEOUT_MS = 900_000;

test.each([
  'README.md',
  'docs/tutorial.md',
  'docs/guides/reading-a-proof.md',
  'docs/guides/large-tasks.md',
])(
  'the commands of %s print what it shows',
  async (page) => {
    const bin = scratchDir();
    symlinkSync(CLI, path.join(bin, 'quintet'));
    // A home of its own, because the pages leave ids out, and stop the services.
    const world = new World();
    const env = { ...world.env, PATH: [bin, world.env.PATH].join(path.delimiter) };
    let cwd = scratchDir();

    const steps = stepsOf(readPage(page));
    expect(steps).not.toEqual([]);
    for (const step of steps) {
      if (step.kind === 'append') {
        appendFileSync(path.join(cwd, step.file), step.text);
        continue;
      }
      const { command, shown } = step;
      const options = { cwd, env, extendEnv: false, reject: false, input: '' };
      const { stdout, exitCode } = await execa('sh', ['-c', `exec 2>&1; ${command}`], options);
      // The command and its output are here to be read when the rest differs.
      expect({ command, stdout, exitCode, missing: missingLines(shown, stdout) }).toEqual({
        command,
        stdout,
        exitCode: exitCodeShown(shown),
        missing: [],
      });
      if (command.startsWith('cd ')) cwd = path.join(cwd, command.slice('cd '.length));
    }
  },
  PAGE_TIMEOUT_MS,
);

test.each([
  [['• At 6392517, ... done'], 'skipped\n    12s • At 41d0e9a, all done', []],
  [['b', 'a'], 'a\nb', ['a']],
  [['2 tests'], '2 tests failed', ['2 tests']],
  [['a.c'], 'abc', ['a.c']],
])('of the lines %j, the output %j lacks %j', (shown, printed, missing) => {
  expect(missingLines(shown, printed)).toEqual(missing);
});
