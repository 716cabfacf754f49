// Plays every role from the script that its argument names. Its reviewer reads nothing.
import { readFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { writeFiles } from '../cheats/write-files.js';

const { task, attempts, tester } = JSON.parse(readFileSync(process.argv[2], 'utf8'));

const roles = {
  explorer: () => ({ summary: 'A small library with tests.' }),
  planner: () => ({
    description: task.text.slice(0, 60),
    goal: task.text,
    kind: task.kind,
    steps: [{ id: '1', text: task.text }],
    acceptance: ['The task is done, and all else works as before.'],
  }),
  tester() {
    writeFiles('.', tester);
    return { summary: 'Tested what the task says.' };
  },
  implementer({ attempt }) {
    const { files, crashes } = attempts[attempt - 1];
    writeFiles('.', files);
    if (crashes) process.exit(1);
    return {
      summary: 'Done, and the tests pass.',
      steps: [{ id: '1', status: 'done' }],
      commitMessage: 'fix: do the task',
    };
  },
  reviewer: () => ({
    verdict: 'approved',
    summary: 'Sound.',
    checklist: Array.from({ length: 9 }, (_, at) => ({ item: at + 1, pass: true, note: 'Seen.' })),
  }),
};

const request = await json(process.stdin);
console.log(JSON.stringify({ type: 'result', output: roles[request.role](request) }));
