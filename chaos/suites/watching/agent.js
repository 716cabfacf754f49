// Each run on the pull request's branch adds a file of its own.
import { request, takeTurn, write } from '../../harness/turn.js';

const { role, runId } = request;

takeTurn(() => {
  if (role === 'implementer') write(`${runId}.txt`, 'Notes\n');
  return {};
});
