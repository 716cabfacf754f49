// From what a person typed, which may be the start of an id or nothing, to a run's id.
import { InputError } from '../../domain/errors.js';
import { forgeOf } from '../../domain/forge/forge.js';
import type { RunStatus } from '../../domain/run/status.js';
import { clip, firstOf, lines } from '../../domain/text.js';
import { idsStartingWith, RUN_USES, runsFor, type RunUse } from '../../domain/upkeep/ids.js';
import { requireAnswer } from '../../local/health/problems.js';
import type { Backend } from '../backend.js';
import { findRun, ID_SHAPE } from './find-run.js';
import { inRepository } from './list.js';
import { currentRuns, localIds, search, withDeliveries } from './status.js';

const LISTED = 20;

/** A fleet's runs have no folder here, and asking an outside server starts nothing. */
export async function knownIds(backend: Backend): Promise<string[]> {
  return backend.embedded ? localIds(backend) : (await search(backend)).map(({ id }) => id);
}

function ambiguity(problem: string, hint: string, runs: RunStatus[]): InputError {
  const width = Math.max(...runs.slice(0, LISTED).map(({ id }) => id.length));
  const rows = runs.map(
    ({ id, state, description }) =>
      `${id.padEnd(width)}  ${state.padEnd(9)}  ${clip(description, 60)}`,
  );
  return new InputError(problem, lines(hint, ...firstOf(rows, LISTED).map((row) => `  ${row}`)));
}

/** The runs whose ids start so. */
export async function runsStartingWith(backend: Backend, prefix: string): Promise<RunStatus[]> {
  if (!ID_SHAPE.test(prefix)) return [];
  const runs = await currentRuns(backend, prefix);
  const ids = runs.map(({ id }) => id);
  const meant = idsStartingWith(prefix, ids);
  return runs.filter(({ id }) => meant.includes(id));
}

/** A run in this repository wins over one that was left in another, such as the demo's. */
async function preferThisRepository(backend: Backend, runs: RunStatus[]): Promise<RunStatus[]> {
  const own = runs.filter((await inRepository(backend, '.')).has);
  return own.length > 0 ? own : runs;
}

async function onlyRun(backend: Backend, use: RunUse): Promise<string> {
  const all = await currentRuns(backend);
  // A watcher's gate and state come with the delivery, which costs git calls for any other run.
  const asked = all.filter((run) => use === 'land' || forgeOf(run)?.watched);
  const known = new Map((await withDeliveries(backend, asked)).map((run) => [run.id, run]));
  const fitting = runsFor(
    use,
    all.map((run) => known.get(run.id) ?? run),
  );
  const runs = fitting.length > 1 ? await preferThisRepository(backend, fitting) : fitting;
  const { text } = RUN_USES[use];
  const [run, rival] = runs;
  if (!run) throw new InputError(`No run ${text}.`, '`quintet list` shows the runs.');
  if (rival) throw ambiguity('Several runs could be meant.', "Give one's id:", runs);
  if (use === 'read') return run.id;
  const here = await inRepository(backend, '.');
  // On a shared server, a run of some other place may be another person's.
  if (here.has(run) || (!here.exists && backend.embedded)) return run.id;
  throw ambiguity(
    `The only run that ${text} is in ${run.repo}.`,
    'If you mean it, give its id:',
    runs,
  );
}

/** An id that no run starts with is given back, for the call that takes it to refuse. */
export async function resolveId(backend: Backend, given: string | undefined, use: RunUse) {
  // A whole id wins even when the server has forgotten its run.
  if (given !== undefined && localIds(backend).includes(given)) return given;
  // A reader says at once that the server hangs, where a decision waits for the next one.
  if (use === 'read' && backend.embedded) await requireAnswer(backend.options.home);
  if (given === undefined) return onlyRun(backend, use);
  if (await findRun(backend, given)) return given;
  const runs = await runsStartingWith(backend, given);
  if (runs.length > 1) {
    throw ambiguity(`Several runs start with "${given}".`, 'Give more of it:', runs);
  }
  return runs[0]?.id ?? given;
}
