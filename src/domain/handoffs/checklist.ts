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
