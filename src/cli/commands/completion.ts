import { Argument, type Command } from 'commander';
import type { Quintet } from '../../client/index.js';
import { type Candidate, expectedAfter } from '../completion/candidates.js';
import { FILES, SCRIPTS } from '../completion/scripts.js';
import { EXIT, withClient } from '../define.js';
import { write } from '../terminal.js';

/** An outside server may not answer, and the person's prompt waits. */
const PATIENCE_MS = 3000;

async function complete(quintet: Quintet, program: Command, words: string[]): Promise<string[]> {
  const current = words.at(-1) ?? '';
  const expected = expectedAfter(program, words.slice(0, -1), current);
  if ('lookUp' in expected && expected.lookUp === 'files') return [FILES];
  const candidates: Candidate[] =
    'lookUp' in expected ? (await quintet.ids()).map((word) => ({ word })) : expected.candidates;
  return candidates
    .map(({ word, description }) => [expected.prefix + word, description || []].flat().join('\t'))
    .filter((line) => line.startsWith(current));
}

export function addCompletionCommands(program: Command): void {
  program
    .command('completion')
    .description('print a tab completion script for your shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => write(SCRIPTS[shell]));

  program.command('complete [words...]', { hidden: true }).action(
    withClient(async (quintet, words: string[]) => {
      setTimeout(() => process.exit(EXIT.failed), PATIENCE_MS).unref();
      await write((await complete(quintet, program, words)).map((line) => `${line}\n`).join(''));
    }),
  );
}
