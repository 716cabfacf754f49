// The implementer leaves a file that git ignores, and the reviewer says whether it is still there.
import { existsSync } from 'node:fs';
import { log, request, takeTurn, write } from '../../harness/turn.js';

const { role, runId } = request;

takeTurn(() => {
  if (role === 'implementer') for (const end of ['txt', 'built']) write(`${runId}.${end}`);
  if (role === 'reviewer') log({ missesBuilt: !existsSync(`${runId}.built`) });
  return {};
});
