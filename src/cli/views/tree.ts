import type { RunStatus } from '../../client/index.js';
import { hasEnded } from '../../domain/status.js';
import type { SubIssueStatus } from '../../domain/team.js';
import { clip } from '../../domain/text.js';
import { colour } from '../terminal.js';
import { lines } from './parts.js';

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

function standing({ state, after }: SubIssueStatus, child: RunStatus | undefined): string {
  if (state === 'pending') return after.length > 0 ? `after ${after.join(', ')}` : 'pending';
  if (!child || (state !== 'running' && state !== 'waiting')) return state;
  if (child.gates.length > 0) return `waiting at ${child.gates.map((gate) => gate.id).join(', ')}`;
  return hasEnded(child) || child.state === 'paused' ? child.state : child.stage;
}

/** One line for each sub-issue, and one for each of its stop conditions. */
export function treeView(status: RunStatus, indent = '  '): string {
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
        `${indent}${branch} ${MARKS[subIssue.state]} ${subIssue.key.padEnd(width)}  ${description}  ${colour.dim(standing(subIssue, child))}`,
        ...subIssue.stopConditions.map(
          ({ text, cleared }) =>
            `${indent}${stem}  ${colour.dim(`[${cleared ? 'x' : ' '}] ${clip(text, 70)}`)}`,
        ),
        child && treeView(child, indent + stem),
      );
    }),
  );
}

/** Nothing in a label is markup. */
const label = (text: string) =>
  text.replaceAll(/[^\p{L}\p{N} :.,-]/gu, (character) => `#${character.codePointAt(0)};`);

type Node = Pick<SubIssueStatus, 'key' | 'title' | 'after'> & { state?: string };

/** `planned` is drawn until the lead has started, and has a graph of its own. */
export function mermaidOf(status: RunStatus, planned: Node[]): string {
  function draw(nodes: Node[], children: RunStatus[], prefix: string): string[] {
    const name = (key: string) => `${prefix}${nodes.findIndex((node) => node.key === key)}`;
    return nodes.flatMap(({ key, title, after, state }) => {
      const box = `${name(key)}["${label(`${key}: ${title}${state ? `, ${state}` : ''}`)}"]`;
      const child = children.find((each) => each.key === key);
      const inner = child ? draw(child.subIssues, child.children, `${name(key)}_`) : [];
      return [
        ...(inner.length > 0
          ? [`subgraph ${box}`, ...inner.map((line) => `  ${line}`), 'end']
          : [box]),
        ...after.map((earlier) => `${name(earlier)} --> ${name(key)}`),
      ];
    });
  }
  const nodes = status.subIssues.length > 0 ? status.subIssues : planned;
  const drawn =
    nodes.length > 0 ? draw(nodes, status.children, 'n') : [`run["${label(status.description)}"]`];
  return ['flowchart TD', ...drawn].join('\n  ');
}
