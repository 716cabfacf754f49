const STANDARD_ITEMS = [
  'Every acceptance criterion is met.',
  'Each changed function has been run.',
  'Edge cases are handled.',
  'The change follows the conventions of the code around it.',
  'There is no unsafe pattern.',
  'There are no unexplained magic values.',
  'No TODO dodges a problem.',
  'There are no guards for impossible cases.',
  'There is no dead code, and there are no stubs.',
];

/** The review's items. Item `n` is at index `n - 1`; the configured ones follow the standard nine. */
export function checklistWith(extraItems: string[]): string[] {
  return [...STANDARD_ITEMS, ...extraItems];
}

const QUICK_ITEMS = [1, 4, 5, 7];

/** What a review must answer. A quick one keeps the configured items, which are the project's rules. */
export function itemsAsked(extraItems: string[], quick: boolean): { item: number; text: string }[] {
  return checklistWith(extraItems)
    .map((text, index) => ({ item: index + 1, text }))
    .filter(({ item }) => !quick || QUICK_ITEMS.includes(item) || item > STANDARD_ITEMS.length);
}
