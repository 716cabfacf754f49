// A worker, an agent and a client in one process. It calls no model, and leaves a commit on a new
// branch of the repository that you name. With `temporal server start-dev` running:
//
//   TEMPORAL_ADDRESS=127.0.0.1:7233 QUINTET_HOME="$(mktemp -d)" node examples/starter.js REPO
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Quintet } from 'quintet';
import { explorationSchema, implementationSchema, planSchema, reviewSchema } from 'quintet/schemas';
import { startWorker } from 'quintet/worker';

/**
 * A real agent would give `request.prompt` and `request.schema` to a model.
 * @param {import('quintet/worker').TurnRequest} request
 */
async function handOff({ role, cwd }) {
  switch (role) {
    case 'explorer':
      return explorationSchema.parse({ summary: 'Nothing greets a visitor yet.' });
    case 'planner':
      return planSchema.parse({
        description: 'Add a greeting',
        goal: 'Visitors are greeted.',
        steps: [{ id: '1', text: 'Write GREETING.md.' }],
        acceptance: ['GREETING.md says hello.'],
      });
    case 'implementer':
      await writeFile(path.join(cwd, 'GREETING.md'), 'Hello!\n');
      return implementationSchema.parse({
        summary: 'Wrote GREETING.md.',
        steps: [{ id: '1', status: 'done' }],
        commitMessage: 'Add a greeting',
      });
    default:
      return reviewSchema.parse({
        verdict: 'approved',
        summary: 'It greets.',
        checklist: [1, 2, 3, 4, 5, 6, 7, 8, 9].map((item) => ({ item, pass: true, note: 'Fine.' })),
      });
  }
}

/** @type {import('quintet/worker').Agent} */
const greeter = {
  async turn(request, { emit }) {
    emit({ type: 'action', text: `Act as the ${request.role}` });
    return { type: 'result', output: await handOff(request) };
  },
};

const worker = await startWorker({ agents: { greeter } });
const quintet = new Quintet();
try {
  const config = path.join(import.meta.dirname, 'quintet.yaml');
  const { status } = await quintet.start({ task: 'Greet visitors', repo: process.argv[2], config });

  const { gates } = await quintet.wait(status.id);
  console.log(`Approving: ${gates[0]?.text}`);
  await quintet.approve(status.id);

  const { state, branch } = await quintet.wait(status.id);
  console.log(`${state}: ${branch}`);
  process.exitCode = state === 'done' ? 0 : 1;
} finally {
  await quintet.disconnect();
  await worker.drain();
}
