// The rules of OpenAI's Structured Outputs guide, at their narrowest: those for fine-tuned models.

interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: unknown;
  items?: Schema;
  anyOf?: Schema[];
  definitions?: Record<string, Schema>;
  $ref?: string;
}

const KEYWORDS =
  'type description enum properties required additionalProperties items anyOf definitions $ref';
const MOST_LEVELS = 10;

function faultsAt(schema: Schema, place: string, level: number): string[] {
  const { type, properties = {}, required = [], items, anyOf = [], definitions, $ref } = schema;
  const is = (name: string) => [type].flat().includes(name);
  const keys = Object.keys(schema);
  const faults = [
    ...keys.filter((key) => !KEYWORDS.split(' ').includes(key)).map((key) => `has ${key}`),
    !type && !$ref && anyOf.length === 0 && 'has no type',
    $ref && keys.length > 1 && 'has keywords beside $ref',
    level > MOST_LEVELS && 'is nested too deeply',
    is('array') && !items && 'has no items',
    is('object') && schema.additionalProperties !== false && 'allows other properties',
    Object.keys(properties).toSorted().join() !== required.toSorted().join() &&
      'does not require exactly its properties',
  ];
  return [
    ...faults.flatMap((fault) => (fault ? `${place} ${fault}` : [])),
    ...Object.entries({ ...properties, ...definitions, ...(items && { '[]': items }) }).flatMap(
      ([name, inner]) => faultsAt(inner, `${place}.${name}`, level + 1),
    ),
    ...anyOf.flatMap((choice) => faultsAt(choice, place, level)),
  ];
}

/** Why strict mode would refuse a schema. */
export function strictModeFaults(schema: Schema): string[] {
  const atRoot = schema.type === 'object' && !schema.anyOf ? [] : ['$ is not an object'];
  return [...atRoot, ...faultsAt(schema, '$', 1)];
}
