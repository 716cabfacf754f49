import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { summaryOf } from '../../domain/render/details.js';
import { runEnvironment } from '../../domain/environment.js';
import {
  ALREADY_EXISTS,
  codeOf,
  InputError,
  known,
  messageOf,
  QuintetError,
} from '../../domain/errors.js';
import { isGitUrl } from '../../domain/git-url.js';
import { workflowTaskSeconds } from '../../domain/run/fleet.js';
import { searchAttributesOf } from '../../domain/render/search-attributes.js';
import { initialState, type RunInput } from '../../domain/run/state.js';
import { AT_THE_START, type RunStatus, statusOf } from '../../domain/run/status.js';
import { timeLimit } from '../../domain/time-limit.js';
import type { RunRequest } from '../../request/request.js';
import { hostNameOf } from '../../store/host-name.js';
import { saveEnvironment } from '../../store/run-environment.js';
import {
  EVAL_WORKFLOW,
  PANEL_WORKFLOW,
  RUN_WORKFLOW,
  STATE_QUERY,
  TASK_QUEUE,
  VERIFY_WORKFLOW,
} from '../../workflows/signals.js';
import type { Backend } from '../backend.js';
import { requirePerson } from './deciding.js';
import { specOf } from '../history/history.js';
import { findRun, requireRun } from '../reading/find-run.js';
import { decode, encode, type SearchAttributes } from '../transport/transport.js';
import { forgeOf } from '../../domain/forge/forge.js';
import { requireUnwatched } from '../branch/watchers.js';

export interface Started {
  status: RunStatus;
  /** True when a run with this id already existed, and nothing new was started. */
  attached: boolean;
  /** When it attached, they say which parts of the request were ignored. */
  notices: string[];
}

const ID_REUSE = { allow: 1, reject: 3 };
const QUERY_PATIENCE_MS = 30_000;

/** Gives the run this shell's environment, for its next activities. */
export function handOverEnvironment({ options }: Backend, id: string): void {
  saveEnvironment(options.home, id, runEnvironment(options.env));
}

function indexed(status: RunStatus, only?: string): SearchAttributes {
  const fields = searchAttributesOf(status).flatMap(({ key, value }) =>
    typeof value === 'string' && key.name === (only ?? key.name)
      ? [[key.name, encode(value, 'Keyword')] as const]
      : [],
  );
  return { indexedFields: Object.fromEntries(fields) };
}

/** Starts a workflow with the run's search attributes, or `only` one of them. */
export function withAttributes(
  begin: (attributes?: SearchAttributes) => Promise<unknown>,
  status: RunStatus,
  only?: string,
): Promise<unknown> {
  return begin(indexed(status, only)).catch((error: unknown) => {
    // A namespace that lacks the attributes costs the run only its filters.
    if (!/search attribute/i.test(messageOf(error))) throw error;
    return begin();
  });
}

function workflowFor(spec: RunInput['spec']): string {
  if (spec.eval) return EVAL_WORKFLOW;
  return spec.panel ? PANEL_WORKFLOW : spec.verify ? VERIFY_WORKFLOW : RUN_WORKFLOW;
}

/** Returns undefined when someone else has just started the same run. */
export async function execute(backend: Backend, input: RunInput): Promise<RunStatus | undefined> {
  const { spec, resumed } = input;
  const temporal = await backend.connect('worker');
  // In the memo from the start, so that the run can be read before any worker has seen it.
  const status = statusOf(spec, initialState(input), AT_THE_START);
  // A worker on another machine gives the run its own.
  if (!(spec.fleet && spec.repo.remote)) handOverEnvironment(backend, spec.id);
  const begin = (searchAttributes?: SearchAttributes) =>
    temporal.call('startWorkflowExecution', {
      workflowId: spec.id,
      workflowType: { name: workflowFor(spec) },
      taskQueue: { name: TASK_QUEUE },
      input: { payloads: [encode(input)] },
      memo: { fields: { status: encode(status) } },
      searchAttributes,
      userMetadata: { summary: encode(summaryOf(status.description)) },
      workflowTaskTimeout: spec.fleet ? { seconds: workflowTaskSeconds(spec) } : undefined,
      requestId: randomUUID(),
      workflowIdReusePolicy: resumed ? ID_REUSE.allow : ID_REUSE.reject,
    });
  try {
    await withAttributes(begin, status);
    return status;
  } catch (error) {
    if (codeOf(error) === ALREADY_EXISTS) return undefined;
    throw error;
  }
}

/** Keeps `gc` from the mirror of `repo`, if that is a URL, until `begin` has started its run. */
export async function keepingMirror<T>(
  { options }: Backend,
  repo: string,
  begin: () => Promise<T>,
) {
  if (!isGitUrl(repo)) return begin();
  const { whileUsingMirror } = await import('../../local/removing.js');
  return whileUsingMirror(options.home, options.home.mirror(repo), begin);
}

export async function start(backend: Backend, request: RunRequest): Promise<Started> {
  requirePerson(backend);
  return keepingMirror(backend, request.repo ?? '', () => startOrAttach(backend, request));
}

async function startOrAttach(backend: Backend, request: RunRequest): Promise<Started> {
  const attach = async (id?: string) => {
    const found = id === undefined ? undefined : await findRun(backend, id);
    if (!found) return undefined;
    const spec = await specOf(await backend.connect('worker'), found.status.id);
    const { ignoredNotices } = await import('../../request/ignored-options.js');
    const notices = await ignoredNotices(request, spec, runEnvironment(backend.options.env));
    return { status: found.status, attached: true, notices };
  };
  const existing = await attach(request.id);
  if (existing) return existing;

  const { buildSpec } = await import('../../request/spec.js');
  const { withTaskStored } = await import('../../request/repository/store-task.js');
  const { home, env } = backend.options;
  const fleet = backend.embedded ? null : { near: hostNameOf(home) ?? null };
  const setting = { env: runEnvironment(env), home, fleet, onProgress: backend.options.onProgress };
  const { spec, plan, notices } = await buildSpec(request, setting);
  const { watch, pull } = forgeOf(spec) ?? {};
  if (watch && pull) await requireUnwatched(backend, pull.url);
  const used = existsSync(home.run(spec.id, 'turns'));
  const status = used
    ? undefined
    : await execute(backend, { spec: await withTaskStored(spec, setting), plan });
  if (status) return { status, attached: false, notices };

  if (request.id === undefined) return startOrAttach(backend, request);
  const raced = await attach(request.id);
  if (raced) return raced;
  throw new InputError(`The id "${request.id}" has been used before.`, 'Choose another --id.');
}

/** A run's spec and present state, which a worker recovers by replaying the history. */
export async function savedRun(backend: Backend, id: string): Promise<RunInput> {
  const temporal = await backend.connect('worker');
  const query = { execution: { workflowId: id }, query: { queryType: STATE_QUERY } };
  const answer = await temporal
    .call('queryWorkflow', query, timeLimit(QUERY_PATIENCE_MS))
    .catch((error: unknown) => {
      throw new QuintetError(
        `This needs a worker, and none answered (${messageOf(error)}).`,
        'Start one with `quintet worker`, and try again.',
      );
    });
  return known(decode<RunInput>(answer.queryResult?.payloads?.[0]), 'state');
}

/** Starts an ended run again from its state. */
export async function restart(backend: Backend, id: string): Promise<RunStatus> {
  const input = await savedRun(backend, id);
  return (await execute(backend, input)) ?? (await requireRun(backend, id)).status;
}
