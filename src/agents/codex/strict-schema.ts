// Codex sends the hand-off's schema as it is, in OpenAI's strict mode, which refuses most of JSON
// Schema. This keeps the shape, and says the rest in words: the caller validates the answer anyway.
import { mapValues } from '../../domain/map-values.js';

type Schema = Record<string, unknown>;

const KEPT = ['type', 'enum', '$ref'];
/** Which of these are accepted depends on the model, so none is sent. */
const IN_WORDS = [
  'minLength',
  'maxLength',
  'pattern',
  'format',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minItems',
  'maxItems',
  'default',
];

const convertEach = (schemas: unknown) => mapValues(schemas as Record<string, Schema>, convert);

function descriptionOf(schema: Schema): string {
  const limits = IN_WORDS.filter((keyword) => keyword in schema)
    // Zod bounds every integer by the largest safe one.
    .filter((keyword) => Math.abs(Number(schema[keyword])) !== Number.MAX_SAFE_INTEGER)
    .map((keyword) => `${keyword}: ${JSON.stringify(schema[keyword])}`);
  const said = typeof schema.description === 'string' ? schema.description : '';
  return limits.length > 0 ? `${said} (${limits.join(', ')})`.trim() : said;
}

/**
 * Every property becomes required, so a field that may be left out must also take null or have a
 * value that says nothing. Throws for what strict mode cannot express, such as a free-form map.
 */
export function strictSchema(schema: Schema): Schema {
  if (schema.type !== 'object') throw new Error('A strict schema must describe an object.');
  return convert(schema, 'the hand-off');
}

function convert(schema: Schema, place: string): Schema {
  // Draft 7 wraps a reference in this.
  const [only, ...others] = (schema.allOf ?? []) as Schema[];
  if (only && others.length === 0) return convert(only, place);

  const strict = Object.fromEntries(Object.entries(schema).filter(([key]) => KEPT.includes(key)));
  const description = descriptionOf(schema);
  if (description && !schema.$ref) strict.description = description;
  if ('const' in schema) strict.enum = [schema.const];
  if (schema.definitions) strict.definitions = convertEach(schema.definitions);

  const choices = (schema.anyOf ?? schema.oneOf) as Schema[] | undefined;
  if (choices) strict.anyOf = choices.map((choice) => convert(choice, place));
  const types = [schema.type].flat();
  if (types.includes('array')) strict.items = convert((schema.items ?? {}) as Schema, `${place}[]`);
  if (types.includes('object') && schema.properties) {
    strict.properties = convertEach(schema.properties);
    strict.required = Object.keys(schema.properties);
    strict.additionalProperties = false;
  }

  const shapeless = !schema.type && !choices && !schema.$ref;
  if (shapeless || (types.includes('object') && !schema.properties)) {
    throw new Error(`A strict schema cannot express ${place}, which has no fixed shape.`);
  }
  return strict;
}
