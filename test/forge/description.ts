// GitHub's published description of its REST API, as the judge of the stand-in's traffic.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Ajv } from 'ajv';
import formats from 'ajv-formats';

// oxlint-disable-next-line typescript/no-explicit-any -- it is 13 MB of JSON Schema
export type Json = any;

const file = createRequire(import.meta.url).resolve(
  '@octokit/openapi/generated/api.github.com.json',
);
const description: Json = JSON.parse(readFileSync(file, 'utf8'));

const ajv = new Ajv({ strict: false, logger: false, inlineRefs: false, code: { optimize: false } });
formats.default(ajv);

function resolved(node: Json): Json {
  const path: string[] | undefined = node?.$ref?.split('/').slice(1);
  return path ? resolved(path.reduce((inner, key) => inner[key], description)) : node;
}

const added = new Set<string>();

/** OpenAPI 3.0's dialect as plain JSON Schema. Only what is referred to is loaded. */
function plain(node: Json): Json {
  if (Array.isArray(node)) return node.map(plain);
  if (typeof node !== 'object' || node === null) return node;
  if (node.$ref) {
    const id = `github:${node.$ref.split('/').at(-1)}`;
    if (!added.has(id)) {
      added.add(id);
      ajv.addSchema(plain(resolved(node)), id, undefined, false);
    }
    return { $ref: id };
  }
  const { nullable, example: _example, discriminator: _discriminator, ...rest } = node;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, each]) => [key, plain(each)]));
  return nullable === true ? { anyOf: [schema, { type: 'null' }] } : schema;
}

const validators = new Map<Json, ReturnType<Ajv['compile']>>();

function problems(what: string, schema: Json, value: unknown): string[] {
  const validate = validators.get(schema) ?? ajv.compile(plain(schema));
  validators.set(schema, validate);
  return validate(value) ? [] : [`${what}: ${ajv.errorsText(validate.errors)}`];
}

function operationOf(route: string): Json {
  const [method = '', path = ''] = route.split(' ');
  const operation = description.paths[path]?.[method.toLowerCase()];
  if (!operation) throw new Error(`GitHub has no ${route}`);
  return operation;
}

const jsonIn = (carrier: Json) => resolved(carrier)?.content?.['application/json']?.schema;

/** Stricter than the description in one way: a name that it does not list is a problem. */
export function requestProblems(
  route: string,
  given: Record<string, string>,
  body: Json,
): string[] {
  const operation = operationOf(route);
  const declared: Json[] = (operation.parameters ?? []).map(resolved);
  const schema = jsonIn(operation.requestBody);
  const isLeftOut = body === undefined && !operation.requestBody?.required;
  return [
    ...Object.entries(given).flatMap(([name, text]) => {
      const parameter = declared.find((each) => each.name === name);
      if (!parameter) return `${route} takes no parameter ${name}`;
      const value = parameter.schema.type === 'integer' ? Number(text) : text;
      return problems(`${route} ${name}`, parameter.schema, value);
    }),
    ...Object.keys(body ?? {}).flatMap((name) =>
      schema?.properties[name] ? [] : `${route} takes no field ${name}`,
    ),
    ...(schema && !isLeftOut ? problems(route, schema, body) : []),
  ];
}

/** Rate limits and outages can meet any call, so the description does not list them with each. */
export function replyProblems(route: string, status: number, body: unknown): string[] {
  if (status === 302 && operationOf(route).responses[status]) return [];
  const general = [401, 403, 404].includes(status) || status >= 500;
  const schema =
    jsonIn(operationOf(route).responses[status]) ??
    (general ? description.components.schemas['basic-error'] : undefined);
  return schema ? problems(`${route} ${status}`, schema, body) : [`${route} never gives ${status}`];
}

const BLANKS: Record<string, unknown> = {
  'date-time': '2020-01-01T00:00:00Z',
  uri: 'https://github.invalid/',
  string: '',
  integer: 0,
  number: 0,
  boolean: false,
  array: [],
};

function completed(node: Json, given: Json): Json {
  const schema = resolved(node);
  if (given === null || (given === undefined && schema.nullable)) return null;
  if (schema.type !== 'object' || !schema.properties) {
    return given ?? schema.enum?.[0] ?? BLANKS[schema.format] ?? BLANKS[schema.type] ?? {};
  }
  const names = new Set<string>([...(schema.required ?? []), ...Object.keys(given ?? {})]);
  return Object.fromEntries(
    [...names].map((name) => {
      if (!schema.properties[name]) throw new Error(`GitHub's ${schema.title} has no ${name}`);
      return [name, completed(schema.properties[name], given?.[name])];
    }),
  );
}

/** One of the description's objects: these fields, and a blank for each other that it requires. */
export function instanceOf(name: string, fields: object): Json {
  return completed(description.components.schemas[name], fields);
}
