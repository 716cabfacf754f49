// Turns a request for more into a follow-up's spec. Whatever is wrong with it is found here.
import path from 'node:path';
import { InputError } from '../domain/errors.js';
import type { Follows } from '../domain/follow-up/follows.js';
import { followUpSpec } from '../domain/follow-up/inheritance.js';
import { readStopConditions, unreadNotice } from '../domain/gates/written-conditions.js';
import { LIMITS } from '../domain/limits.js';
import { newRecipe } from '../domain/run/recipe.js';
import type { RunSpec } from '../domain/run/spec.js';
import type { RunStatus } from '../domain/run/status.js';
import { lines, oneLine, paragraphs } from '../domain/text.js';
import { stillStored } from '../git/attachments.js';
import { listCommits, requireTip, whyNotAmend } from '../git/history/commits.js';
import { placeFinder } from '../git/history/line-moves.js';
import type { Repository } from '../git/repository.js';
import { type AttachmentSource, readAttachments, storeAttachments } from './attachments/attach.js';
import { attemptsAfter, checkAttempts } from './attempts.js';
import { readConfig, sandboxIn } from './files/config-file.js';
import { asModelsTask } from './model-request.js';
import { missingFileNotices } from './repository/named-files.js';
import { inputFilesOf } from './request.js';
import { pullFollowUpSpec } from '../domain/pulls/watch.js';

/** A place in the branch's files, with what is to be done there. */
export interface LineComment {
  /** From the repository's root. */
  path: string;
  line?: number;
  endLine?: number;
  text?: string;
  /** The hash of the tree or commit in which the lines were counted. Default: the branch's tip. */
  asOf?: string;
}

export interface FollowUpRequest {
  text?: string;
  at?: LineComment[];
  /** Folds the change into the branch's last commit. */
  amend?: boolean;
  /** Approves the plan that the implementer may ask for. */
  yes?: boolean;
  stopIf?: string[];
  /** Beside those of the runs before it. */
  attach?: AttachmentSource[];
  /** Implements it this many times at once, with the agents of the run before, and keeps the best. */
  attempts?: number;
}

/** The runs that have come to a branch so far. */
export interface Branch {
  repo: Repository;
  runs: RunStatus[];
  /** The last of them that is done. */
  latest: RunStatus;
  spec: RunSpec;
  first: string;
  pushed?: string;
  nextId: string;
  /** The URL of its pull request, while that is watched. The branch is then the forge's, and `spec` the watcher's. */
  watched?: string;
}

/** What the first release did not have comes from today's configuration. `ownCommit` is the person's. */
export async function withTodaysJudges(
  { spec, repo }: Branch,
  ownCommit: string,
): Promise<RunSpec> {
  if (spec.recipe && spec.proof && spec.sandbox) return spec;
  const config = await readConfig(spec.repo.root, repo.env);
  const { require, time, allowSecrets } = config.proof;
  return {
    ...spec,
    recipe: spec.recipe ?? newRecipe({ sequential: spec.sequential, tester: false }),
    proof: spec.proof ?? { require, timeMs: time, allowSecrets },
    sandbox: spec.sandbox ?? sandboxIn(config, ownCommit),
  };
}

async function describePlace(repo: Repository, commits: string[], place: LineComment) {
  const { line, endLine = line, text } = place;
  const file = path.posix.normalize(place.path);
  const find = (commit: string) =>
    repo.git(['ls-tree', '--full-tree', commit, '--', `:(literal)${file}`], { allow: [128] });
  if (commits.length > 0 && !(await Promise.all(commits.map(find))).some(Boolean)) {
    throw new InputError(
      `The branch has no file "${oneLine(file, 200)}".`,
      "Give its path from the repository's root.",
    );
  }
  const numbers = [line, endLine].filter((each) => each !== undefined);
  if (!numbers.every((each) => Number.isInteger(each) && each >= (line ?? Infinity) && each > 0)) {
    throw new InputError(
      'Those are no line numbers.',
      `Give the lines of ${file} from 1, the first one first: ${file}:10-20`,
    );
  }
  const range = endLine === line ? `, line ${line}` : `, lines ${line} to ${endLine}`;
  return `- ${file}${line ? range : ''}${text?.trim() ? `: ${text.trim()}` : ''}`;
}

/** A sync, a later follow-up or the person's own commit may have moved the lines since they were read. */
async function atTip(
  find: ReturnType<typeof placeFinder>,
  comment: LineComment,
): Promise<LineComment> {
  const { asOf, path: file, line, endLine = line } = comment;
  if (asOf === undefined) return comment;
  const refuse = () => {
    throw new InputError(
      `The files in which ${oneLine(file)} was read are not in the repository.`,
      'Write that comment again.',
    );
  };
  if (!/^[\da-f]{7,64}$/.test(asOf)) refuse();
  const [first, last] = await Promise.all([
    find(asOf, { path: file, line }),
    find(asOf, { path: file, line: endLine }),
  ]).catch(refuse);
  return { ...comment, path: first.path, line: first.line, endLine: last.line };
}

