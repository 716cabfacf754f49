// A plan that was made elsewhere: Markdown, or Quintet's own plan as JSON or YAML.
import * as z from 'zod';
import { InputError } from '../../domain/errors.js';
import { NOTHING_EARLIER, planFromTask } from '../../domain/follow-up/earlier.js';
import { type Plan, planSchema } from '../../domain/handoffs/handoffs.js';
import { LIMITS } from '../../domain/limits.js';
import { problemsIn } from '../../domain/schema.js';
import { oneLine } from '../../domain/text.js';
import { invalidFile, readTextFile } from './text-file.js';
import { parseYaml } from './yaml.js';

/** A file, which is stdin for `-`, or the plan itself. */
export type PlanSource = string | { text: string };

export interface GivenPlan {
  plan: Plan;
  /** The plan as it was written, which may list stop conditions. */
  markdown?: string;
}

const SHOWN_PROBLEMS = 20;
const FRONT_MATTER = /^---\n[^]*?\n---\n/;

const { steps } = planSchema.shape;

/** A person need not number the steps. */
const numbered = (given: unknown) =>
  Array.isArray(given)
    ? given.map((step: unknown, index) =>
        typeof step === 'string' ? { id: `s${index + 1}`, text: step } : step,
      )
    : given;

const dataSchema = z.strictObject({ ...planSchema.shape, steps: z.preprocess(numbered, steps) });

/** Stdin has no name to tell by. */
function isData(name: string, text: string): boolean {
  if (/\.(md|markdown)$/i.test(name)) return false;
  const hasKeys = ['description', 'steps'].every((key) => new RegExp(`^${key}:`, 'm').test(text));
  // Markdown may have those keys in its front matter, or in a block of code.
  const isMarkdown = /\n(```|~~~)/.test(text) || FRONT_MATTER.test(text);
  const isJson = /^(```json\s*)?\{/.test(text);
  return (
    /\.(json|ya?ml)$/i.test(name) || isJson || (hasKeys && (!isMarkdown || text.startsWith('```')))
  );
}

function fromData(name: string, text: string): Plan {
  const data = parseYaml(text, name, 'text');
  const parsed = dataSchema.safeParse(data);
  if (parsed.success) return parsed.data;
  if (z.object({ title: z.string(), subIssues: z.array(z.unknown()) }).safeParse(data).success) {
    throw new InputError(`${name} is a graph of sub-issues.`, 'Give it to --graph.');
  }
  throw invalidFile(name, 'plan', problemsIn(parsed.error).slice(0, SHOWN_PROBLEMS));
}

/** Its first line that says more than "Plan". */
function titleOf(markdown: string): string {
  const titles = markdown
    .replace(FRONT_MATTER, '')
    .split('\n')
    .map((line) =>
      line
        .replaceAll(/^[\s#>*-]+|\*\*/g, '')
        .replace(/^(implementation )?plan\s*([:–—-]\s|:?\s*$)/i, '')
        .replace(/^(context|overview|summary|goal):?\s*$/i, ''),
    );
  return oneLine(titles.find((line) => /\p{L}/u.test(line)) ?? markdown, 100);
}

/** It is kept word for word, because cutting it into steps could lose what stands between them. */
function fromMarkdown(markdown: string): Plan {
  return {
    ...planFromTask('', NOTHING_EARLIER),
    description: titleOf(markdown),
    goal: markdown,
    steps: [{ id: 's1', text: 'Carry out the plan above, all of it and no more.' }],
    acceptance: ['All that the plan asks is done, and what it says to verify holds.'],
  };
}

export async function readPlan(source: PlanSource): Promise<GivenPlan> {
  const isFile = typeof source === 'string';
  const name = isFile && source !== '-' ? source : 'The plan';
  const given = isFile ? await readTextFile('the plan', source, LIMITS.handoffBytes) : source.text;
  if (Buffer.byteLength(given) > LIMITS.handoffBytes) {
    throw new InputError(`The plan is over ${LIMITS.handoffBytes} bytes.`, 'Shorten it.');
  }
  const text = given.replaceAll(/\r\n?/g, '\n').trim();
  if (!text) throw new InputError(`${name} is empty.`, 'Write the plan, or leave out --plan.');
  return isData(name, text)
    ? { plan: fromData(name, text) }
    : { plan: fromMarkdown(text), markdown: text };
}
