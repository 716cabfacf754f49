// A diff that may have been cut short, so that a parser would refuse it, as lines to colour.
export interface DiffLine {
  kind: 'added' | 'removed' | 'kept' | 'note';
  text: string;
}

const KINDS: Partial<Record<string, DiffLine['kind']>> = {
  '+': 'added',
  '-': 'removed',
  ' ': 'kept',
};

/** From the first hunk on, since whoever shows these names the file. */
export function diffLines(diff: string): DiffLine[] {
  const hunks = diff.slice(Math.max(diff.search(/^@@ /m), 0)).trimEnd();
  return hunks.split('\n').map((text) => ({ kind: KINDS[text.charAt(0)] ?? 'note', text }));
}
