import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { codeOf } from '../domain/errors.js';
import { inPackage } from '../domain/package.js';
import { addBoardCommand } from './commands/board.js';
import { addBranchCommands } from './commands/branch.js';
import { addCompletionCommands } from './commands/completion.js';
import { addDecidingCommands } from './commands/deciding.js';
import { addEvalCommand } from './commands/eval.js';
import { addIntakeCommands } from './commands/intake.js';
import { addMachineCommands } from './commands/machine.js';
import { addMcpCommand } from './commands/mcp.js';
import { addMemoryCommands } from './commands/memory.js';
import { addReadingCommands } from './commands/reading.js';
import { addRunningCommands } from './commands/running.js';
import { addUpkeepCommands } from './commands/upkeep.js';
import { addTakeoverCommand } from './commands/takeover.js';
import { addVerifyCommand } from './commands/verify.js';
import { EXIT } from './define.js';
import { reportFailure, throwUsageErrors } from './failure.js';
import { arrangeHelp } from './help.js';
import { acceptShortIds } from './run-ids.js';
import { prepareTerminal, say } from './terminal.js';

export function createProgram(): Command {
  const manifest = readFileSync(inPackage('package.json'), 'utf8');
  const { version, description } = JSON.parse(manifest) as { version: string; description: string };
  const program = new Command('quintet').description(description).version(version);
  addRunningCommands(program);
  addBranchCommands(program);
  addVerifyCommand(program);
  addEvalCommand(program);
  addIntakeCommands(program);
  addReadingCommands(program);
  addBoardCommand(program);
  addDecidingCommands(program);
  addTakeoverCommand(program);
  addMemoryCommands(program);
  addUpkeepCommands(program);
  addMachineCommands(program);
  addMcpCommand(program);
  addCompletionCommands(program);
  acceptShortIds(program);
  arrangeHelp(program);
  throwUsageErrors(program);
  return program;
}

export async function main(argv: string[]): Promise<void> {
  // As in `quintet logs ID | head`.
  process.stdout.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
    process.exit(EXIT.ok);
  });
  const options = { json: argv.includes('--json') };
  // What is thrown outside a command's own promise would end in a bare stack.
  process.once('uncaughtException', (error) => {
    say(error.stack ?? '');
    void reportFailure(error, options).finally(() => process.exit(EXIT.failed));
  });
  try {
    await prepareTerminal();
    await createProgram().parseAsync(argv);
  } catch (error) {
    await reportFailure(error, options);
  }
}
