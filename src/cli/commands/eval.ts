// `quintet eval`: the person's own agents, measured on their own history.
import type { Command } from 'commander';
import type { EvalRequest, Quintet } from '../../client/index.js';
import { collect, command, dollars, type Json, withClient } from '../define.js';
import { followStarted } from '../following/follow-run.js';

type Options = Omit<EvalRequest, 'arms'> & Json & { arm?: string[]; detach?: boolean };

async function evaluate(quintet: Quintet, { arm: arms, ...options }: Options) {
  await followStarted(quintet, await quintet.eval({ ...options, arms }), options);
}

export function addEvalCommand(program: Command): void {
  command(program, 'eval', 'measure your agents, alone and as a team, on your past commits')
    .option('--tasks <count>', 'how many past commits to use (default: 10)', Number)
    .option(
      '--arm <name>',
      'also run quick, attempts, team:model=NAME or the like; may be repeated',
      collect,
    )
    .option('--only', 'run only the arms that --arm names, and not bare and team')
    .option('--budget <usd>', 'stop once all the runs together have spent this', dollars)
    .option('--budget-tokens <count>', 'the same in tokens', Number)
    .option('--agent <name>', 'the agent of every arm that names none')
    .option('--no-issues', "take each task from its commit's message, and ask no forge")
    .option('--base <ref>', 'the commit to look back from (default: HEAD)')
    .option('--repo <dir>', 'a folder in the repository (default: this folder)')
    .option('--config <file>', 'the configuration (default: quintet.yaml at the root)')
    .option('--id <id>', "the eval's id; attaches if it exists")
    .option('-y, --yes', 'do not ask before the agents start')
    .option('-d, --detach', 'return once the eval has started')
    .action(withClient(evaluate));
}
