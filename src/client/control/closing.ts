// Removes the checkouts of an ended run and of its sub-issues.
import { type RunStatus, treeOf } from '../../domain/run/status.js';
import { requireClosable } from '../../domain/upkeep/closing.js';
import { forgetEnvironment } from '../../store/run-environment.js';
import type { Backend } from '../backend.js';
import { removeCheckouts } from '../checkouts.js';
import { waitFor } from '../history/following.js';
import { specOf } from '../history/history.js';
import { statusOfTree } from '../reading/status.js';
import { atGate, requirePerson } from './deciding.js';
import { answer } from './steering.js';

/** A sub-issue that waits at its `close` gate is answered, and then ends. */
async function afterCloseGate(backend: Backend, id: string): Promise<RunStatus> {
  const status = await statusOfTree(backend, id);
  const gate = status.gates.find(({ kind }) => kind === 'close');
  if (!gate) return status;
  const decide = () => answer(backend, id, { gate: gate.id, choice: 'close' });
  await atGate(backend, id, () => gate.id, decide);
  return waitFor(backend, id);
}

export async function close(
  backend: Backend,
  id: string,
): Promise<RunStatus & { notices: string[] }> {
  requirePerson(backend);
  const status = await afterCloseGate(backend, id);
  requireClosable(status);
  // Its host removes them.
  if (backend.isElsewhere(status)) return { ...status, notices: [] };
  const temporal = await backend.connect('server');
  const notices: string[] = [];
  for (const run of treeOf(status).toReversed()) {
    const spec = await specOf(temporal, run.id);
    notices.push(...(await removeCheckouts(backend, { ...spec, branch: run.branch })));
    forgetEnvironment(backend.options.home, run.id);
  }
  return { ...(await statusOfTree(backend, id)), notices };
}
