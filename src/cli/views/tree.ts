import type { RunStatus } from '../../client/index.js';
import { hasEnded } from '../../domain/run/status.js';
import type { SubIssueStatus } from '../../domain/team/team.js';
import { clip, lines } from '../../domain/text.js';
import { colour } from '../terminal.js';
import { attemptList } from './attempt-list.js';

const MARKS: Record<SubIssueStatus['state'], string> = {
  pending: colour.dim('○'),
  running: colour.cyan('●'),
  ready: colour.cyan('●'),
  waiting: colour.yellow('!'),
  integrated: colour.green('✓'),
  done: colour.green('✓'),
  failed: colour.red('✗'),
  dropped: colour.dim('✗'),
  blocked: colour.dim('⊘'),
};

function progressOf({ state, after }: SubIssueStatus, child: RunStatus | undefined): string {
  if (state === 'pending') return after.length > 0 ? `after ${after.join(', ')}` : 'pending';
  if (state === 'failed' && child && hasEnded(child)) return child.state;
  if (!child || (state !== 'running' && state !== 'waiting')) return state;
  if (child.gates.length > 0) return `waiting at ${child.gates.map((gate) => gate.id).join(', ')}`;
  return hasEnded(child) || child.state === 'paused' ? child.state : child.stage;
}

/** One line for each attempt or sub-issue, and one for each of its stop conditions. */
export function treeView(status: RunStatus, indent = '  '): string {
  if (status.attempts) return attemptList(status, indent);
  const { children } = status;
  // Nothing runs under a run that has ended.
  const stopped = (each: SubIssueStatus) =>
    hasEnded(status) && status.template && each.state === 'running';
  const subIssues = status.subIssues.map((each) =>
    stopped(each) ? { ...each, state: 'pending' as const } : each,
  );
  const width = Math.max(...subIssues.map(({ key }) => key.length));
  return lines(
    ...subIssues.map((subIssue, index) => {
      const child = children.find(({ key }) => key === subIssue.key);
      const [branch, stem] = index === subIssues.length - 1 ? ['└─', '   '] : ['├─', '│  '];
      const description = clip(child?.description ?? subIssue.title, 50);
      return lines(
        `${indent}${branch} ${MARKS[subIssue.state]} ${subIssue.key.padEnd(width)}  ${description}  ${colour.dim(progressOf(subIssue, child))}`,
        ...subIssue.stopConditions.map(
          ({ text, cleared }) =>
            `${indent}${stem}  ${colour.dim(`[${cleared ? 'x' : ' '}] ${clip(text, 70)}`)}`,
        ),
        child && treeView(child, indent + stem),
      );
    }),
  );
}
