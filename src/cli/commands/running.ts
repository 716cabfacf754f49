// Commands that start a run or follow one.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { Argument, type Command, Option } from 'commander';
import type { Quintet, RunRequest } from '../../client/index.js';
import { InputError } from '../../domain/errors.js';
import { type Template, TEMPLATES } from '../../domain/team/panel.js';
import { PLAN_APPROVALS } from '../../domain/run/spec.js';
import { lines, shellWord } from '../../domain/text.js';
import { allowOption, collect, command, dollars, type Json, withClient } from '../define.js';
import { reviewSeveral } from '../review-several.js';
import { followRun, followStarted } from '../following/follow-run.js';
import { colour, interactive, report, say } from '../terminal.js';

const SIZE_OPTIONS = { research: 'researchers', review: 'reviewers', debug: 'debuggers' } as const;

const PANELS: Record<Template, string> = {
  research: 'have several agents answer a question',
  review: 'have several agents review a change',
  debug: 'have several agents look for the cause of a bug',
};

/** As the options give it: `--pr` may be repeated. */
type RunOptions = Omit<RunRequest, 'pr'> & { pr?: string[] };

async function startAndFollow(
  quintet: Quintet,
  { pr: pulls = [], ...given }: RunOptions,
  options: Json & { detach?: boolean },
) {
  if (pulls.length > 1) return reviewSeveral(quintet, given, pulls, options);
  await followStarted(quintet, await quintet.start({ ...given, pr: pulls[0] }), options);
}

const commaSeparated = (text: string, earlier: string[] = []) => [...earlier, ...text.split(',')];

function withRunOptions(target: Command): Command {
  return target
    .option('--file <file>', 'read the task from a file, or from stdin with -')
    .option('--attach <file>', 'an image or a file for the agents; may be repeated', collect)
    .option('--issue <number|url>', 'take the task from an issue on GitHub or Gitea')
    .option('--pr <number|url>', 'start from a pull request; team review takes several', collect)
    .addOption(allowOption())
    .option('--watch', 'keep working on the pull request: red CI, reviews, a moved base')
    .option('--add-to-pr', "with --pr: push the commit to that pull request's own branch")
    .option('--repo <dir|url>', 'a folder in the repository, or a git URL (default: this folder)')
    .option('--checkpoints <remote>', 'for a URL: push checkpoints to origin, or to this git URL')
    .option('--base <ref>', 'the commit to start from (default: HEAD)')
    .option('--dirty', 'start from your uncommitted changes, untracked files included')
    .option('--id <id>', "the run's id; attaches if it exists")
    .option('--config <file>', 'the configuration (default: quintet.yaml at the root)')
    .option('--agent <name>', 'the agent for every role that names none')
    .option('--model-profile <file>', 'a JSON file that maps roles to models')
    .option('--stop-if <text>', 'stop and ask you if this happens; may be repeated', collect)
    .option('--budget <usd>', 'ask before spending more than this', dollars)
    .option('--budget-tokens <count>', 'ask before using more tokens than this', Number)
    .option('--quick', 'for a small task: no plan to approve, and a short review')
    .option('--plan <file>', 'a plan that is already made (Markdown, JSON or YAML; - for stdin)')
    .option(
      '--attempts <count>',
      'implement the plan this many times at once, and keep the best',
      Number,
    )
    .option(
      '--attempt-agents <list>',
      'the implementer of each attempt, such as claude:opus,codex',
      commaSeparated,
    )
    .option('--split', 'have the planner propose sub-issues')
    .option('--graph <file>', 'take the sub-issues from a file, with no planner')
    .option('--devs <count>', 'how many sub-issues may work at once (default: 4)', Number)
    .addOption(
      new Option('--plan-approval <who>', "who judges a sub-issue's plan (default: lead)").choices(
        PLAN_APPROVALS,
      ),
    )
    .option('--confirm-close', 'have each finished sub-issue wait for you before it counts')
    .option('--sequential', 'run the checks after the review, and not beside it')
    .option('--require-proof', 'ask you before committing a change that has a doubt')
    .option('-y, --yes', 'approve the first plan, with its default answers')
    .option('-d, --detach', 'return once the run has started');
}

function withTeamOptions(target: Command): Command {
  return withRunOptions(target)
    .argument('[text]', 'the question or task; for review, also a branch or a range')
    .option('--researchers <count>', 'the size of a research panel (default: 3)', Number)
    .option('--reviewers <count>', 'the size of a review panel (default: 3)', Number)
    .option('--debuggers <count>', 'the size of a debug panel (default: 3)', Number)
    .option('--focus <list>', 'for review: what to look for, such as "security, accessibility"')
    .option('--verify', 'for review: run the checks and the proof, and give the panel the results')
    .option('--out <file>', 'save the report')
    .option('--delegate', 'accepted, and changes nothing: a lead never edits');
}

