// Brings a follow-up to the branch that it goes on with.
import { cpSync, existsSync } from 'node:fs';
import { known } from '../../domain/errors.js';
import type { OnBranch } from '../../domain/follow-up/follows.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { clip } from '../../domain/text.js';
import {
  checkpointOf,
  type Commit,
  forkOf,
  listCommits,
  requireTip,
  tipOf,
  whyNotAmend,
} from '../../git/history/commits.js';
import { unlandedSince } from '../../git/history/compare.js';
import { mergeFrom } from '../../git/history/merge.js';
import { runRef } from '../../git/repository.js';
import { SANDBOX_FILE } from '../../store/portable.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openWork } from '../checkouts/open.js';
import { runFile, type RunFiles } from '../run/files.js';

export interface FoundBranch {
  /** What the whole branch is judged against. */
  base: Checkpoint;
  onBranch: OnBranch;
  /** Why the change gets a commit of its own, though it was to be folded in. */
  notAmended?: string;
}

const SHOWN_COMMITS = 20;
const LISTED_FILES = 200;

export const messagesOf = (commits: Commit[]) =>
  commits.slice(-SHOWN_COMMITS).map(({ message }) => clip(message, 1500));

/** A conversation's running cost, and what the sandbox is known to hinder. */
export function copyRunFiles(deps: RunFiles, from: string): void {
  for (const name of ['agents', SANDBOX_FILE]) {
    const source = deps.home.run(from, name);
    if (!existsSync(source)) continue;
    cpSync(source, runFile(deps, name), { recursive: true, filter: (at) => !at.endsWith('-tmp') });
  }
}

async function forResolving({ spec, repo }: CheckoutDeps, tip: Checkpoint): Promise<OnBranch> {
  const { first, resolves } = known(spec.follows, 'earlier run');
  const { base } = known(resolves, 'conflict');
  const fork = await unlandedSince(repo, { first, base }, tip.commit, spec.base);
  const touched = (await repo.changedPaths(fork, tip.commit)).slice(0, LISTED_FILES);
  const paths = touched.map((file) => `:(literal)${file}`);
  const theirs = (...only: string[]) =>
    listCommits(repo, `-${SHOWN_COMMITS}`, `${fork}..${spec.base.commit}`, '--', ...only);
  const [own, near, me] = await Promise.all([
    listCommits(repo, '--no-merges', `${fork}..${tip.commit}`),
    theirs(...paths),
    repo.git(['var', 'GIT_AUTHOR_IDENT'], { allow: [128] }),
  ]);
  const others = own.map(({ author }) => author).filter(({ email }) => !me.includes(`<${email}>`));
  return {
    tip,
    parent: spec.base,
    replaces: messagesOf(own),
    coAuthors: [...new Set(others.map(({ name, email }) => `${name} <${email}>`))],
    theirs: messagesOf(near.length > 0 ? near : await theirs()),
  };
}

export interface BranchQuestion {
  /** The last base that is known. */
  since: string;
  /** The run whose conversations go on. */
  from?: string;
  /** The commit that it made. */
  made?: string;
  /** The branch has changed under the run, so its last commit is not the one to amend. */
  again?: true;
}

export async function readBranch(
  deps: CheckoutDeps,
  { since, from, made, again }: BranchQuestion,
): Promise<FoundBranch> {
  const { spec, repo } = deps;
  const { first, amend, tip: seen, pushed, resolves } = known(spec.follows, 'earlier run');
  if (from) copyRunFiles(deps, from);
  const tip = await requireTip(repo, resolves?.branch ?? spec.branch);
  // Its commits may be replaced, and must not be lost.
  await repo.setRef(runRef(spec.id, `found/${tip.commit}`), tip.commit);
  if (resolves) return { base: spec.base, onBranch: await forResolving(deps, tip) };

  const target = spec.onto === undefined ? undefined : await tipOf(repo, spec.onto);
  const fork = await forkOf(repo, { first, base: since }, tip.commit, target?.commit);
  const base = await checkpointOf(repo, fork);
  const adding = { tip, parent: tip, replaces: [], coAuthors: [], theirs: [] };
  if (!amend) return { base, onBranch: adding };

  // While the follow-up waited for its turn, the person may have added a commit of their own.
  if (again || (seen && tip.commit !== seen && tip.commit !== made)) {
    return { base, onBranch: adding, notAmended: 'it has been moved or shared meanwhile' };
  }

  const last = await listCommits(repo, '-1', '--first-parent', `${fork}..${tip.commit}`);
  const [parent, merged] = last[0]?.parents ?? [];
  const notAmended =
    (await whyNotAmend(repo, spec.branch, tip.commit, pushed)) ??
    (merged ? 'it is a merge' : undefined);
  if (notAmended || !parent) return { base, onBranch: adding, notAmended };
  const amending = { parent: await checkpointOf(repo, parent), replaces: messagesOf(last) };
  return { base, onBranch: { ...adding, ...amending, amends: true } };
}

export interface TakenBranch {
  checkpoint: Checkpoint;
  conflicts: string[];
}

/** Gives the work checkout the branch's files. With `work`, what was done since the branch was at `was` stays. */
export async function takeBranch(
  deps: CheckoutDeps,
  { tip, work }: { tip: Checkpoint; work?: { was: string; now: string } },
): Promise<TakenBranch> {
  const { spec, repo } = deps;
  const { first, resolves, pull } = known(spec.follows, 'earlier run');
  const onNewBase = async (base: string) => {
    const fork = await unlandedSince(repo, { first, base }, tip.commit, spec.base);
    return mergeFrom(repo, fork, spec.base.commit, tip.commit);
  };
  let merged = { tree: tip.tree, conflicts: [] as string[] };
  if (work) merged = await mergeFrom(repo, work.was, tip.commit, work.now);
  else if (pull?.merges) merged = await repo.merge(pull.merges, tip.commit);
  else if (resolves) merged = await onNewBase(resolves.base);

  await openWork(deps);
  await deps.work.checkpoint('Before the branch was taken');
  const checkpoint = await deps.work.adopt(merged.tree, 'The branch');
  return { checkpoint, conflicts: merged.conflicts.slice(0, LISTED_FILES) };
}
