// Reads the history once, and hands out the commits whose tests are worth running.
import { isDependencyFile } from '../../checks/dependencies.js';
import { known } from '../../domain/errors.js';
import {
  byFiles,
  type Candidate,
  type PastCommit,
  type Reason,
  sift,
  type Sifted,
} from '../../domain/eval/commits.js';
import { EVAL_LIMITS } from '../../domain/eval/eval.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { oneLine } from '../../domain/text.js';
import { entries, type Git } from '../../git/git.js';
import { borrowing } from '../../git/past-repository.js';
import { sideOf } from '../../proof/diff/sides.js';
import { readJson, writeJson } from '../../store/files.js';
import type { ToolDeps } from '../checkouts/tools.js';
import type { RunFiles } from '../run/files.js';
import { commitsFile, evalOf, historyDir, historyOf } from './files.js';
import { changesOnlyVersion } from './own-version.js';

function sideIn(file: string): PastCommit['files'][number]['side'] {
  const side = sideOf(file);
  if (side === 'case' || side === 'support') return 'tests';
  if (isDependencyFile(file)) return 'dependencies';
  return side === 'source' && file.endsWith('.rs') ? 'both' : side;
}

/** A project's own version number is no dependency. */
async function overlookVersions(git: Git, past: PastCommit): Promise<void> {
  const [parent] = past.parents;
  if (!parent || byFiles(past) !== 'dependencies') return;
  for (const file of past.files.filter(({ side }) => side === 'dependencies')) {
    if (!(await changesOnlyVersion(git, parent, past.commit, file.path))) return;
    file.side = 'docs';
  }
}

async function readHistory(git: Git, tip: string): Promise<PastCommit[]> {
  const walk = ['rev-list', '--topo-order', `--max-count=${EVAL_LIMITS.commits}`];
  const format = ['--encoding=UTF-8', '--no-commit-header', '--format=%x00%H %P%n%B'];
  const listed = await git([...walk, ...format, tip, '--']);
  const history = entries(listed).map((entry): PastCommit => {
    const [ids = '', ...message] = entry.split('\n');
    const [commit = '', ...parents] = ids.trim().split(' ');
    return { commit, parents, message: message.join('\n').trim(), files: [] };
  });

  const pairs = history.flatMap(({ commit, parents: [parent] }) =>
    parent ? `${commit} ${parent}\n` : [],
  );
  if (pairs.length === 0) return history;
  const diff = ['diff-tree', '--stdin', '-r', '-z', '--raw', '--no-renames'];
  const fields = entries(await git(diff, { input: pairs.join('') })).values();
  const byId = new Map(history.map((each) => [each.commit, each]));
  let current: PastCommit | undefined;
  for (const field of fields) {
    // Each commit's id is followed by two fields for each of its files: the modes, and the path.
    const path = field.startsWith(':') ? fields.next().value : undefined;
    if (path === undefined) current = byId.get(field);
    else current?.files.push({ path, side: sideIn(path) });
  }
  for (const past of history) await overlookVersions(git, past);
  return history;
}

export const siftedCommits = (deps: RunFiles) =>
  known(readJson<Sifted[]>(commitsFile(deps)), 'list of commits');

export interface NextCommit {
  passedOver: Reason[];
  /** Absent at the end of the history. */
  found?: { subject: string; commit: string; base: Checkpoint };
}

/** The first candidate from this place in the list on. */
export async function nextCommit(deps: ToolDeps, { from }: { from: number }): Promise<NextCommit> {
  const { source, forge } = evalOf(deps);
  if (from === 0) {
    const { git } = await borrowing(source, deps.spec.base.commit, historyDir(deps), deps.env);
    const history = await readHistory(git, deps.spec.base.commit);
    writeJson(commitsFile(deps), sift(history, { readsIssues: forge !== undefined }));
  }
  const passedOver: Reason[] = [];
  for (const each of siftedCommits(deps).slice(from)) {
    if (!('reason' in each)) return { passedOver, found: await foundOf(deps, each) };
    passedOver.push(each.reason);
  }
  return { passedOver };
}

async function foundOf(deps: ToolDeps, { commit, parent, subject }: Candidate) {
  const tree = await historyOf(deps).git.revparse([`${parent}^{tree}`]);
  return { commit, subject: oneLine(subject, 100), base: { commit: parent, tree } };
}
