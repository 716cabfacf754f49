import { runEnvironment } from '../../domain/environment.js';
import { listDir } from '../../store/files.js';
import type { Backend } from '../backend.js';
import { checkpointItems } from './checkpoints.js';
import { knownRuns } from './found.js';
import { runItems } from './run-folders.js';
import { sharedItems } from './shared-folders.js';
import { sizesOf } from './sizes.js';

/** Everything that `gc` could ever remove, each with its size. */
export async function survey(backend: Backend) {
  const { home, env } = backend.options;
  const known = await knownRuns(backend);
  const runs = [...known.values()];
  const ids = listDir(home.path('runs')).filter((name) => !name.startsWith('.'));
  const ofRuns = ids.flatMap((id) => runItems(backend, id, known.get(id)));
  const checkouts = ofRuns.filter(({ kind }) => kind === 'checkouts');
  // A file with several names is counted under the first, and checkouts may link to shared ones.
  const items = [
    ...sharedItems(backend, runs, checkouts),
    ...ofRuns,
    ...(await checkpointItems(backend, runs, checkouts)),
  ];
  const paths = items.flatMap((item) => item.paths);
  const sizes = await sizesOf(paths, runEnvironment(env));
  for (const item of items) item.bytes = totalOf(item.paths, sizes);
  return { items, ids, known };
}

export const totalOf = (paths: string[], sizes: Map<string, number>) =>
  paths.reduce((sum, each) => sum + (sizes.get(each) ?? 0), 0);
