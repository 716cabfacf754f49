// What changed from one revision of a plan to the next.
import { diffArrays, diffWordsWithSpace } from 'diff';
import type { Plan } from '../../../../client/index.js';
import type { SubIssue } from '../../../../domain/handoffs/handoffs.js';
import { describeKind, MAY_CHANGE_TITLE } from '../../../../domain/render/proof-words.js';
import { lines } from '../../../../domain/text.js';

export interface Piece {
  value: string;
  added?: boolean;
  removed?: boolean;
}

/** Past this many edits, two texts are shown as one replacing the other. */
const MOST_EDITS = 200;

function subIssueText({ key, title, body, acceptance, owns, after, ...rest }: SubIssue): string {
  return lines(
    `\`${key}\` ${title}`,
    body,
    ...acceptance.map((fact) => `Accepted when: ${fact}`),
    `Owns ${owns.join(', ') || 'anything'}${after.length > 0 ? `; after ${after.join(', ')}` : ''}`,
    ...rest.startConditions.map((text) => `Starts when you confirm: ${text}`),
    ...rest.stopConditions.map((text) => `Stops for you if: ${text}`),
  );
}

/** Every part of a plan as a list of texts, so that all are drawn and compared alike. */
export function sectionsOf(plan: Plan): Record<string, string[]> {
  return {
    Goal: [plan.goal],
    Kind: plan.kind ? [describeKind(plan.kind)] : [],
    Steps: plan.steps.map(({ text }) => text),
    'Sub-issues': plan.subIssues.map(subIssueText),
    Acceptance: plan.acceptance,
    Risks: plan.risks,
    'Could be cut': plan.cuts.map(({ what, evidence }) => `${what}\n${evidence}`),
    'Stops for you if': plan.stopConditions,
    'Tests that must pass': plan.mustPass,
    [MAY_CHANGE_TITLE]: plan.mayChange ?? [],
    Questions: plan.questions.map((each) => `${each.text}\nDefault: ${each.default || 'none'}`),
  };
}

/** An item that was reworded, or nothing when the two have too little in common. */
function reworded(before: string, after: string): Piece[] | undefined {
  const pieces = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS });
  const kept = pieces?.filter(({ added, removed }) => !added && !removed) ?? [];
  const shared = kept.map(({ value }) => value).join('').length;
  return shared >= Math.min(before.length, after.length) / 2 ? pieces : undefined;
}

/** The items of both lists, each as the pieces that were kept, added and removed. */
export function compare(before: string[], after: string[]): Piece[][] {
  const items: Piece[][] = [];
  let gone: string[] = [];
  const drop = (count = gone.length) =>
    items.push(...gone.splice(0, count).map((value) => [{ value, removed: true }]));

  for (const { value: texts, added, removed } of diffArrays(before, after)) {
    if (removed) gone = [...gone, ...texts];
    else if (!added) {
      drop();
      items.push(...texts.map((value) => [{ value }]));
    } else {
      for (const value of texts) {
        const source = gone.findIndex((old) => reworded(old, value));
        if (source >= 0) drop(source);
        const old = source >= 0 ? gone.shift() : undefined;
        items.push((old !== undefined && reworded(old, value)) || [{ value, added: true }]);
      }
    }
  }
  drop();
  return items;
}
