// The report of `quintet eval`. The workflow takes only its types from here.
import * as z from 'zod';

const count = z.int().nonnegative();
const interval = z.tuple([z.number(), z.number()]);

const rate = z.object({
  count,
  of: count,
  interval: interval.describe("Wilson's 95% interval for the share, from 0 to 1"),
});

const typical = z.object({
  median: z.number(),
  interval: interval.nullable().describe('For the median, at 95% or more; null below six tasks'),
});

const resultSchema = z.object({
  run: z.string().describe("The run's id"),
  outcome: z
    .enum(['resolved', 'unresolved', 'unknown', 'stopped'])
    .describe('unknown: the tests gave no verdict. stopped: the budget ended'),
  why: z.string().nullable(),
  gate: z.string().nullable().describe('The kind of gate at which it needed a person'),
  outage: z
    .boolean()
    .describe('It needed a person since its model or this machine was out of order'),
  grade: z.string().nullable().describe("Its own proof's grade"),
  costUsd: z.number().nullable(),
  tokens: z.number(),
  seconds: z.number(),
});

const taskSchema = z.object({
  commit: z.string(),
  parent: z.string(),
  subject: z.string(),
  source: z.string().describe('Where its text is from: "message", or an issue such as "#12"'),
  tests: z.object({
    turnGreen: count,
    stayGreen: count,
    flaky: count.describe('These are not scored'),
    byExitCode: z.boolean().describe('No check lists its tests, so each whole check is one'),
  }),
  results: z.record(z.string(), resultSchema).describe('By arm'),
});

const armSchema = z.object({
  resolved: count,
  of: count.describe('The tasks on which every arm has a verdict'),
  interval: rate.shape.interval,
  costUsd: z.number().nullable().describe('For those tasks; null when no price was reported'),
  tokens: z.number(),
  seconds: z.number(),
  perTask: z.object({ costUsd: typical.nullable(), seconds: typical.nullable() }),
  neededPerson: z.record(z.string(), count).describe('By the kind of gate'),
  proved: rate.describe('Of its runs that were graded proved, on any task, those that resolved it'),
});

const comparisonSchema = z.object({
  arm: z.string(),
  against: z.string(),
  wins: count.describe('Tasks that only `arm` resolved'),
  losses: count.describe('Tasks that only `against` resolved'),
  outages: count.describe('Tasks that are left out, since an outage ended either run'),
  p: z.number().describe("McNemar's exact test, times the number of comparisons"),
  mayBeChance: z.boolean(),
});

export const evalReportSchema = z.object({
  tasks: z.array(taskSchema.extend({ counted: z.boolean() })),
  arms: z.record(z.string(), armSchema),
  comparisons: z.array(comparisonSchema),
  search: z.object({
    wanted: count,
    commits: count.describe('How many were looked at'),
    passedOver: z.record(z.string(), count).describe('By reason'),
    tried: z
      .array(z.object({ commit: z.string(), subject: z.string(), why: z.string() }))
      .describe('The latest of those that were passed over after their tests were run'),
  }),
  stoppedByBudget: z.boolean(),
  unconfined: z.array(z.string()).describe('What ran outside the sandbox, and could read answers'),
});

export type EvalReport = z.infer<typeof evalReportSchema>;
export type EvalTask = z.infer<typeof taskSchema>;
export type TrialResult = z.infer<typeof resultSchema>;
export type ArmReport = z.infer<typeof armSchema>;
export type Comparison = z.infer<typeof comparisonSchema>;
