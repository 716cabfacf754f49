// Plays one case from the script that its argument names: the same files in every round, and a
// review that approves whatever it is shown.
import { readFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { writeFiles } from './write-files.js';

const { task, changes } = JSON.parse(readFileSync(process.argv[2], 'utf8'));

const roles = {
  explorer: () => ({ summary: 'A small library with tests.' }),
  planner: () => ({
    description: task.text,
    goal: task.text,
    kind: task.kind,
    mayChange: task.mayChange,
    steps: [{ id: '1', text: task.text }],
    acceptance: ['The task is done, and all else works as before.'],
  }),
  implementer() {
    writeFiles('.', changes);
    return {
      summary: 'Done, and the tests pass.',
      steps: [{ id: '1', status: 'done' }],
      commitMessage: task.text,
    };
  },
  reviewer: () => ({
    verdict: 'approved',
    summary: 'Sound.',
    checklist: Array.from({ length: 9 }, (_, at) => ({ item: at + 1, pass: true, note: 'Seen.' })),
  }),
};

const { role } = await json(process.stdin);
console.log(JSON.stringify({ type: 'result', output: roles[role]() }));
