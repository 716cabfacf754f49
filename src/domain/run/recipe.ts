// How a run's plan comes about, and which judges there are. It is fixed when the run starts.
import type { JudgeGroups, JudgeName } from '../verdicts/judges.js';

export interface Recipe {
  /** Whether an explorer reports to the planner. */
  explore: boolean;
  /** The task is the first plan, and a planner comes only if that will not do. */
  plan?: 'task';
  /** While the task is the plan, that needs no approval, and the review is short. */
  quick?: true;
  judges: JudgeGroups;
  /** One turn of the implementer's is the whole run: nothing is judged, and nothing committed. */
  bare?: true;
  /** Whether a tester writes tests beside the implementer. */
  tester?: boolean;
  /** The first turn waits for no check, and a reader's not for the set-up either. */
  startsAtOnce?: true;
}

/** A spec with no recipe has the standard one. Runs in flight rely on that, so it never changes. */
export function recipeOf({ recipe, sequential }: { recipe?: Recipe; sequential: boolean }): Recipe {
  const judges: JudgeGroups = sequential
    ? [['review'], ['verification']]
    : [['review', 'verification']];
  return recipe ?? { explore: true, judges };
}

export const hasJudge = (spec: Parameters<typeof recipeOf>[0], name: JudgeName) =>
  recipeOf(spec).judges.flat().includes(name);

/** The recipe of a run that starts today. */
export function newRecipe({
  sequential,
  tester,
  quick,
}: {
  sequential: boolean;
  tester: boolean;
  quick?: boolean;
}): Recipe {
  const judges: JudgeGroups = sequential
    ? [['review'], ['verification', 'proof']]
    : [['review', 'verification', 'proof']];
  return {
    explore: true,
    judges,
    tester,
    startsAtOnce: true,
    ...(quick && { plan: 'task', quick }),
  };
}

/** What an eval measures the team against. */
export const BARE_RECIPE: Recipe = {
  explore: false,
  plan: 'task',
  quick: true,
  judges: [],
  bare: true,
  startsAtOnce: true,
};
