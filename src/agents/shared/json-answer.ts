// Finds the hand-off in an answer that is text.
import { parseJson } from '../../domain/json.js';

/** Bounds the work on text that opens many objects and closes none. */
const MOST_FALSE_STARTS = 50;

/** The index after the brace that closes the one at `start`. */
function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === '"') quoted = !quoted;
    else if (quoted) at += char === '\\' ? 1 : 0;
    else if (char === '{') depth++;
    else if (char === '}' && --depth === 0) return at + 1;
  }
  return undefined;
}

function objectsIn(text: string): object[] {
  const found: object[] = [];
  const opening = /\{\s*"/g;
  for (let falseStarts = 0; falseStarts < MOST_FALSE_STARTS;) {
    const start = opening.exec(text)?.index;
    if (start === undefined) break;
    const end = endOfObject(text, start);
    if (end === undefined) {
      falseStarts++;
      continue;
    }
    opening.lastIndex = end;
    // Code or prose may only look like JSON.
    const object = parseJson<object>(text.slice(start, end));
    if (object) found.push(object);
  }
  return found;
}

/**
 * The last JSON object with the keys that the schema requires, fenced or not. Failing that, the
 * last one at all, so that the agent can be told what is wrong with it.
 */
export function handOffIn(answer: string, schema: Record<string, unknown>): object | undefined {
  const required = (schema.required ?? []) as string[];
  const objects = objectsIn(answer);
  return objects.findLast((object) => required.every((key) => key in object)) ?? objects.at(-1);
}
