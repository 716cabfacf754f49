// What a watcher writes on the forge. Each looks first, so a retry writes nothing twice.
import { QuintetError } from '../../domain/errors.js';
import { digestOf } from '../../domain/forge/digest.js';
import { type Authority, may } from '../../domain/forge/authority.js';
import type { Move } from '../../domain/pulls/moves.js';
import type { WatchState } from '../../domain/pulls/state.js';
import { watchedIn } from '../../domain/pulls/watch.js';
import { initialState } from '../../domain/run/state.js';
import { withLastingDoubts, withProof } from '../../forge/text/kept-parts.js';
import { putAnswers } from '../../forge/writes/answers.js';
import { FoundSecrets } from '../../store/found-secrets.js';
import { environmentOf } from '../run/environment.js';
import { look } from './look.js';
import { judgedCommit } from './runs.js';
import type { Watching } from './watching.js';

type Of<Kind extends Move['kind']> = Move & { kind: Kind };

/** Checked here, whatever the workflow has asked for. */
function pullUnder({ spec, forgeSpec }: Watching, authority: Authority) {
  if (may(forgeSpec, authority)) return watchedIn(spec).pull;
  throw new QuintetError(
    `"${authority}" is not allowed.`,
    `Start a run with --allow ${authority}.`,
  );
}

/** A run's record, with the secrets hidden, because it is about to be published. */
async function publishable({ runs, home, ownEnv, redacted }: Watching, id: string) {
  const [input, status] = await Promise.all([runs.read(id), runs.status(id)]);
  const found = environmentOf(input.spec, ownEnv, {}, new FoundSecrets(home, id).hide);
  const state = initialState(input);
  return {
    spec: input.spec,
    status,
    state,
    hide: <T>(value: T) => redacted(found.redacted(value)),
  };
}

export async function answer(watching: Watching, { run, work }: Of<'answer'>): Promise<null> {
  if (!may(watching.forgeSpec, 'comment')) return null;
  const { status, state, hide } = await publishable(watching, run);
  const { replies = {}, current, previous } = state;
  const summary = (current.implementation ?? previous?.implementation)?.summary ?? '';
  const outcome = hide({ commit: status.commit, summary, replies });
  await putAnswers({ ...watching, pull: pullUnder(watching, 'comment') }, { run, work, outcome });
  return null;
}

export async function describe(
  watching: Watching,
  { run, lastingDoubts }: Of<'describe'>,
): Promise<null> {
  const pull = pullUnder(watching, 'pr');
  const { spec, status, state, hide } = await publishable(watching, run);
  const found = { ...digestOf(spec, state, status), commit: judgedCommit(status) };
  const digest = hide(withLastingDoubts(found, lastingDoubts));
  // There is no conditional write, so the body is read at the last moment.
  const before = (await watching.forge.readPullState(pull)).body;
  const body = withProof(before, digest);
  if (body !== before) await watching.forge.editPull(pull, body);
  return null;
}

export async function rerun(watching: Watching, { head, job }: Of<'rerun'>): Promise<null> {
  // A push would start CI as well.
  const pull = pullUnder(watching, 'push');
  const found = (await watching.forge.listJobs(pull, head)).find(({ id }) => id === job.id);
  if (found?.state === 'failed') await watching.forge.rerunJob?.(pull, found);
  return null;
}

/** A retry may come much later than the look that asked for it, so these two look again. */
export async function markReady(watching: Watching, { state }: { state: WatchState }) {
  const pull = pullUnder(watching, 'pr');
  if ((await look(watching, state)).kind !== 'markReady') return false;
  await watching.forge.markReady(pull);
  return true;
}

export async function merge(watching: Watching, { state }: { state: WatchState }): Promise<null> {
  const pull = pullUnder(watching, 'merge');
  const move = await look(watching, state);
  const { mergeMethod } = watchedIn(watching.spec).terms;
  if (move.kind === 'merge') await watching.forge.merge(pull, move.head, mergeMethod);
  return null;
}

/** Before the watch ends, because a worker may have died in the middle of its merge. */
export async function finishMerge({ forge, forgeSpec, spec }: Watching, move: Move): Promise<Move> {
  if (move.kind === 'end' && move.mergedAs && may(forgeSpec, 'merge')) {
    await forge.finishMerge?.(watchedIn(spec).pull);
  }
  return move;
}