type TeamOptions = Omit<RunOptions, 'verify'> &
  Json & { verify?: boolean; focus?: string; out?: string; detach?: boolean } & Partial<
    Record<(typeof SIZE_OPTIONS)[Template], number>
  >;

function teamRequest(
  template: Template | 'cook',
  task: string | undefined,
  options: TeamOptions,
): RunOptions {
  const own = template === 'cook' ? 'devs' : SIZE_OPTIONS[template];
  const stray = [...Object.values(SIZE_OPTIONS), 'devs' as const].find(
    (name) => name !== own && name in options,
  );
  if (stray) throw new InputError(`--${stray} is not for a ${template} team.`, `Use --${own}.`);
  if (options.focus !== undefined && template === 'cook') {
    throw new InputError('--focus is for a review.', 'Say in the task what matters.');
  }
  if (options.verify && template !== 'review') {
    throw new InputError(
      '--verify judges a change, so it is only for `team review`.',
      'Leave it out, or use `quintet verify`.',
    );
  }
  if (options.out && (options.detach ?? template === 'cook')) {
    throw new InputError(
      '--out saves the report of a panel that is followed to its end.',
      'Later: quintet show ID --out FILE',
    );
  }
  if (options.out && !existsSync(path.dirname(options.out))) {
    throw new InputError(
      `--out names a file in ${path.dirname(options.out)}, which does not exist.`,
      'Make that folder.',
    );
  }
  return {
    ...options,
    verify: options.verify ? {} : undefined,
    task:
      task ??
      (template === 'review' && !options.file && !options.pr ? 'The current change' : undefined),
    ...(template === 'cook'
      ? { split: true }
      : { panel: { template, size: options[own], focus: options.focus } }),
  };
}

const following = (mode: 'wait' | 'watch') =>
  withClient(async (quintet, id: string, options: Json) =>
    followRun(quintet, await quintet.status(id), mode, options),
  );

async function runDemo(
  quintet: Quintet,
  options: Json & { init?: string; yes?: boolean; split?: boolean },
) {
  const watched = interactive && !options.json;
  const { init: dir, split = false, yes = !watched } = options;
  const request = await quintet.machine.demo({ paced: watched, split, dir });
  if (dir !== undefined) {
    return report(options, request, ({ task }) =>
      lines(
        'Made a sample repository. Its agent is scripted, so no model is called and no key is needed. Try:',
        `  cd ${shellWord(dir)}`,
        `  quintet run ${split ? '--split ' : ''}"${task}"`,
      ),
    );
  }
  say(
    `This is a demo. The agent is ${colour.bold('scripted')}, so no model is called and no key is needed.\nThe rest is real: Temporal, git, the tests and the commit.\nTask: ${request.task}\n`,
  );
  await startAndFollow(quintet, { ...request, pr: [], yes }, options);
  say(
    colour.dim(
      '\nIn a clone, put `npx` before these. `quintet down` stops the server and the worker.',
    ),
  );
}

export function addRunningCommands(program: Command): void {
  withRunOptions(command(program, 'run [task]', 'take a task to a reviewed, tested commit')).action(
    withClient(
      (quintet, task: string | undefined, options: RunOptions & Json & { detach?: boolean }) =>
        startAndFollow(quintet, { ...options, task }, options),
    ),
  );

  withTeamOptions(
    command(program, 'team', 'the long form of those three, or of run --split').addArgument(
      new Argument('<template>').choices([...TEMPLATES, 'cook']),
    ),
  ).action(
    withClient(
      (quintet, template: Template | 'cook', task: string | undefined, options: TeamOptions) =>
        startAndFollow(quintet, teamRequest(template, task, options), options),
    ),
  );

  for (const template of TEMPLATES) {
    withTeamOptions(command(program, template, PANELS[template])).action(
      withClient((quintet, task: string | undefined, options: TeamOptions) =>
        startAndFollow(quintet, teamRequest(template, task, options), options),
      ),
    );
  }

  command(program, 'demo', 'see a run on a sample project, with no API key')
    .option('--init <dir>', 'only make the sample repository, to try the commands yourself')
    .option('--split', 'show a small graph of sub-issues')
    .option('-y, --yes', 'approve the plan without asking')
    .action(withClient(runDemo));

  command(program, 'wait <id>', 'wait until a run ends or needs you').action(following('wait'));

  command(program, 'watch <id>', 'follow a run live, and answer its questions').action(
    following('watch'),
  );
}
