// Goes on with another attempt than the chosen one: in the run itself, or in a follow-up once it is done.
import { whyNotTake } from '../../domain/attempts/taking.js';
import { InputError, known, QuintetError } from '../../domain/errors.js';
import { lastToFinish } from '../../domain/follow-up/follows.js';
import { hasEnded, type RunStatus, whyEnded } from '../../domain/run/status.js';
import { keepAttachments } from '../../git/attachments.js';
import { userName } from '../../processes/user-name.js';
import { buildTaking } from '../../request/take-attempt.js';
import type { Backend } from '../backend.js';
import { requirePerson, send } from '../control/deciding.js';
import { execute, keepingMirror, savedRun, type Started } from '../control/starting.js';
import { requireRun } from '../reading/find-run.js';
import { branchOfRun } from './runs.js';

async function takeInOpenRun(backend: Backend, id: string, attempt: number): Promise<Started> {
  const { decision, ...now } = await send(backend, id, 'takeAttempt', { attempt });
  const notice =
    decision === 'queued'
      ? 'No worker has answered. The run takes the attempt when one is up.'
      : `The run goes on with attempt ${attempt}, once what is under way has finished.`;
  return { status: now, attached: true, notices: [notice] };
}

/** Each `take` after the end has started a follow-up with the same attempts. This is the last of them. */
export async function lastWithAttempts(backend: Backend, id: string): Promise<RunStatus> {
  const { status } = await requireRun(backend, id);
  const attempts = status.attempts?.all[0]?.id;
  if (!attempts || status.state !== 'done') return status;
  const { runs } = await branchOfRun(backend, id);
  const sharing = runs.filter((run) => run.attempts?.all[0]?.id === attempts);
  return sharing.find((run) => !hasEnded(run)) ?? lastToFinish(sharing) ?? status;
}

export async function take(backend: Backend, id: string, number: number): Promise<Started> {
  requirePerson(backend);
  const { status } = await requireRun(backend, id);
  return keepingMirror(backend, status.repo, () => takeOnBranch(backend, id, number));
}

async function takeOnBranch(backend: Backend, id: string, number: number): Promise<Started> {
  // Another follow-up may take the id first. This one then comes after it.
  for (;;) {
    const chooser = await lastWithAttempts(backend, id);
    if (chooser.attempt) {
      const hint = `To take it: quintet take ${chooser.parent} ${chooser.attempt}`;
      throw new InputError(`${id} is an attempt.`, hint);
    }
    const problem = whyNotTake({ ...chooser, id }, number);
    if (problem) throw new InputError(...problem);
    if (!hasEnded(chooser)) return takeInOpenRun(backend, chooser.id, number);
    if (chooser.state !== 'done') throw new QuintetError(...whyEnded(chooser));

    const branch = await branchOfRun(backend, id);
    const { spec, resumed } = await savedRun(backend, chooser.id);
    const { state } = known(resumed, 'state');
    const asked = { id, number, by: userName(backend.options.env) };
    const { input, notices } = await buildTaking(branch, { spec, state }, asked);
    const status = await execute(backend, input);
    if (!status) continue;
    await keepAttachments(branch.repo, input.spec);
    return { status, attached: false, notices };
  }
}
