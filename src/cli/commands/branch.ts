// Commands for the branch that a finished run has left.
import type { Command } from 'commander';
import type { FollowUpRequest, LineComment } from '../../client/index.js';
import { collect, command, type Json, withClient } from '../define.js';
import { followStarted } from '../following/follow-run.js';

type FollowUpOptions = Json & Omit<FollowUpRequest, 'at'> & { at?: string[]; detach?: boolean };

function placeIn(text: string): LineComment {
  const [, path = text, line, endLine = line] = /^(.+):(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  return line ? { path, line: Number(line), endLine: Number(endLine) } : { path };
}

export function addBranchCommands(program: Command): void {
  command(program, 'follow-up <id> <text>', 'ask for more on a finished run, on the same branch')
    .option('--at <path[:line[-line]]>', 'where in the files; may be repeated', collect)
    .option('--amend', 'fold it into the last commit, if that was never pushed')
    .option('--stop-if <text>', 'a stop condition; may be repeated', collect)
    .option('-y, --yes', 'approve the plan, if the implementer asks for one')
    .option('-d, --detach', 'return once the run has started')
    .action(
      withClient(async (quintet, id: string, text: string, options: FollowUpOptions) => {
        const request = { ...options, text, at: options.at?.map(placeIn) };
        await followStarted(quintet, await quintet.followUp(id, request), options);
      }),
    );
}
