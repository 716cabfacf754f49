/** Undefined for text that is not JSON. The type is the caller's word, and is not checked. */
export function parseJson<T>(text: string): T | undefined {
  try {
    return JSON.parse(text) as T;
  } catch {
    return undefined;
  }
}

export const jsonBytes = (value: unknown) => new TextEncoder().encode(JSON.stringify(value)).length;
