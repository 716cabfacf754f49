// What the members of a panel and their lead hand off.
import * as z from 'zod';
import { list, optional, text } from './fields.js';

export const assignmentsSchema = z.object({
  assignments: z.array(z.object({ title: text.max(200), brief: text.max(4000) })),
});

const disagreements = list(z.object({ with: text.describe('A seat'), about: text })).describe(
  "Where you hold a teammate's claim to be wrong, with your evidence",
);

const researchSchema = z.object({
  summary: text,
  findings: list(
    z.object({
      claim: text,
      sources: z.array(text).min(1).describe('path:line, a commit or a URL'),
    }),
  ),
  tradeoffs: list(text),
  openQuestions: list(text),
  disagreements,
});

const panelReviewSchema = z.object({
  summary: text,
  findings: list(
    z.object({
      path: text,
      line: optional(z.int().min(1)).describe(
        'In the file as it is now; null only for a deleted file',
      ),
      severity: z.enum(['blocker', 'major', 'minor']),
      problem: text,
      evidence: text,
      fix: text,
    }),
  ),
  disagreements,
});

const experimentSchema = z.object({
  summary: text,
  verdict: z.enum(['supported', 'refuted', 'inconclusive']),
  evidence: list(z.object({ supports: z.boolean(), command: optional(text), observation: text })),
  disagreements,
});

export const conclusionSchema = z.object({
  summary: text,
  items: list(
    z.object({
      ids: z.array(text).min(1),
      stands: z.boolean().describe('False when the evidence is against it'),
      text,
    }),
  ),
  tradeoffs: list(text),
  openQuestions: list(text),
});

export const MEMBER_SCHEMAS = {
  research: researchSchema,
  review: panelReviewSchema,
  debug: experimentSchema,
};

export type Assignment = z.infer<typeof assignmentsSchema>['assignments'][number];
export type Research = z.infer<typeof researchSchema>;
type Experiment = z.infer<typeof experimentSchema>;
export type Conclusion = z.infer<typeof conclusionSchema>;
/** `unlocated`: the numbers of the findings that point at no real line. */
export type PanelReview = z.infer<typeof panelReviewSchema> & { unlocated?: number[] };
export type Contribution = Research | PanelReview | Experiment;
