// Each run writes a line, and a conflict is resolved by keeping both sides.
import { existsSync, readFileSync } from 'node:fs';
import { request, scenario, takeTurn, write } from '../../harness/turn.js';

const { role, runId, prompt } = request;
const { file } = scenario;

/** Returns the commit's message. */
function implement() {
  const resolves = prompt.includes('What no longer fits');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  const kept = lines.filter((line) => !/^[<=>]{7}/.test(line));
  write(file, `${[...new Set(resolves ? kept : [...kept, runId])].join('\n')}\n`);
  if (!resolves) return `feat: add a line\n\nOf ${runId}`;
  const [, replaced] = prompt.split('What this run commits');
  return `feat: add lines\n\n${replaced.match(/^Of \S+$/gm).join('\n')}`;
}

takeTurn(() => (role === 'implementer' ? { commitMessage: implement() } : {}));
