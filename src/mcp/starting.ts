// Tools that start work. An option here may add a gate, and none may pass one: so there is no `yes`,
// and no `config`, which could name commands to run or accept an unverified result.
import * as z from 'zod';
import type { Quintet } from '../client/index.js';
import { isGitUrl } from '../domain/git-url.js';
import { LIMITS, MOST_AT_ONCE, MOST_ATTEMPTS } from '../domain/limits.js';
import { REQUIRED_GRADES } from '../domain/run/spec.js';
import { MOST_SEATS, TEMPLATES } from '../domain/team/panel.js';
import { InputError } from '../domain/errors.js';
import { summaryOf } from './summary.js';
import { type Context, data, runId, tool } from './tool.js';

// Set-up and checks are the repository's own commands, and agents call their providers.
const annotations = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: false,
  openWorldHint: true,
};

const common = {
  repo: z.string().optional().describe("A folder in the repository. Default: the server's own"),
  base: z.string().optional().describe('The commit to start from. Default: HEAD'),
  id: z.string().optional().describe('An id for the run. If it exists, nothing new starts'),
  agent: z.string().optional().describe('claude, codex, or an agent that quintet.yaml defines'),
  budget: z
    .number()
    .positive()
    .optional()
    .describe("US dollars to spend before asking the person. It cannot raise the repository's own"),
  budgetTokens: z.int().positive().optional().describe('The same, in tokens'),
};

const stopIf = z
  .array(z.string())
  .max(LIMITS.stopConditions)
  .optional()
  .describe('Situations in which only the person may decide to go on');

const attach = z
  .array(z.string())
  .max(LIMITS.attachments)
  .optional()
  .describe("Paths of images, or of files in the repository's folder, for the agents to look at");

const dirty = z.boolean().optional().describe('Start from the uncommitted changes in the checkout');

async function start({ quintet }: Context, request: Parameters<Quintet['startForModel']>[0]) {
  if (isGitUrl(request.repo ?? '')) {
    throw new InputError(
      'Only the person may start a run on a URL, with `quintet run --repo`.',
      "Give a checkout's folder.",
    );
  }
  const { status, attached, notices } = await quintet.startForModel(request);
  return data({
    ...summaryOf(attached ? await quintet.status(status.id) : status),
    attached,
    notices,
  });
}

export const STARTING_TOOLS = [
  tool({
    name: 'start_run',
    title: 'Start a run',
    description:
      "Has a team of agents take a task to a reviewed, tested commit on a new branch. It sees uncommitted changes only with `dirty`, and then commits them too. It never touches the checkout. It runs the repository's set-up and checks, and spends money on models. Nothing is implemented until the person approves the plan. Returns at once: call `wait` next.",
    input: {
      task: z.string().describe('What to do, in full: the team sees nothing of this conversation'),
      ...common,
      stopIf,
      attach,
      dirty,
      quick: z
        .boolean()
        .optional()
        .describe('For a small task: the person approves the task itself, and nobody plans'),
      plan: z
        .string()
        .optional()
        .describe('A plan that you have made already, in Markdown. Nobody explores or plans again'),
      attempts: z
        .int()
        .min(1)
        .max(MOST_ATTEMPTS)
        .optional()
        .describe(
          'For a hard task: implement the plan this many times, at that much more cost, and keep the best',
        ),
      split: z.boolean().optional().describe('Divide a large task into parallel sub-issues'),
      devs: z.int().min(1).max(MOST_AT_ONCE).optional().describe('Sub-issues at work at once'),
      askForEachPlan: z
        .boolean()
        .optional()
        .describe("The person, and not the lead, judges each sub-issue's plan"),
      confirmClose: z.boolean().optional().describe('Each finished sub-issue waits for the person'),
    },
    annotations,
    run: ({ askForEachPlan, plan, ...request }, call) =>
      start(call, {
        ...request,
        plan: plan === undefined ? undefined : { text: plan },
        planApproval: askForEachPlan ? 'human' : undefined,
      }),
  }),
  tool({
    name: 'follow_up',
    title: 'Ask for more on a finished run',
    description:
      'Has the agents of a finished run make one more change, as a further commit on its branch. It is far cheaper than a new run. Nothing is implemented until the person approves the request, as they would a plan. Returns a new run at once: call `wait` with its id next.',
    input: {
      id: runId,
      text: z.string().describe('What to change: the team sees nothing of this conversation'),
      at: z
        .array(
          z.strictObject({
            path: z.string().describe("From the repository's root"),
            line: z.int().min(1).optional(),
            endLine: z.int().min(1).optional(),
            text: z.string().optional().describe('What to change there'),
          }),
        )
        .max(100)
        .optional()
        .describe('Places in the files that it is about'),
      stopIf,
      attach,
    },
    annotations,
    async run({ id, ...request }, { quintet }) {
      const { status, notices } = await quintet.followUpForModel(id, request);
      return data({ ...summaryOf(status), notices });
    },
  }),
  tool({
    name: 'start_team',
    title: 'Start a research, review or debug team',
    description:
      'Has several agents work on one question at once. They change nothing in the repository, spend money on models, and end in a report that `show` gives. Returns at once: call `wait` next. For a team that writes code, use `start_run` with `split`.',
    input: {
      template: z.enum(TEMPLATES),
      task: z
        .string()
        .optional()
        .describe(
          'The question or the symptom. For a review, a branch or a range such as main..topic; by default the current change',
        ),
      size: z.int().min(1).max(MOST_SEATS).optional().describe('Members. Default: 3'),
      focus: z
        .string()
        .optional()
        .describe('For a review: what to look for, such as "security, accessibility"'),
      verify: z.boolean().optional().describe('For a review: first run the checks and the proof'),
      attach,
      dirty,
      ...common,
    },
    annotations,
    async run({ template, size, focus, task, verify, ...request }, call) {
      if (!task && template !== 'review') {
        throw new InputError(
          `A ${template} team needs a task.`,
          'Give the question or the symptom.',
        );
      }
      return start(call, {
        ...request,
        task: task || 'The current change',
        panel: { template, size, focus },
        verify: verify ? {} : undefined,
      });
    },
  }),
  tool({
    name: 'start_verify',
    title: 'Verify a change',
    description:
      "Runs the repository's checks on a change, whoever wrote it, and tests its tests: whether they fail without it, whether the old ones still pass as written, and whether they notice when it is broken. By default it judges the uncommitted change, or with none the current branch. It never touches the checkout, and uses no model unless `review` is set. Returns at once: call `wait` next.",
    input: {
      ref: z.string().optional().describe('A branch, a commit, or a range such as main..topic'),
      task: z.string().optional().describe('What the change is meant to do, for the reviewer'),
      review: z.boolean().optional().describe('Have an agent review it too, which spends money'),
      require: z.enum(REQUIRED_GRADES).optional().describe('The lowest grade that passes'),
      ...common,
      base: z.string().optional().describe('The branch that it left. Default: the trunk'),
    },
    annotations,
    run: ({ ref, review, require, task = '', ...request }, call) =>
      start(call, { ...request, task, verify: { ref, review, require } }),
  }),
];
