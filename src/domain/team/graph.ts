// The rules of a graph of sub-issues.
import { globProblem, overlap } from './globs.js';
import type { Plan, SubIssue } from '../handoffs/handoffs.js';
import { LIMITS } from '../limits.js';

/** For each key, everything that must be integrated before it can start. */
export function prerequisitesOf(
  graph: Pick<SubIssue, 'key' | 'after'>[],
): Map<string, Set<string>> {
  const direct = new Map(graph.map(({ key, after }) => [key, after]));
  return new Map(
    graph.map(({ key, after }) => {
      const all = new Set(after);
      for (const each of all) for (const earlier of direct.get(each) ?? []) all.add(earlier);
      return [key, all];
    }),
  );
}

function clashes(graph: SubIssue[], before: Map<string, Set<string>>): string[] {
  return graph.flatMap((a, index) =>
    graph.slice(index + 1).flatMap((b) => {
      if (before.get(a.key)?.has(b.key) || before.get(b.key)?.has(a.key)) return [];
      for (const mine of a.owns) {
        const theirs = b.owns.find((glob) => overlap(mine, glob));
        if (theirs) {
          return `${a.key} (${mine}) and ${b.key} (${theirs}) own the same files and could run at once. Narrow one, or put one after the other.`;
        }
      }
      return [];
    }),
  );
}

export function graphProblems(graph: SubIssue[]): string[] {
  const keys = graph.map(({ key }) => key);
  // Keys name folders, and some file systems ignore case.
  const folded = keys.map((key) => key.toLowerCase());
  const before = prerequisitesOf(graph);
  const cycle = keys.filter((key) => before.get(key)?.has(key));
  const startConditions = graph.flatMap((each) => each.startConditions).length;
  const problems = [
    ...keys
      .filter((_, index) => folded.indexOf(folded[index] ?? '') !== index)
      .map((key) => `The key ${key} is used twice. Give each its own.`),
    ...graph.flatMap(({ key, after }) =>
      after
        .filter((other) => !before.has(other))
        .map((other) => `${key} comes after ${other}, which is no key of this graph.`),
    ),
    ...(cycle.length > 0
      ? [`These wait for each other in a cycle: ${cycle.join(', ')}. Remove an "after".`]
      : []),
    ...graph.flatMap(({ key, owns }) =>
      owns.flatMap((glob) =>
        globProblem(glob) ? `${key} owns ${glob}, but ${globProblem(glob)}.` : [],
      ),
    ),
    ...(startConditions > LIMITS.stopConditions
      ? [`A graph may have ${LIMITS.stopConditions} start conditions.`]
      : []),
  ];
  return problems.length > 0 ? problems : clashes(graph, before);
}

/** The plan of a graph that a person wrote. */
export function planOfGraph(title: string, subIssues: SubIssue[]): Plan {
  return {
    description: title,
    goal: title,
    steps: [{ id: '1', text: 'Complete the sub-issues, and integrate them.' }],
    acceptance: ['Every sub-issue does what it says, and they work together.'],
    questions: [],
    risks: [],
    cuts: [],
    stopConditions: [],
    mustPass: [],
    subIssues,
  };
}
