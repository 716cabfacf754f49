// A sub-issue's id is its lead's id, a dot and its key.

/** The ids of a run's leads, from the top down, and its own. */
export function lineOf(id: string): string[] {
  return id.split('.').map((_, index, keys) => keys.slice(0, index + 1).join('.'));
}

export function rootOf(id: string): string {
  return lineOf(id)[0] ?? id;
}
