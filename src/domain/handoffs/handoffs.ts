// What each role hands to the next. The descriptions reach the agents as JSON Schema.
import * as z from 'zod';
import { LIMITS } from '../limits.js';
import { list, optional, text } from './fields.js';

const id = text.max(80);

const cuts = list(z.object({ what: text, evidence: text })).describe(
  'Parts of the task that duplicate existing code or are premature, each with its evidence',
);

const remember = list(
  z.object({
    text: text.max(500).describe('The preference, as a rule that stands alone'),
    quote: text.max(500).describe("The person's own words"),
    scope: z.enum(['user', 'project']),
  }),
).describe('Lasting preferences that the person stated. Usually empty');

export const explorationSchema = z.object({
  summary: text.describe('How the code that the task touches works today'),
  locations: list(z.object({ path: text, why: text })),
  conventions: list(text),
  anomalies: list(text),
  impact: list(text),
  cuts,
});

const conditions = list(text.max(LIMITS.conditionChars)).refine(
  (texts) => texts.length <= LIMITS.stopConditions,
  `at most ${LIMITS.stopConditions}`,
);

export const subIssueSchema = z.object({
  // It becomes part of an id, a folder and a branch, and git reserves the ending `.lock`.
  key: text
    .regex(/^[A-Za-z0-9][\w-]{0,39}$/, 'use up to 40 letters, digits, hyphens and underscores')
    .refine((key) => key !== 'lock' && key !== 'lead', 'this name is reserved; choose another'),
  title: text.max(200),
  body: optional(z.string().trim().max(LIMITS.noteChars)),
  acceptance: list(text),
  owns: list(text.max(300)).refine((globs) => globs.length <= 50, 'at most 50 globs'),
  after: list(text),
  stopConditions: conditions,
  startConditions: conditions,
});

export const PLAN_KINDS = ['fix', 'feature', 'refactor', 'docs', 'chore'] as const;

export const planSchema = z.object({
  description: text
    .max(200)
    .regex(/^[^\r\n]*$/, 'must be one line')
    .describe('One line that names the change'),
  kind: optional(z.enum(PLAN_KINDS)).describe(
    'A fix or a feature needs a test that is red before it',
  ),
  goal: text,
  steps: z.array(z.object({ id, text })).min(1),
  acceptance: z.array(text).min(1).describe('Observable facts that hold when the work is done'),
  questions: list(
    z.object({
      id,
      text,
      default: optional(z.string().trim()).describe('The answer you recommend'),
    }),
  ),
  risks: list(text),
  cuts,
  stopConditions: list(text.max(LIMITS.conditionChars)).describe(
    'Points where only a person may decide to go on',
  ),
  mustPass: list(text).describe('Parts of the ids of tests that must be green, even if red now'),
  mayChange: list(text).describe(
    'Parts of the ids of existing tests whose expectations the task changes',
  ),
  subIssues: list(subIssueSchema).describe('Empty, unless your brief says that you may split'),
});

export const implementationSchema = z.object({
  summary: text,
  steps: list(
    z.object({ id, status: z.enum(['done', 'blocked', 'skipped']), note: optional(z.string()) }),
  ).describe('One entry for every step of the plan'),
  evidence: list(z.object({ command: text, exitCode: z.int() })),
  fixes: list(
    z.object({ finding: id, status: z.enum(['fixed', 'deviated', 'disputed']), note: z.string() }),
  ).describe('One entry for every open finding'),
  commitMessage: optional(z.string().trim()).describe('For the whole change since the base'),
  stopCondition: optional(z.object({ id, situation: text })),
  needs: list(z.object({ path: text, why: text })).describe(
    'Files that a sub-issue does not own, and cannot do without',
  ),
  remember,
});

/** For an implementer whose plan states no kind. */
export const implementationWithKindSchema = implementationSchema.extend({
  // An agent of the first release may mean something else by this name.
  kind: z
    .preprocess((given) => PLAN_KINDS.find((kind) => kind === given), planSchema.shape.kind)
    .describe(planSchema.shape.kind.description ?? ''),
});

/** For an implementer whose task is its own plan. */
export const unplannedImplementationSchema = implementationWithKindSchema.extend({
  needsPlan: optional(z.string().trim()).describe(
    'Why the task is too large or too unclear to do with no plan. Usually null',
  ),
});

/** For an implementer whose task is the comments of a review. */
export const repliesField = {
  replies: list(z.object({ id, text })).describe("An answer to each of the task's comments"),
};

export const reviewSchema = z.object({
  verdict: z.enum(['approved', 'needs_changes', 'blocked']),
  summary: text,
  checklist: list(z.object({ item: z.int().min(1), pass: z.boolean(), note: z.string().trim() })),
  findings: list(
    z.object({
      id: id.describe('The same in every review for the same defect, and never reused'),
      path: text,
      line: optional(z.int()),
      problem: text,
      fix: text,
      why: text,
    }),
  ).describe('Every defect that is open now'),
  rulings: list(z.object({ on: text, accepted: z.boolean(), why: text })).describe(
    "Rulings on the implementer's answers (by finding id) and on vanished tests (by test id)",
  ),
  wrongTests: list(
    z.object({ test: text, quote: text.describe("The plan's own words"), why: text }),
  ).describe("The tester's red tests that contradict the plan. Usually empty"),
  nits: list(text),
  docs: optional(z.object({ needChange: z.boolean(), why: text })).describe(
    'Required in a combined review; otherwise null',
  ),
  remember,
});

export const testerSchema = z.object({
  summary: optional(z.string().trim()).transform((summary) => summary ?? ''),
});

export const planVerdictSchema = z.object({
  approve: z.boolean(),
  feedback: optional(z.string().trim()),
});

/** An agent that answers every reviewer's turn with a review names no attempt, which is valid. */
export const tieBreakSchema = z.object({
  attempt: optional(z.int()).describe('The number of the best attempt'),
  why: optional(z.string().trim()),
});

export type Exploration = z.infer<typeof explorationSchema>;
/** A field that is younger than the first release is absent from what that stored. */
type Stored<Handoff, Later extends keyof Handoff> = Omit<Handoff, Later> &
  Partial<Pick<Handoff, Later>>;

export type Plan = Stored<z.infer<typeof planSchema>, 'kind' | 'mayChange'>;
export type PlanKind = (typeof PLAN_KINDS)[number];
export type SubIssue = z.infer<typeof subIssueSchema>;
export type Question = Plan['questions'][number];
export type Implementation = z.infer<typeof implementationSchema> &
  Partial<z.infer<z.ZodObject<typeof repliesField>>> &
  Partial<Pick<z.infer<typeof unplannedImplementationSchema>, 'needsPlan' | 'kind'>>;
export type Review = Stored<z.infer<typeof reviewSchema>, 'wrongTests'>;
export type TesterReport = z.infer<typeof testerSchema>;
export type Finding = Review['findings'][number];
