import { buildFollowUp, type FollowUpRequest } from '../../request/follow-up.js';
import type { Backend } from '../backend.js';
import { requirePerson } from '../control/deciding.js';
import { execute, type Started } from '../control/starting.js';
import { branchOfRun } from './runs.js';

export async function followUp(
  backend: Backend,
  asked: { id: string; byPerson: boolean },
  request: FollowUpRequest,
): Promise<Started> {
  requirePerson(backend);
  // Another follow-up may take the id first. This one then comes after it.
  for (;;) {
    const branch = await branchOfRun(backend, asked.id);
    const { spec, notices } = await buildFollowUp(request, branch, asked);
    const status = await execute(backend, { spec });
    if (status) return { status, attached: false, notices };
  }
}
