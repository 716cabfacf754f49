// What `quintet verify` judges. Unlike a review's text, its REF is always a name.
import { InputError } from '../../domain/errors.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { type Git, lines } from '../../git/git.js';
import { resolveBase } from './local.js';
import { rangeIn, type ReviewTarget, uncommitted, USUAL_TRUNKS } from './review-target.js';
import { whyUnknown } from './review-text.js';

const FETCH_MORE = `This clone is shallow. Fetch the rest: git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'\nIn GitHub Actions, give actions/checkout \`fetch-depth: 0\`.`;

const found = (git: Git, name: string) => resolveBase(git, name).catch(() => undefined);

const isShallow = async (git: Git) =>
  (await git(['rev-parse', '--is-shallow-repository'])) === 'true';

/** In a shallow clone, whatever seems to be missing has most likely not been fetched. */
async function refusal(git: Git, problem: string, hint: string): Promise<InputError> {
  return new InputError(problem, (await isShallow(git)) ? FETCH_MORE : hint);
}

async function named(git: Git, name: string): Promise<Checkpoint> {
  const commit = /^\S{1,255}$/.test(name) && (await found(git, name));
  if (commit) return commit;
  const number = /^#?(\d{1,6})$|^https?:.*\/pull\/(\d+)/.exec(name)?.slice(1).find(Boolean);
  if (number) {
    throw new InputError(
      'That names a pull request.',
      `For a pull request, use: quintet verify --pr ${number}`,
    );
  }
  const [problem, hint] = await whyUnknown(git, name);
  const orTask = /\s/.test(name) ? ' To say what the change is for, use --task.' : '';
  throw await refusal(git, problem, hint + orTask);
}

/** Where `to` left the nearest of `starts`. That is `to` itself when one of them holds it. */
async function fork(git: Git, to: Checkpoint, starts: string[], label: string) {
  const tips = await Promise.all(starts.map(async (name) => (await named(git, name)).commit));
  const mergeBase = (...others: string[]) =>
    git(['merge-base', to.commit, ...others], { allow: [1] });
  const from = await mergeBase(...tips);
  if (!from) {
    const problem = `There is no commit that ${label} and ${starts[0]} have in common.`;
    throw await refusal(git, problem, 'Give --base a commit that it descends from.');
  }
  const each = await Promise.all(tips.map((tip) => mergeBase(tip)));
  const nearest = Math.max(each.indexOf(from), 0);
  return { from, to, baseTip: tips[nearest], label: `${label} since it left ${starts[nearest]}` };
}

async function lastCommit(git: Git, to: Checkpoint): Promise<ReviewTarget> {
  const [parent, name] = [await found(git, `${to.commit}^`), to.commit.slice(0, 7)];
  if (parent) return { from: parent.commit, to, label: `commit ${name} against its parent` };
  const problem = `The commit ${name} has no parent here to be compared with.`;
  throw await refusal(git, problem, 'Make a change, or name a later commit.');
}

/** `except` is a branch that is not its own trunk, so that its unpushed commits are judged. */
async function trunksOf(git: Git, except?: string): Promise<string[]> {
  const names = [...USUAL_TRUNKS, 'origin/main', 'origin/master'];
  const tips = await Promise.all(names.map((name) => found(git, name)));
  const trunks = names.filter((_name, index) => tips[index]);
  if (trunks.length === 0 && (await isShallow(git))) {
    throw await refusal(
      git,
      'There is no main or master here to compare with.',
      'Name a branch with --base.',
    );
  }
  const others = trunks.filter((name) => name !== except);
  return others.length > 0 ? others : trunks;
}

async function sinceTrunk(git: Git, to: Checkpoint, label: string, trunks: string[]) {
  const target = await fork(git, to, trunks.length > 0 ? trunks : ['HEAD'], label);
  if (target.from !== to.commit) return target;
  const last = await lastCommit(git, to);
  const remark = trunks.length > 0 ? '' : ' (there is no main or master; for more, give --base)';
  return { ...last, label: last.label + remark };
}

/** A new file such as the one that `> result.json` makes must not hide the branch's commits. */
const MAY_BE_STRAY = /^A\t.*\.(json|log|md|out|txt|xml)"?$|^A\t(.*\/)?\.?[^./]+$/;

async function currentChange(git: Git, base?: string): Promise<ReviewTarget> {
  const head = await resolveBase(git);
  const now = await uncommitted(git, head);
  // A configuration that was written for this very command is not the change.
  const changed = lines(
    await git(['diff-tree', '-r', '--name-status', head.tree, now.tree]),
  ).filter((line) => !line.endsWith('\tquintet.yaml'));
  const own = { from: head.commit, to: now, label: 'your uncommitted changes' };
  if (!base && changed.some((line) => !MAY_BE_STRAY.test(line))) return own;
  const branch = await git(['branch', '--show-current']);
  const trunks = base ? [base] : await trunksOf(git, branch);
  if (changed.length === 0) return sinceTrunk(git, head, branch || 'HEAD', trunks);
  const both = await fork(
    git,
    now,
    trunks.length > 0 ? trunks : ['HEAD'],
    'this branch with your uncommitted changes',
  );
  return !base && both.from === head.commit ? own : both;
}

export async function verifyTarget(git: Git, ref?: string, base?: string): Promise<ReviewTarget> {
  if (ref === undefined) return currentChange(git, base);
  const range = rangeIn(ref);
  if (!range) {
    return sinceTrunk(git, await named(git, ref), ref, base ? [base] : await trunksOf(git));
  }
  if (base) throw new InputError('A range names its own base.', 'Leave out --base.');
  const target = await fork(git, await named(git, range.end), [range.start], range.end);
  if (target.from !== target.to.commit) return target;
  throw new InputError(`There is no commit in ${ref}.`, 'Write the base first, as in main..topic.');
}
