import { isAtWork } from '../../domain/attempts/state.js';
import { ownAttempts } from '../../domain/run/status.js';
import type { Backend } from '../backend.js';
import { findRun, requireRun, type Snapshot } from './find-run.js';

/** What a run is doing at this moment, and what its attempts are, each under its number. */
export async function activitiesOf(backend: Backend, id: string): Promise<Snapshot['activities']> {
  const { status, activities } = await requireRun(backend, id);
  const ofAttempts = ownAttempts(status)
    .filter(({ state }) => isAtWork({ phase: state }))
    .map(async (attempt) => {
      const found = (await findRun(backend, attempt.id))?.activities ?? [];
      return found.map((each) => ({ ...each, name: `attempt ${attempt.number}` }));
    });
  return [...activities, ...(await Promise.all(ofAttempts)).flat()];
}
