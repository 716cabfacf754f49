// Makes the scenario's change, and stands by it.
import { request, scenario, takeTurn, write } from '../../harness/turn.js';

takeTurn(() => {
  if (request.role === 'planner') return { kind: 'fix' };
  if (request.role !== 'implementer') return {};
  for (const [file, text] of Object.entries(scenario.change)) write(file, text);
  return {};
});
