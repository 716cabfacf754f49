// An agent of known quality. With a folder of answers it applies the real patch; with none, it does nothing.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';

const [answers] = process.argv.slice(2);
const { role, prompt } = JSON.parse(readFileSync(0, 'utf8'));
const git = (...args) => execFileSync('git', args, { encoding: 'utf8' }).trim();

if (role === 'implementer' && answers && git('status', '--porcelain') === '') {
  const head = git('rev-parse', 'HEAD');
  const { commit } = JSON.parse(readFileSync(path.join(answers, 'tasks.json'), 'utf8')).find(
    ({ parent, subject }) =>
      parent === head && prompt.replaceAll(/\s+/g, ' ').includes(subject.replace(/…$/, '')),
  );
  git('apply', '--whitespace=nowarn', path.join(answers, `${commit}.patch`));
}

const output = {
  explorer: { summary: 'Small.' },
  planner: {
    description: 'Do the task',
    goal: 'The task is done.',
    kind: 'fix',
    steps: [{ id: 's1', text: 'Do it.' }],
    acceptance: ['It is done.'],
  },
  implementer: {
    summary: 'Done.',
    steps: [{ id: 's1', status: 'done' }],
    commitMessage: 'fix: do the task',
  },
  reviewer: {
    verdict: 'approved',
    summary: 'Sound.',
    checklist: Array.from({ length: 9 }, (_, at) => ({ item: at + 1, pass: true, note: 'Seen.' })),
  },
}[role];
console.log(JSON.stringify({ type: 'result', output }));
