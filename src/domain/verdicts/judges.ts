// A judge turns a tree into a verdict. These are the rules; workflows/stages/judges.ts does the work.
import type { Review } from '../handoffs/handoffs.js';
import { checksThat, type Verification } from './verification.js';

/** Each judge's verdict, under the judge's name. Every verdict names the tree that it is about. */
export interface Verdicts {
  review: Review & { tree: string };
  verification: Verification;
}

export type JudgeName = keyof Verdicts;

/** The judges of one group work at once. A group begins when all before it have passed. */
export type JudgeGroups = JudgeName[][];

type Judged = Partial<Verdicts> & { candidate?: { tree: string } };

const PASSES: { [Name in JudgeName]: (verdict: Verdicts[Name]) => boolean } = {
  review: ({ verdict }) => verdict === 'approved',
  verification: (verification) => checksThat('failed', verification).length === 0,
};

function hasPassed<Name extends JudgeName>(round: Judged, name: Name): boolean {
  const verdicts: Partial<Verdicts> = round;
  const verdict = verdicts[name];
  return verdict !== undefined && verdict.tree === round.candidate?.tree && PASSES[name](verdict);
}

/** Whether every judge has passed the very tree of the candidate. */
export function isSound(groups: JudgeGroups, round: Judged): boolean {
  return groups.flat().every((name) => hasPassed(round, name));
}

/** Those whose verdict is needed now. None, once the candidate has passed or failed. */
export function judgesDue(groups: JudgeGroups, round: Judged): JudgeName[] {
  const open = groups.find((group) => !isSound([group], round)) ?? [];
  return open.filter((name) => !round[name]);
}
