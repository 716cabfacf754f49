// What passes between the board's server and its page. The page takes only types from here.
import * as z from 'zod';
import type { Gate, Quintet, RunStatus, ShownRun } from '../client/index.js';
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
  z.strictObject({ do: z.literal('tell'), text: z.string() }),
  z.strictObject({ do: z.enum(['land', 'sync']), acceptDoubts: z.boolean().optional() }),
  z.strictObject({ do: z.enum(['pause', 'resume', 'cancel']) }),
]);

export const newRunSchema = z.strictObject({
  task: z.string(),
  repo: z.string(),
  checkpoints: z.string().optional(),
  base: z.string().optional(),
  agent: z.string().optional(),
  budget: z.number().optional(),
  stopIf: z.array(z.string()).optional(),
  yes: z.boolean().optional(),
  split: z.boolean().optional(),
  panel: z.strictObject({ template: z.enum(TEMPLATES) }).optional(),
});

export const followUpSchema = z.strictObject({ text: z.string() });

export type Action = z.infer<typeof actionSchema>;
export type NewRun = z.infer<typeof newRunSchema>;

export interface Question {
  run: Pick<RunStatus, 'id' | 'description' | 'repo'>;
  gate: Gate;
}

export interface Overview {
  /** The folder in which the board was started. */
  cwd: string;
  lacksWorker: boolean;
  /** What is wrong with the embedded services. */
  problems: string[];
  inbox: Question[];
  runs: Card[];
}

export interface RunView extends ShownRun {
  activities: Awaited<ReturnType<Quintet['activities']>>;
  temporalUrl: string | null;
}

export interface Changes {
  /** A file that is `tooLarge` has only the head of its patch. */
  files: { patch: string; tooLarge: boolean }[];
  /** True when further files were left out. */
  cut: boolean;
}

export interface Refusal {
  error: string;
  /** The embedded server is not running. */
  stopped?: boolean;
}
