// What a follow-up knows of the work before it. Its judges see the whole branch, so they need this.
import type { Plan } from '../handoffs/handoffs.js';
import { clip, oneLine } from '../text.js';
import type { Doubt } from '../verdicts/proof.js';

export interface Earlier extends Pick<Plan, 'kind' | 'mustPass'> {
  /** What each run before it was to do, the oldest first. */
  goals: string[];
  /** What the person told those runs. */
  said: string[];
  mayChange: string[];
  /** A tester's, which no later run can test again. */
  doubts: Doubt[];
}

export const NOTHING_EARLIER: Earlier = {
  goals: [],
  said: [],
  mustPass: [],
  mayChange: [],
  doubts: [],
};

/** The plan of a run that has no planner. */
export function planFromTask(task: string, { kind, mustPass, mayChange }: Earlier): Plan {
  return {
    description: oneLine(
      task
        .split('\n', 1)
        .join()
        .replace(/^#+\s+/, ''),
      100,
    ),
    goal: clip(task, 2000),
    steps: [{ id: 's1', text: 'Do what the task asks, and no more.' }],
    acceptance: ['What the task asks is done.'],
    kind,
    mustPass,
    mayChange,
    questions: [],
    risks: [],
    cuts: [],
    stopConditions: [],
    subIssues: [],
  };
}

/** The proof is of the whole branch, so a fix stays a fix when a later plan only adds its docs. */
export function withEarlier(plan: Plan, earlier?: Earlier): Plan {
  if (!earlier) return plan;
  const needsTest = earlier.kind === 'fix' || earlier.kind === 'feature';
  const mayChange = [...new Set([...earlier.mayChange, ...(plan.mayChange ?? [])])];
  const mustPass = [...new Set([...earlier.mustPass, ...plan.mustPass])];
  return { ...plan, kind: needsTest ? earlier.kind : plan.kind, mayChange, mustPass };
}
