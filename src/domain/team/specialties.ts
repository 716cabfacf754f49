// What each member of a review panel looks for.
import type { Assignment } from '../handoffs/panel-handoffs.js';

const STANDARD: Record<string, string> = {
  correctness: 'Logic, edge cases and error paths: inputs for which the result is wrong.',
  security: 'Untrusted input, authority, secrets and unsafe defaults.',
  tests: 'Changed behaviour that no test reaches, and tests that cannot fail.',
  design: 'Fit with the code around it, duplication, and needless complexity.',
  compatibility: 'Callers, public interfaces, stored data and migrations.',
  concurrency: 'Races, retries, partial failure and leaked resources.',
  performance: 'Work and memory that grow with the input, and hot paths.',
  documentation: 'Docs, comments and messages that are now wrong or missing.',
};

/** One of these marks a list as a list of specialties, and not a description of the change. */
const USUAL = new Set([
  ...Object.keys(STANDARD),
  'accessibility',
  'a11y',
  'architecture',
  'docs',
  'edge cases',
  'error handling',
  'failure paths',
  'i18n',
  'maintainability',
  'naming',
  'observability',
  'privacy',
  'readability',
  'reliability',
  'style',
  'test coverage',
  'usability',
  'ux',
]);

const LEAD_IN = /^.*?(?::|\b(?:for|focus(?:ing|ed)? on)\b:?)\s+|^(?:review|check)\s+/i;
const DESCRIBES_A_CHANGE = /^(add|fix|improve|move|remove|rename|update)(s|e?d)? /i;
const BETWEEN_ITEMS = /[,;&\n]|(?<!\S)and(?!\S)/i;
const MOST_WORDS = 4;
const LONGEST_LIST = 500;

/** The items of "a, b and c", each once. */
export function itemsOf(list: string): string[] {
  const items = list
    .split(BETWEEN_ITEMS)
    .map((item) => item.trim().replaceAll(/^[-*] +|[.!]$/g, ''))
    .filter(Boolean);
  const lower = items.map((item) => item.toLowerCase());
  return items.filter((item, index) => lower.indexOf(item.toLowerCase()) === index);
}

/** The specialties that a request lists. None if it is any other text. */
export function specialtiesIn(request: string): string[] {
  if (request.length > LONGEST_LIST) return [];
  const items = itemsOf(request.trim().replace(LEAD_IN, ''));
  if (DESCRIBES_A_CHANGE.test(items[0] ?? '')) return [];
  const areShort = items.every((item) => item.split(/\s+/).length <= MOST_WORDS);
  return areShort && items.some((item) => USUAL.has(item.toLowerCase())) ? items : [];
}

function briefFor(specialty: string): string {
  const name = specialty.toLowerCase();
  return Object.hasOwn(STANDARD, name)
    ? `${STANDARD[name]}`
    : `The person asked for a review of: ${specialty}. Work out what can go wrong there in this change, and look for it.`;
}

/** Spreads the specialties over the seats, so that a small panel misses none. */
function deal(specialties: string[], seats: number): Assignment[] {
  return Array.from({ length: seats }, (_, seat) => {
    const own = specialties.filter((_each, index) => index % seats === seat);
    return { title: `Review for ${own.join(', ')}`, brief: own.map(briefFor).join('\n') };
  });
}

/** Those that were asked for come first. Seats that are left over share the other standard ones. */
export function reviewAssignments(size: number, asked: string[] = []): Assignment[] {
  const seats = Math.min(size, asked.length);
  const others = Object.keys(STANDARD).filter(
    (name) => !asked.some((each) => each.toLowerCase() === name),
  );
  return [...deal(asked, seats), ...deal(others, size - seats)];
}
