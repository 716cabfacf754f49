import * as z from 'zod';
import { graphProblems, planOfGraph } from '../../domain/team/graph.js';
import { type Plan, planSchema, subIssueSchema } from '../../domain/handoffs/handoffs.js';
import { LIMITS } from '../../domain/limits.js';
import { problemsIn } from '../../domain/schema.js';
import { invalidFile, readTextFile } from './text-file.js';
import { parseYaml } from './yaml.js';

const SHOWN_PROBLEMS = 20;

const graphSchema = z.strictObject({
  title: planSchema.shape.description,
  kind: planSchema.shape.kind,
  mayChange: planSchema.shape.mayChange,
  subIssues: z.array(z.strictObject(subIssueSchema.shape)).min(1).max(LIMITS.subIssues),
});

/** Reads a graph of sub-issues, in YAML or JSON, as the plan that it stands for. */
export async function readGraph(file: string): Promise<Plan> {
  const text = await readTextFile('the graph', file, LIMITS.graphBytes);
  // Every value is text, so `key: 1` and `title: 2.0` mean what was typed.
  const parsed = graphSchema.safeParse(parseYaml(text, file, 'text'));
  const problems = parsed.success ? graphProblems(parsed.data.subIssues) : problemsIn(parsed.error);
  if (parsed.success && problems.length === 0) {
    const { title, subIssues, kind, mayChange } = parsed.data;
    return { ...planOfGraph(title, subIssues), kind, mayChange };
  }
  throw invalidFile(file, 'graph', problems.slice(0, SHOWN_PROBLEMS));
}
