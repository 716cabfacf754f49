// The CLI on a real terminal, which tmux provides.
import path from 'node:path';
import { describe } from '@jest/globals';
import { execa } from 'execa';
import which from 'which';
import type { Environment } from '../../src/domain/environment.js';
import { shellWord } from '../../src/domain/text.js';
import { atEnd, scratchDir, until } from './scratch.js';
import { CLI } from './world.js';

const program = which.sync('tmux', { nothrow: true });
export const withTmux = program || process.env.CI ? describe : describe.skip;

export async function openTerminal(env: Environment, args: string[]) {
  const socket = path.join(scratchDir(), 'tmux');
  const tmux = (...words: string[]) =>
    execa(program!, ['-S', socket, ...words], { env, extendEnv: false });
  const command = [process.execPath, CLI, ...args].map(shellWord).join(' ');
  const line = `trap : INT; ${command}; echo "exit $?"; read line`;
  await tmux('new-session', '-d', '-x', '100', '-y', '80', line);
  let closed: Promise<unknown> | undefined;
  const close = () => (closed ??= tmux('kill-server'));
  atEnd(close);
  const screen = async () => (await tmux('capture-pane', '-p', '-J')).stdout;
  return {
    screen,
    close,
    press: (...keys: string[]) => tmux('send-keys', ...keys),
    shows: (text: string) =>
      until(`the screen shows "${text}"`, async () => (await screen()).includes(text)).catch(
        async (error: unknown) => {
          throw new Error(`${String(error)}\n${await screen()}`);
        },
      ),
  };
}
