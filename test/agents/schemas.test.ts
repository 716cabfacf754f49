// Hand-offs on their way to a model and back.
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import * as z from 'zod';
import { strictSchema } from '../../src/agents/codex/strict-schema.js';
import { handOffIn } from '../../src/agents/shared/json-answer.js';
import * as handoffs from '../../src/domain/handoffs/handoffs.js';
import * as panelHandoffs from '../../src/domain/handoffs/panel-handoffs.js';
import { jsonSchemaOf } from '../../src/domain/schema.js';
import { strictModeFaults } from '../support/strict-mode.js';
import { SCHEMA } from './setting.js';

const { planSchema } = handoffs;
const strict = (schema: z.ZodType) => strictSchema(jsonSchemaOf(schema));

describe("OpenAI's strict mode", () => {
  // A schema added to those files is tested without being listed here.
  const all = { ...handoffs, ...panelHandoffs, ...panelHandoffs.MEMBER_SCHEMAS };
  const schemas = Object.entries<unknown>(all).filter(
    (entry): entry is [string, z.ZodType] => entry[1] instanceof z.ZodObject,
  );

  test.each(schemas)('accepts %s only once it is converted', (_, schema) => {
    expect(strictModeFaults(jsonSchemaOf(schema))).not.toEqual([]);
    expect(strictModeFaults(strict(schema))).toEqual([]);
    expect(strict(schema).required).toEqual(Object.keys(jsonSchemaOf(schema).properties as object));
  });

  test('limits become words, and what was optional can be null', () => {
    expect(strict(planSchema).properties).toMatchObject({
      description: { description: expect.stringMatching(/^One line.*maxLength: 200/) },
      risks: { anyOf: [{ type: 'array' }, { type: 'null' }] },
    });
  });

  test('fields named as keywords, unions and recursion survive', () => {
    const node: z.ZodType = z.object({ default: z.int(), pattern: z.array(z.lazy(() => node)) });
    const kinds = z.discriminatedUnion('type', [
      z.object({ type: z.literal('a'), node }),
      z.object({ type: z.literal('b') }),
    ]);
    const converted = strict(z.object({ kinds }));
    expect(strictModeFaults(converted)).toEqual([]);
    expect(Object.values(converted.definitions as object)).toMatchObject([
      { required: ['default', 'pattern'] },
    ]);
  });

  test.each([z.record(z.string(), z.string()), z.unknown()])('a free shape is refused', (notes) => {
    expect(() => strict(z.object({ notes }))).toThrow('cannot express notes');
  });
});

describe('a hand-off in text', () => {
  test('is found whatever it holds, bare or fenced, among prose and other objects', () => {
    const prose = fc.constantFrom('', 'Done: "it works', 'if (a) { b }', '{"other": 1}', '```');
    const output = fc.record({ summary: fc.string({ unit: 'grapheme' }), more: fc.jsonValue() });
    fc.assert(
      fc.property(prose, output, prose, fc.boolean(), (before, given, after, fenced) => {
        const json = JSON.stringify(given, null, fenced ? 2 : 0);
        const text = [before, fenced ? `\`\`\`json\n${json}\n\`\`\`` : json, after].join('\r\n');
        expect(handOffIn(text, SCHEMA)).toEqual(JSON.parse(json));
      }),
    );
  });

  test.each([
    ['{"summary":"draft"} No: {"summary":"final"}', { summary: 'final' }],
    ['{"wrong":1}', { wrong: 1 }],
    ['{"summary": {"inner": 1},}', undefined],
    ['{"summary": "cut off', undefined],
    ['All good.', undefined],
  ])('%s is %j', (text, expected) => {
    expect(handOffIn(text, SCHEMA)).toEqual(expected);
  });
});
