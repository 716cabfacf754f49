import { InputError } from '../domain/errors.js';
import type { Authority } from '../domain/forge/authority.js';
import { LIMITS, MOST_AT_ONCE } from '../domain/limits.js';
import { MOST_SEATS, type Template } from '../domain/team/panel.js';
import { type PlanApproval, REQUIRED_GRADES, type VerifySpec } from '../domain/run/spec.js';
import { paragraphs } from '../domain/text.js';
import type { AttachmentSource } from './attachments/attach.js';
import type { PlanSource } from './files/plan-file.js';
import { readTextFile } from './files/text-file.js';

export interface RunRequest {
  task?: string;
  /** A file that holds the task; `-` is stdin. */
  file?: string;
  /** A folder in the repository, or a git URL. Default: the current folder. */
  repo?: string;
  /** For a URL: `origin` or another git URL, to which the run may push its checkpoints. */
  checkpoints?: string;
  /** An issue to take the task from: its number or its URL. */
  issue?: number | string;
  /** A pull request to follow up, or for a panel to judge. */
  pr?: number | string;
  /** What may be written to the forge. Default: as configured, and otherwise nothing. */
  allow?: Authority[];
  /** Sees the pull request through. With `pr` and no task, it only begins to watch that one. */
  watch?: boolean;
  /** Pushes the commit to the own branch of `pr`. `watch` implies it. */
  addToPr?: boolean;
  /** Default: HEAD. */
  base?: string;
  id?: string;
  /** Default: quintet.yaml at the repository's root. */
  config?: string;
  agent?: string;
  /** A JSON file that maps roles to models. */
  modelProfile?: string;
  /** The task is the plan: no explorer, planner or plan gate, and a short review. */
  quick?: boolean;
  /** A plan that is already made, which takes the place of exploring and planning. */
  plan?: PlanSource;
  /** Starts from the uncommitted change, untracked files included. */
  dirty?: boolean;
  /** Images and other files for the agents. */
  attach?: AttachmentSource[];
  /** Implements the approved plan this many times at once, and keeps the best. */
  attempts?: number;
  /** The implementer of each attempt in turn: `AGENT`, `AGENT:MODEL` or `:MODEL`. */
  attemptAgents?: string[];
  sequential?: boolean;
  /** Has a doubt open a `proof` gate before the commit. */
  requireProof?: boolean;
  /** Approves the first plan, with each question's default. */
  yes?: boolean;
  /** In US dollars. */
  budget?: number;
  budgetTokens?: number;
  stopIf?: string[];
  /** Asks the planner for sub-issues. */
  split?: boolean;
  /** A file of sub-issues, which takes the place of exploring and planning. */
  graph?: string;
  /** How many of a lead's sub-issues may work at once. */
  devs?: number;
  /** Who judges a sub-issue's plan. Default: the lead. */
  planApproval?: PlanApproval;
  /** Has each finished sub-issue wait at a `close` gate. */
  confirmClose?: boolean;
  /** Makes the run a panel, which ends in a report. */
  panel?: PanelRequest;
  /** Judges a change that exists. A review panel takes `{}`, and then gets the verdicts. */
  verify?: Verifying;
}

export interface PanelRequest {
  template: Template;
  size?: number;
  /** For a review, what to look for: "security, accessibility". Default: those that the task lists. */
  focus?: string;
}

export interface Verifying {
  /** A branch, commit or range. Default: the uncommitted change, or else the current branch. */
  ref?: string;
  /** Has an agent review the change, after the proof. */
  review?: boolean;
  /** The lowest grade that passes. */
  require?: VerifySpec['require'];
}

export type VerifyRequest = Verifying &
  Pick<RunRequest, 'task' | 'repo' | 'pr' | 'base' | 'id' | 'config' | 'agent'>;

export function runRequestFor(request: VerifyRequest): RunRequest {
  const { task, repo, pr, base, id, config, agent, ref, review, require } = request;
  return { task, repo, pr, base, id, config, agent, verify: { ref, review, require } };
}

export const onlyVerifies = ({ verify, panel }: RunRequest) => verify !== undefined && !panel;

/** Neither a panel nor `quintet verify` does. */
export const commits = ({ verify, panel }: RunRequest) => !verify && !panel;

export async function givenTask({ task, file }: RunRequest): Promise<string> {
  const fromFile = file === undefined ? '' : await readTextFile('the task', file, LIMITS.taskBytes);
  return paragraphs(task?.trim(), fromFile.trim());
}

/** The files that a request reads, and the names of the attachments that it holds. */
export function inputFilesOf({ file, plan, graph, attach = [], config, modelProfile }: RunRequest) {
  const named = attach.map((each) => (typeof each === 'string' ? each : each.name));
  return [file, plan, graph, config, modelProfile, ...named].filter(
    (each) => typeof each === 'string',
  );
}

export function requireCount(option: string, value: number | undefined, most: number): void {
  if (value === undefined || (Number.isInteger(value) && value >= 1 && value <= most)) return;
  throw new InputError(
    `${option} must be a whole number from 1 to ${most}.`,
    'Give one, or leave it out.',
  );
}

function checkVerifying({ ref, require }: Verifying, { pr, panel }: RunRequest): void {
  if (panel && panel.template !== 'review') {
    throw new InputError(
      '--verify judges a change, so it is only for `team review`.',
      'Leave it out, or use `quintet verify`.',
    );
  }
  if (ref !== undefined && pr !== undefined) {
    throw new InputError(
      'That is two changes to judge.',
      'Name a branch or commit, or give --pr, and not both.',
    );
  }
  if (require !== undefined && !REQUIRED_GRADES.includes(require)) {
    throw new InputError(
      `"${require}" is no grade to require.`,
      `--require takes ${REQUIRED_GRADES.join(' or ')}.`,
    );
  }
}

/** Refuses options that are wrong whatever the repository holds. */
export function checkOptions(request: RunRequest): void {
  if (request.budget !== undefined && !(request.budget > 0 && Number.isFinite(request.budget))) {
    throw new InputError(
      '--budget must be an amount of US dollars above zero.',
      'Give one such as 5.',
    );
  }

  if (request.pr !== undefined && request.issue !== undefined) {
    throw new InputError('A run starts from --issue or from --pr, and not both.', 'Leave one out.');
  }
  if (request.pr !== undefined && request.base !== undefined) {
    throw new InputError(
      "--pr starts from the pull request's head, so it takes no --base.",
      'Leave one out.',
    );
  }

  if (request.verify) checkVerifying(request.verify, request);
  requireCount("A panel's size", request.panel?.size, MOST_SEATS);
  if (request.panel && (request.graph ?? request.split ?? request.stopIf)) {
    throw new InputError(
      'A panel changes nothing, so it takes no --graph, --split or --stop-if.',
      'Leave them out.',
    );
  }
  requireCount('--devs', request.devs, MOST_AT_ONCE);
  requireCount('--budget-tokens', request.budgetTokens, Number.MAX_SAFE_INTEGER);
}
