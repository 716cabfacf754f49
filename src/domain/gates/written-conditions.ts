// The stop conditions that people write: in a task, in an issue, or with --stop-if.
import {
  checkLength,
  type Draft,
  draftsIn,
  MENTION,
  PLAN,
  refusal,
  TASK,
} from './conditions-markdown.js';
import { LIMITS } from '../limits.js';

export interface WrittenCondition {
  id: string;
  text: string;
  cleared: boolean;
}

/** A stop condition in an issue. Ticking its box does not clear it. */
export interface IssueCondition {
  id: string;
  text: string;
  ticked: boolean;
  line: number;
}

/** A warning for a task that speaks of stop conditions in a way that gave none. */
export function unreadNotice(task: string, read: number, name = TASK): string[] {
  if (read > 0 || !MENTION.test(task)) return [];
  const line = task.slice(0, task.search(MENTION)).split('\n').length;
  return [
    `Line ${line} of ${name} mentions stop conditions, but none was read. They must be a list under "## Stop conditions".`,
  ];
}

/** Checks them as a set, and gives an id to each that has none. */
function numbered(drafts: Draft[]): (Draft & { id: string })[] {
  const surplus = drafts[LIMITS.stopConditions];
  if (surplus) {
    throw refusal(
      surplus.place,
      `a run may have ${LIMITS.stopConditions} stop conditions.`,
      'Merge some, or split the task.',
    );
  }

  const taken = new Map<string, string>();
  for (const { id, place, text } of drafts) {
    if (!text) throw refusal(place, 'this stop condition has no text.', 'Say when to stop.');
    checkLength(text, place);
    const first = id && taken.get(id);
    if (first) {
      throw refusal(place, `the id ${id} is also on ${first.toLowerCase()}.`, 'Change one.');
    }
    if (id) taken.set(id, place);
  }

  let count = 0;
  const freshId = (): string => (taken.has(`sc-${++count}`) ? freshId() : `sc-${count}`);
  return drafts.map((draft) => ({ ...draft, id: draft.id ?? freshId() }));
}

/** The conditions of the run's issue, task and Markdown plan, then one for each `--stop-if` text. */
export async function readStopConditions(
  task: string,
  extra: string[],
  ofIssue: IssueCondition[] = [],
  plan = '',
): Promise<WrittenCondition[]> {
  const given = extra.map((text, index): Draft => ({
    place: `--stop-if number ${index + 1}`,
    text: text.trim(),
    cleared: false,
  }));
  const filed = ofIssue.map(({ id, text, line }): Draft => ({
    place: `Line ${line} of the issue`,
    id,
    text,
    cleared: false,
  }));
  const written = [...(await draftsIn(task, TASK)), ...(await draftsIn(plan, PLAN))];
  const drafts = [...filed, ...written, ...given];
  return numbered(drafts).map(({ id, text, cleared }) => ({ id, text, cleared }));
}

export async function conditionsInIssue(body: string, name: string): Promise<IssueCondition[]> {
  const drafts = numbered(await draftsIn(body, name));
  return drafts.map(({ id, text, cleared, line = 0 }) => ({ id, text, ticked: cleared, line }));
}
