// `quintet verify`: the checks and the proof, for a change that was made elsewhere.
import { type Command, Option } from 'commander';
import type { Quintet, VerifyRequest } from '../../client/index.js';
import { REQUIRED_GRADES } from '../../domain/run/spec.js';
import { collect, command, withClient } from '../define.js';
import { followRun } from '../following/follow-run.js';
import { judgeSeveral } from '../judge-several.js';
import { colour, say, warn } from '../terminal.js';
import { checkReportOptions, type ReportOptions, reportVerified } from '../verify-report.js';

type Options = Omit<VerifyRequest, 'pr' | 'ref'> & ReportOptions & { pr?: string[] };

async function verify(quintet: Quintet, ref: string | undefined, { pr = [], ...options }: Options) {
  checkReportOptions(options);
  if (pr.length > 1) {
    const { review, require } = options;
    const request = { ...options, verify: { ref, review, require } };
    return reportVerified(quintet, await judgeSeveral(quintet, request, pr), options);
  }
  const { status, attached, notices } = await quintet.verify({ ...options, ref, pr: pr[0] });
  notices.forEach(warn);
  say(`${attached ? 'Attached to' : 'Started'} ${colour.bold(status.id)}`);
  await followRun(quintet, status, 'run', options);
}

export function addVerifyCommand(program: Command): void {
  command(program, 'verify', 'check any change and its tests, with no agent')
    .argument('[ref]', 'a branch, commit or range (default: uncommitted changes, or this branch)')
    .option('--base <ref>', 'the branch that it left (default: the trunk)')
    .option('--repo <dir>', 'a folder in the repository (default: this folder)')
    .option('--pr <number|url>', 'judge a pull request; may be repeated', collect)
    .option('--task <text>', 'what the change is meant to do')
    .option('--review', 'have an agent review it too')
    .option('--agent <name>', 'the agent for --review')
    .addOption(new Option('--require <grade>', 'exit 1 below this grade').choices(REQUIRED_GRADES))
    .option('--markdown <file>', 'append a summary to this file, or with - print it')
    .option('--config <file>', 'the configuration (default: quintet.yaml at the root)')
    .option('--id <id>', "the run's id; attaches if it exists")
    .action(withClient(verify));
}
