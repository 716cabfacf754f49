import type { RunStatus } from '../../client/index.js';
import type { SubIssueStatus } from '../../domain/team/team.js';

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
