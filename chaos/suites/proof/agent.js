// Makes the scenario's change, or its own attempt's, and stands by it.
import { request, scenario, takeTurn, write } from '../../harness/turn.js';

takeTurn(() => {
  if (request.role === 'planner') return { kind: 'fix' };
  if (request.role !== 'implementer') return {};
  const { changes } = scenario;
  const own = changes.length === 1 ? changes[0] : changes[request.attempt - 1];
  for (const [file, text] of Object.entries(own ?? {})) write(file, text);
  return {};
});