export async function whyNotAmendTip({ repo, runs, latest, pushed }: Branch, tip: string) {
  const [last] = await listCommits(repo, '-1', tip);
  // A sync gives a run's commit another hash.
  const isOwn = runs.some(
    ({ commit, result }) => commit === tip || result?.subject === last?.message.split('\n')[0],
  );
  return isOwn ? whyNotAmend(repo, latest.branch, tip, pushed) : 'no run has made it';
}

async function requireAmendable(branch: Branch, tip: string) {
  const { latest } = branch;
  const why = await whyNotAmendTip(branch, tip);
  if (!why) return;
  throw new InputError(
    `The last commit of ${latest.branch} cannot be amended, because ${why}.`,
    'Leave out --amend, to add a commit.',
  );
}

function checkForPull(
  { amend }: FollowUpRequest,
  url: string,
  asked: Pick<Follows, 'id' | 'byPerson'>,
) {
  if (amend) throw new InputError(`What ${url} has is never rewritten.`, 'Leave out --amend.');
  if (asked.byPerson) return;
  throw new InputError(
    `A follow-up of ${asked.id} would be pushed to ${url}, which only the person may ask for.`,
    `They can run: quintet follow-up ${asked.id} "TEXT"`,
  );
}

export async function buildFollowUp(
  request: FollowUpRequest,
  branch: Branch,
  { id, byPerson }: Pick<Follows, 'id' | 'byPerson'>,
): Promise<{ spec: RunSpec; notices: string[] }> {
  const { repo, runs, latest, first, pushed, watched } = branch;
  const { text = '', at = [], amend, stopIf = [] } = request;
  if (!text.trim() && !at.some((place) => place.text?.trim())) {
    throw new InputError(
      'The follow-up is empty.',
      `Say what to change: quintet follow-up ${id} "Rename the option"`,
    );
  }
  checkAttempts(request);
  if (watched) checkForPull(request, watched, { id, byPerson });
  if (watched && request.attach?.length && branch.spec.fleet && branch.spec.repo.remote) {
    throw new InputError(
      `The workers that follow ${id} up cannot read your files.`,
      'Leave out --attach.',
    );
  }
  const tip = watched ? undefined : await requireTip(repo, latest.branch, latest.commit);
  if (amend && tip) await requireAmendable(branch, tip.commit);
  const known = tip ? [tip.commit, latest.base] : [];
  const places = [];
  const find = tip && placeFinder(repo.git, tip.tree);
  for (const place of at) {
    places.push(await describePlace(repo, known, find ? await atTip(find, place) : place));
  }
  const words = paragraphs(text.trim(), lines(...places));
  if (words.length > LIMITS.noteChars) {
    throw new InputError(
      `A follow-up may have ${LIMITS.noteChars} characters.`,
      `Shorten it, or start a new run with --base ${latest.branch}.`,
    );
  }
  const task = byPerson ? words : await asModelsTask(words);
  const written = await readStopConditions(task, stopIf);

  const kept = await stillStored(repo.git, branch.spec.attachments);
  const lost = (branch.spec.attachments ?? []).filter((each) => !kept.includes(each));
  const attached = await readAttachments(request.attach, kept);
  const attachments = await storeAttachments(repo.git, attached, kept);

  const startedAt = new Date().toISOString();
  const before = await withTodaysJudges(branch, branch.spec.base.commit);
  const after = runs.map((run) => run.id);
  const follows = {
    id,
    first,
    after,
    byPerson,
    amend,
    tip: tip?.commit,
    pushed,
    ...(watched && { pull: {} }),
  };
  const own = { id: branch.nextId, base: before.base, startedAt, task, follows };
  const spec = watched ? pullFollowUpSpec(before, own) : followUpSpec(before, latest, own);
  const inputs = [...inputFilesOf({ attach: request.attach }), ...kept.map(({ name }) => name)];
  const missing = !tip
    ? []
    : await missingFileNotices(text, spec, {
        git: repo.git,
        tree: tip.tree,
        inputs,
        env: repo.env,
      });
  const ticked = { decision: 'Allowed in advance.', by: 'a tick in the task', at: startedAt };
  const stopConditions = [
    // One that is given again is open again.
    ...spec.stopConditions.filter((old) => !written.some((each) => each.text === old.text)),
    ...written.map((each) => ({ ...each, cleared: each.cleared ? ticked : null })),
  ];
  return {
    spec: {
      ...spec,
      stopConditions,
      attachments,
      attempts: attemptsAfter(before, request.attempts),
      approveFirstPlan: byPerson && Boolean(request.yes),
    },
    notices: [
      ...unreadNotice(words, written.length - stopIf.length),
      ...missing,
      ...lost.map(
        ({ name }) => `The attachment ${name} is no longer kept. To give it again: --attach`,
      ),
      ...(watched ? [`Its commit will be pushed to ${watched}.`] : []),
      ...(pushed ? [`A follow-up is not pushed. Push ${latest.branch} when it is done.`] : []),
    ],
  };
}
