// Starts an eval. From then on it is read and steered as any run is.
import { existsSync } from 'node:fs';
import { runEnvironment } from '../../domain/environment.js';
import { InputError, known } from '../../domain/errors.js';
import type { EvalSpec } from '../../domain/run/spec.js';
import { medianOf } from '../../domain/eval/statistics.js';
import { emptyLike } from '../../git/past-repository.js';
import { buildEvalSpec, type EvalRequest } from '../../request/eval/eval-spec.js';
import { hostNameOf } from '../../store/host-name.js';
import type { Backend } from '../backend.js';
import { findRun } from '../reading/find-run.js';
import { search } from '../reading/status.js';
import { requirePerson } from './deciding.js';
import { execute, type Started } from './starting.js';

const LATEST_RUNS = 50;

/** Of runs that took a task to a commit, an earlier eval's among them. */
async function pastRunsOf(backend: Backend): Promise<EvalSpec['pastRuns']> {
  const costs = (await search(backend))
    .filter(({ commit, parent, trial }) => commit && (!parent || trial))
    .flatMap(({ usage }) => usage.costUsd || [])
    .slice(0, LATEST_RUNS);
  const typical = medianOf(costs);
  return typical
    ? { count: costs.length, median: typical.median, most: Math.max(...costs) }
    : undefined;
}

export async function startEval(backend: Backend, request: EvalRequest): Promise<Started> {
  requirePerson(backend);
  const { home, env: shell } = backend.options;
  const existing = request.id === undefined ? undefined : await findRun(backend, request.id);
  if (existing?.status.eval) {
    const notices = ['It goes on with the options that it was started with.'];
    return { status: existing.status, attached: true, notices };
  }

  const env = runEnvironment(shell);
  const fleet = backend.embedded ? null : { near: hostNameOf(home) ?? null };
  const { spec, notices } = await buildEvalSpec(
    request,
    { env, home, fleet },
    await pastRunsOf(backend),
  );
  if (!existing && !existsSync(home.run(spec.id))) {
    // On an outside server, only a host that has this folder takes the eval.
    await emptyLike(known(spec.eval, 'eval').source, spec.repo.gitDir, env);
    const status = await execute(backend, { spec });
    if (status) return { status, attached: false, notices };
  }
  if (request.id === undefined) return startEval(backend, request);
  throw new InputError(`The id "${request.id}" has been used before.`, 'Choose another --id.');
}
