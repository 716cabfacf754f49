// Completion in real shells, with a real Tab key, on the terminal that tmux provides.
import { chmodSync, existsSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import which from 'which';
import { expectedAfter } from '../../src/cli/completion/candidates.js';
import { createProgram } from '../../src/cli/main.js';
import { shellWord } from '../../src/domain/text.js';
import { atEnd, scratchDir, scratchEnv, until, writeFiles } from '../support/scratch.js';
import { CLI } from '../support/world.js';

const program = createProgram();

function offered(line: string): string[] | string {
  const words = line.split(' ');
  const expected = expectedAfter(program, words.slice(0, -1), words.at(-1)!);
  return 'lookUp' in expected ? expected.lookUp : expected.candidates.map(({ word }) => word);
}

test('offers every command that the help lists, and each of its flags', () => {
  const commands = program.commands.filter((each) => each.name() !== 'complete');
  expect(offered('')).toEqual([...commands.map((each) => each.name()), 'help']);
  for (const command of commands.filter((each) => each.commands.length === 0)) {
    const flags = command.options.map(({ long }) => long);
    expect(offered(`${command.name()} -`)).toEqual([...flags, '--help']);
  }
});

test.each<[string, string[] | string]>([
  ['team ', ['research', 'review', 'debug', 'cook']],
  ['memory add --scope ', ['user', 'project']],
  ['memory save ', []],
  ['run --file ', 'files'],
  ['approve --revision 2 ', 'runs'],
  ['close a b ', 'runs'],
  ['tell a ', []],
])('after "%s" it offers %j', (line, expected) => {
  const found = offered(line);
  expect(Array.isArray(found) ? found.toSorted() : found).toEqual(
    Array.isArray(expected) ? expected.toSorted() : expected,
  );
});

const SHELLS = {
  bash: ['bash --norc', 'eval "$(quintet completion bash)"'],
  zsh: ['zsh -f', 'autoload -U compinit; compinit -u; eval "$(quintet completion zsh)"'],
  fish: ['fish --no-config', 'set fish_autosuggestion_enabled 0; quintet completion fish | source'],
};
const hasAll = ['tmux', ...Object.keys(SHELLS)].every((it) => which.sync(it, { nothrow: true }));

(hasAll || process.env.CI ? describe : describe.skip)('in a shell (needs tmux, zsh, fish)', () => {
  test.each(Object.entries(SHELLS))('%s', async (_, [shell, load]) => {
    const dir = writeFiles(scratchDir(), {
      'bin/quintet': `#!/bin/sh\nexec ${shellWord(process.execPath)} ${shellWord(CLI)} "$@"\n`,
      'home/runs/fix-login-ab12/log.jsonl': '',
      'task-file.md': '',
    });
    chmodSync(path.join(dir, 'bin/quintet'), 0o755);
    const env = scratchEnv({ QUINTET_HOME: path.join(dir, 'home') });
    env.PATH = `${dir}/bin:${env.PATH}`;
    const tmux = (...words: string[]) =>
      execa('tmux', ['-S', path.join(dir, 'tmux'), ...words], { env, extendEnv: false, cwd: dir });
    await tmux('new-session', '-d', '-x', '150', '-y', '50', ...shell!.split(' '));
    atEnd(() => tmux('kill-server'));
    const shows = (text: string) =>
      until(`the screen shows "${text}"`, async () =>
        (await tmux('capture-pane', '-p')).stdout.includes(text),
      );
    await tmux('send-keys', `${load}; echo loa''ded`, 'Enter');
    await shows('loaded');

    for (const [typed, completed] of [
      ['follow', 'follow-up'],
      ['gc --old', 'gc --older-than'],
      ['list --state wai', 'list --state waiting'],
      ['list --state=fai', 'list --state=failed'],
      ['land --onto main fix', 'land --onto main fix-login-ab12'],
      ['run "Add it" --file task-', 'run "Add it" --file task-file.md'],
    ]) {
      await tmux('send-keys', 'C-u', `quintet ${typed}`, 'Tab');
      await shows(`quintet ${completed}`);
    }
    expect(existsSync(path.join(dir, 'home/services'))).toBe(false);
  });
});
