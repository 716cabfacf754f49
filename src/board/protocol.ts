// What passes between the board's server and its page. The page takes only types from here.
import * as z from 'zod';
import type { Delivery, Gate, Mark, Quintet, RunStatus, ShownRun } from '../client/index.js';
import { TEMPLATES } from '../domain/team/panel.js';
import type { Card } from './card.js';

export type { Card };

export const actionSchema = z.discriminatedUnion('do', [
  z.strictObject({
    do: z.literal('answer'),
    gate: z.string(),
    choice: z.string(),
    note: z.string().optional(),
    answers: z.record(z.string(), z.string()).optional(),
  }),
  z.strictObject({ do: z.literal('clear'), condition: z.string(), decision: z.string() }),
  z.strictObject({ do: z.literal('take'), attempt: z.int() }),
  z.strictObject({ do: z.literal('tell'), text: z.string() }),
  z.strictObject({
    do: z.enum(['land', 'sync']),
    acceptDoubts: z.boolean().optional(),
    onto: z.string().optional(),
  }),
  z.strictObject({ do: z.enum(['pause', 'resume', 'cancel']) }),
]);

/** Its content is in base64. A path would let the page name any file of this machine. */
const attachmentSchema = z
  .strictObject({ name: z.string(), content: z.string() })
  .transform(({ name, content }) => ({ name, bytes: Buffer.from(content, 'base64') }));

export const newRunSchema = z.strictObject({
  task: z.string(),
  repo: z.string(),
  checkpoints: z.string().optional(),
  base: z.string().optional(),
  agent: z.string().optional(),
  budget: z.number().optional(),
  budgetTokens: z.number().optional(),
  attach: z.array(attachmentSchema).optional(),
  quick: z.boolean().optional(),
  attempts: z.number().optional(),
  stopIf: z.array(z.string()).optional(),
  yes: z.boolean().optional(),
  split: z.boolean().optional(),
  panel: z.strictObject({ template: z.enum(TEMPLATES) }).optional(),
});

const commentSchema = z.strictObject({
  path: z.string(),
  line: z.int().optional(),
  endLine: z.int().optional(),
  text: z.string(),
  asOf: z.string(),
});

export const followUpSchema = z.strictObject({
  text: z.string(),
  at: z.array(commentSchema).optional(),
  amend: z.boolean().optional(),
});

const round = z.coerce.number().int().optional();
const flag = z.stringbool().optional();

export const changeQuerySchema = z.object({ round, own: flag });
export const logQuerySchema = z.object({ round, source: z.string().optional(), follow: flag });

export type Action = z.infer<typeof actionSchema>;
export type NewRun = z.input<typeof newRunSchema>;

export type FollowUp = z.infer<typeof followUpSchema>;

export interface Question {
  run: Pick<RunStatus, 'id' | 'description' | 'repo'>;
  gate: Gate;
  /** An answer is taken, but the run stays where it is. */
  paused?: boolean;
}

/** The branches that are on their way to one branch of one repository, in their order. */
export interface Queue {
  repo: string;
  onto: string;
  entries: (Pick<RunStatus, 'id' | 'description'> & { first: string; delivery: Delivery })[];
}

export interface Overview {
  /** The folder in which the board was started. */
  cwd: string;
  /** Whether runs that ended long ago may be left out. `/overview?all` has them. */
  mayHaveOlder: boolean;
  lacksWorker: boolean;
  /** What is wrong with the embedded services. */
  problems: string[];
  inbox: Question[];
  runs: Card[];
  queues: Queue[];
}

export interface RunView extends ShownRun {
  activities: Awaited<ReturnType<Quintet['activities']>>;
  temporalUrl: string | null;
}

export interface Patches {
  /** A file that is `tooLarge` has only the head of its patch. */
  files: { patch: string; tooLarge: boolean }[];
  /** True when further files were left out. */
  cut: boolean;
}

export interface Changes extends Patches {
  /** The files that it leads to, in which its lines are counted. */
  tree: string | null;
  marks: Mark[];
}

export interface Refusal {
  error: string;
  /** The name of the form's field that it is about. */
  field?: string;
  /** The embedded server is not running. */
  stopped?: boolean;
}
