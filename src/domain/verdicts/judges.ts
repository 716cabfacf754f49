// A judge turns a tree into a verdict. These are the rules; workflows/stages/judges.ts does the work.
import type { Finding, Review } from '../handoffs/handoffs.js';
import { type ProofVerdict, secretsVerdict } from './proof.js';
import { checksThat, type CheckVerdict, type Verification } from './verification.js';

/** Each judge's verdict, under the judge's name. Every verdict names the tree that it is about. */
export interface Verdicts {
  review: Review & { tree: string };
  verification: Verification;
  proof: ProofVerdict;
}

export type JudgeName = keyof Verdicts;

/** The judges of one group work at once. A group begins when all before it have passed. */
export type JudgeGroups = JudgeName[][];

type Judged = Partial<Verdicts> & { candidate?: { tree: string } };

/** What the implementer must answer for in the next round. */
export type Feedback = { findings: Finding[]; checks: CheckVerdict[] };

interface Rules<Verdict> {
  passes(verdict: Verdict): boolean;
  feedback(verdict: Verdict): Partial<Feedback>;
}

const RULES: { [Name in JudgeName]: Rules<Verdicts[Name]> } = {
  review: {
    passes: ({ verdict }) => verdict === 'approved',
    feedback: ({ findings }) => ({ findings }),
  },
  verification: {
    passes: (verification) => checksThat('failed', verification).length === 0,
    feedback: (verification) => ({ checks: checksThat('failed', verification) }),
  },
  proof: {
    passes: (proof) => secretsVerdict(proof).length === 0,
    feedback: (proof) => ({ checks: secretsVerdict(proof) }),
  },
};

export const JUDGE_NAMES = Object.keys(RULES) as JudgeName[];

function hasPassed<Name extends JudgeName>(round: Judged, name: Name): boolean {
  const verdict = (round as Partial<Verdicts>)[name];
  if (!verdict) return false;
  return verdict.tree === round.candidate?.tree && RULES[name].passes(verdict);
}

export function feedbackIn(verdicts: Partial<Verdicts>): Feedback {
  const all = JUDGE_NAMES.map(<Name extends JudgeName>(name: Name) => {
    const verdict = verdicts[name];
    return verdict ? RULES[name].feedback(verdict) : {};
  });
  return {
    findings: all.flatMap(({ findings = [] }) => findings),
    checks: all.flatMap(({ checks = [] }) => checks),
  };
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
