// What a schema tells an agent or a person.
import * as z from 'zod';

export function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  return z.toJSONSchema(schema, { target: 'draft-7', io: 'input' });
}

/** Zod's complaints, each as `path: problem`. */
export function problemsIn(error: z.ZodError): string[] {
  return error.issues.map(({ path, message }) => {
    const problem = message.replace(/^Invalid input: (.+), received undefined$/, 'is missing; $1');
    return path.length === 0 ? problem : `${z.core.toDotPath(path)}: ${problem}`;
  });
}
