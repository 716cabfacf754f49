// A run's change, or a part of it, from git.
import { createReadStream } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { messageOf, QuintetError } from '../../domain/errors.js';
import { type Mark, marksIn } from '../../domain/review/marks.js';
import { type ChangePart, endsOf } from '../../domain/review/parts.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type { RunStatus } from '../../domain/run/status.js';
import { mirrorGoneText } from '../../domain/upkeep/retention.js';
import { branchRef } from '../../git/branches.js';
import { placeFinder } from '../../git/history/line-moves.js';
import { whyGone } from '../../git/missing-repository.js';
import { ensureMirror, fetchCommit } from '../../git/remote/mirror.js';
import type { Repository } from '../../git/repository.js';
import { FoundSecrets } from '../../store/found-secrets.js';
import type { Backend } from '../backend.js';
import { workOf } from '../checkouts.js';
import type { ShownRun } from '../history/record-cache.js';
import { remoteChange } from './remote-runs.js';

export interface Change {
  /** The files that it leads to. Null when there are none yet. */
  tree: string | null;
  /** One that `git apply` takes. */
  patch(): AsyncGenerator<Buffer>;
  /** Findings, doubts and surviving mutants, each at the place that its line has in `tree`. */
  marks(): Promise<Mark[]>;
}

/** For a run whose mirror `gc` has removed. */
async function refetchedChange(repo: Repository, { id, repo: url, commit }: RunStatus) {
  if (!commit) return { repo, to: undefined };
  await ensureMirror(repo, url);
  await fetchCommit(repo, commit).catch((error: unknown) => {
    const failure = `Its commit ${commit} cannot be fetched from there: ${messageOf(error)}`;
    throw new QuintetError(
      `${mirrorGoneText(id, url)} ${failure}`,
      'Check that `git ls-remote` can read that URL.',
    );
  });
  return { repo, to: commit };
}

async function localChange(backend: Backend, spec: RunSpec, status: RunStatus) {
  const work = workOf(backend, spec);
  if (status.removed?.mirror) return refetchedChange(work.repo, status);
  const gone = whyGone(work.repo.spec);
  if (gone) throw new QuintetError(...gone);
  // A lead's change so far is what it has integrated.
  const integrated =
    status.subIssues.length > 0 &&
    (await work.repo.commitAt(branchRef({ ...spec, branch: status.branch })));
  const to =
    status.commit ??
    status.verifies?.commit ??
    (integrated ? integrated.commit : undefined) ??
    (work.exists() ? await work.peek() : (await work.lastCheckpoint()).tree);
  return { repo: work.repo, to };
}

const noLongerKept = (id: string) =>
  new QuintetError(
    `These files of ${id} are no longer kept: their checkpoint has been removed, as \`quintet gc\` does.`,
    `Its record stays: quintet show ${id}`,
  );

/** The tree of each commit or tree. */
async function treesOf(repo: Repository, id: string, names: string[]): Promise<string[]> {
  const input = names.map((name) => `${name}^{tree}\n`).join('');
  const found = await repo.git(['cat-file', '--batch-check=%(objectname)'], { input });
  if (!found.includes(' missing')) return found.split('\n');
  throw noLongerKept(id);
}

async function* patchBetween(repo: Repository, from: string, to: string, secrets: FoundSecrets) {
  const dir = await mkdtemp(path.join(os.tmpdir(), 'quintet-diff-'));
  try {
    const file = path.join(dir, 'patch');
    await repo.writeDiff(from, to, file, ['--binary']);
    // Latin-1 gives back every byte as it was.
    if (secrets.any) yield Buffer.from(secrets.hide(await readFile(file, 'latin1')), 'latin1');
    else yield* createReadStream(file) as AsyncIterable<Buffer>;
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

function marksAt(repo: Repository, tree: string, marks: Mark[]): Promise<Mark[]> {
  const find = placeFinder(repo.git, tree);
  return Promise.all(
    marks.map(async (mark) => {
      // Without the files that it was about, no line is better than a wrong one.
      const place = mark.tree && (await find(mark.tree, mark).catch(() => undefined));
      return { ...mark, line: undefined, ...place, tree };
    }),
  );
}

/** The whole change leads to the commit, or else to the files as they are now. */
export async function changeOf(
  backend: Backend,
  shown: ShownRun,
  part: ChangePart,
): Promise<Change> {
  const { spec, status, rounds } = shown;
  if (status.eval) {
    throw new QuintetError(
      `${status.id} is an eval, and has no change of its own.`,
      `Give the id of one of its runs, which \`quintet show ${status.id}\` lists.`,
    );
  }
  // With no commit and no checkpoint, it would seem to have changed nothing.
  if (status.attempt && status.removed?.checkpoints) throw noLongerKept(status.id);
  const ends = endsOf(shown, part);
  const { repo, to: latest } = await (backend.isElsewhere(status)
    ? remoteChange(backend, status)
    : localChange(backend, spec, status));
  const to = ends.to ?? latest;
  if (!to) return { tree: null, async *patch() {}, marks: async () => [] };

  // A sub-issue's base may have moved since its first round.
  const base = part.round === undefined ? status.base : spec.base.commit;
  const [from = '', tree = ''] = await treesOf(repo, spec.id, [ends.from ?? base, to]);
  const soFar = rounds.filter(({ round }) => round <= (part.round ?? Infinity));
  return {
    tree,
    patch: () => patchBetween(repo, from, tree, new FoundSecrets(backend.options.home, spec.id)),
    marks: () => marksAt(repo, tree, marksIn(soFar)),
  };
}
