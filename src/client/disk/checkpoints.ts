// Runs' refs, in the user's repositories and in mirrors.
import { existsSync } from 'node:fs';
import { runEnvironment } from '../../domain/environment.js';
import { isGitUrl } from '../../domain/git-url.js';
import { hasArrived } from '../../domain/landing/delivery.js';
import { branchOf } from '../../domain/run/spec.js';
import type { RunStatus } from '../../domain/run/status.js';
import { pushedCommit, removableRefs, type RunRef } from '../../domain/upkeep/holds.js';
import type { Hold } from '../../domain/upkeep/retention.js';
import { gitIn, lines } from '../../git/git.js';
import { isAncestor } from '../../git/history/fast-forward.js';
import { Repository, runRef } from '../../git/repository.js';
import { noteRemoved } from '../../store/removal.js';
import type { Backend } from '../backend.js';
import { type Found, type KnownRun, ofRun } from './found.js';
import { isOfEval } from '../../domain/eval/eval.js';

/** With their full names. */
export async function allRefs({ git }: Repository, ...patterns: string[]): Promise<RunRef[]> {
  const format = '--format=%(refname) %(objectname) %(tree)';
  return lines(await git(['for-each-ref', format, ...patterns]))
    .map((line) => line.split(' '))
    .map(([name = '', commit = '', tree = '']) => ({ name, commit, tree }));
}

export function refsOfRun(all: RunRef[], id: string): RunRef[] {
  const prefix = runRef(id, '');
  return all
    .filter(({ name }) => name.startsWith(prefix))
    .map((ref) => ({ ...ref, name: ref.name.slice(prefix.length) }));
}

export async function commitTree(repo: Repository, all: RunRef[], { commit }: RunStatus) {
  if (!commit) return undefined;
  const known = all.find((ref) => ref.commit === commit)?.tree;
  const ask = ['rev-parse', '--quiet', '--verify', `${commit}^{tree}`];
  return known ?? ((await repo.git(ask, { allow: [1] })) || undefined);
}

/** Nothing lands in a mirror, so there it is enough that the origin has the commit. */
export async function isDelivered(repo: Repository, root: RunStatus): Promise<boolean> {
  if (hasArrived(root.delivery)) return true;
  if (!isGitUrl(root.repo) || !root.commit) return false;
  const unpushed = ['rev-list', '-1', '--ignore-missing', root.commit, '--not', '--remotes'];
  return Boolean(pushedCommit(root)) || !(await repo.git(unpushed));
}

/** A later turn may have replaced what a person wrote at a gate. Only the chain then has it. */
export async function editsHold(repo: Repository, run: RunStatus): Promise<Hold | undefined> {
  const chain = [runRef(run.id, 'work'), `^${run.base}`];
  const asked = ['rev-list', '-1', '--ignore-missing', '--grep=^Edits made ', ...chain, '--'];
  return (await repo.git(asked)) ? 'personsWork' : undefined;
}

/** All or none, and none if one has moved since it was listed. */
export async function deleteRefs(repo: Repository, refs: RunRef[]): Promise<void> {
  for (const { name } of refs) await repo.unlock(name);
  const input = refs.map(({ name, commit }) => `delete ${name} ${commit}\n`).join('');
  await repo.git(['update-ref', '--stdin'], { input });
}

/** A fleet's mirror has only copies of what is in the checkpoint remote. */
function copiesItem(backend: Backend, known: KnownRun, repo: Repository, all: RunRef[]): Found[] {
  const { id } = known.run;
  const prefixes = [runRef(id, ''), `refs/quintet-fetched/${id}/`];
  const refs = all.filter(
    ({ name }) =>
      name === `refs/heads/${branchOf(id)}` || prefixes.some((each) => name.startsWith(each)),
  );
  if (refs.length === 0) return [];
  const common = ofRun(backend, id, known);
  if ([id, known.root.id].some((each) => existsSync(backend.options.home.run(each)))) {
    common.hold = 'unfinished';
  }
  return [{ ...common, kind: 'checkpoints', paths: [], remove: () => deleteRefs(repo, refs) }];
}

async function ownItem(backend: Backend, known: KnownRun, repo: Repository, all: RunRef[]) {
  const { run } = known;
  const { id, commit } = run;
  const own = refsOfRun(all, id);
  if (own.length === 0) return [];
  const tree = await commitTree(repo, all, run);
  const { refs, hold } = removableRefs(known, own, tree, await isDelivered(repo, known.root));
  if (refs.length === 0) return [];
  const common = ofRun(backend, id, known);
  const item: Found = {
    ...common,
    kind: 'checkpoints',
    hold: common.hold ?? hold,
    paths: [],
    inspect: (commit ?? run.attempt) ? () => editsHold(repo, run) : undefined,
    async remove() {
      // It keeps what `diff` shows, also once the branch has been squashed and deleted.
      if (commit) await repo.setRef(runRef(id, 'commit'), commit);
      if (commit && !(await isAncestor(repo, run.base, commit))) {
        await repo.setRef(runRef(id, 'diff-base'), run.base);
      }
      const named = refs.map((ref) => ({ ...ref, name: runRef(id, ref.name) }));
      await deleteRefs(repo, named);
      if (commit ?? run.attempt) noteRemoved(backend.options.home, id, 'checkpoints');
    },
  };
  return [item];
}

/** The repository or the mirror that has a run's refs. */
export async function repositoryOf({ options }: Backend, { repo: root, gitDir }: RunStatus) {
  const env = runEnvironment(options.env);
  const common = ['--path-format=absolute', '--git-common-dir'];
  const dir = isGitUrl(root)
    ? options.home.mirror(root)
    : (gitDir ?? (await gitIn(root, { env }).revparse(common)));
  return new Repository({ root: dir, gitDir: dir, startDir: '.' }, env);
}

async function openRepository(backend: Backend, run: RunStatus) {
  const repo = await repositoryOf(backend, run);
  const namespaces = ['refs/quintet', 'refs/quintet-fetched', 'refs/heads'];
  return { repo, all: await allRefs(repo, ...namespaces) };
}

/** `checkouts` are the runs' items of that kind. A checkout is saved on top of its checkpoints. */
export async function checkpointItems(backend: Backend, runs: KnownRun[], checkouts: Found[]) {
  const opened = new Map<string, Awaited<ReturnType<typeof openRepository>> | undefined>();
  const items: Found[] = [];
  for (const known of runs) {
    const { run } = known;
    // Their refs are in no repository of the user's.
    if (isOfEval(run)) continue;
    const isCopy = backend.isElsewhere(run);
    // On a shared server, the run may be another machine's.
    if (!isCopy && !existsSync(backend.options.home.run(run.id))) continue;
    if (!opened.has(run.repo)) {
      // It may be gone, and then has no refs to remove.
      opened.set(run.repo, await openRepository(backend, run).catch(() => undefined));
    }
    const { repo, all } = opened.get(run.repo) ?? {};
    if (!repo || !all) continue;
    const usedBy = checkouts.filter(({ name }) => name === run.id);
    const found = await (isCopy ? copiesItem : ownItem)(backend, known, repo, all);
    items.push(...found.map((item) => ({ ...item, usedBy })));
  }
  return items;
}
