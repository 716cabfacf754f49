import { keepAttachments } from '../../git/attachments.js';
import { attachableByModel } from '../../request/attachments/for-model.js';
import { buildFollowUp, type FollowUpRequest } from '../../request/follow-up.js';
import type { Backend } from '../backend.js';
import { requirePerson } from '../control/deciding.js';
import { execute, keepingMirror, type Started } from '../control/starting.js';
import { requireRun } from '../reading/find-run.js';
import { branchOfRun } from './runs.js';

type Asked = { id: string; byPerson: boolean };

export async function followUp(
  backend: Backend,
  asked: Asked,
  request: FollowUpRequest,
): Promise<Started> {
  requirePerson(backend);
  const { status } = await requireRun(backend, asked.id);
  return keepingMirror(backend, status.repo, () => startOnBranch(backend, asked, request));
}

async function startOnBranch(
  backend: Backend,
  asked: Asked,
  request: FollowUpRequest,
): Promise<Started> {
  const files = (request.attach ?? []).filter((each) => typeof each === 'string');
  // Another follow-up may take the id first. This one then comes after it.
  for (;;) {
    const branch = await branchOfRun(backend, asked.id);
    const { root } = branch.spec.repo;
    const attach = asked.byPerson
      ? request.attach
      : await attachableByModel(files, { dir: root, root, env: branch.repo.env });
    const { spec, notices } = await buildFollowUp({ ...request, attach }, branch, asked);
    const status = await execute(backend, { spec });
    if (!status) continue;
    // Only now is the id this run's.
    await keepAttachments(branch.repo, spec);
    return { status, attached: false, notices };
  }
}
