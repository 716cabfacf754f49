import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { configSchema } from '../../src/domain/config.js';

const at = (file: string) => fileURLToPath(new URL(`../../${file}`, import.meta.url));
const published = JSON.parse(readFileSync(at('docs/quintet.schema.json'), 'utf8'));
const [, example = ''] = /```yaml\n([^]*?)```/.exec(
  readFileSync(at('docs/reference/configuration.md'), 'utf8'),
)!;

test('the published schema is current; if not, run `npm run schema`', () => {
  const current = execFileSync(process.execPath, [at('scripts/schema.js')], { env: {} });
  expect(published).toEqual(JSON.parse(current.toString()));
});

test.each([
  [example, true],
  ['{}', true],
  ['{ setup: false, limits: { freeDisk: 2GB, idle: 90S } }', true],
  ['agents: { a: { type: acp, command: [x, --acp] } }', true],
  ['agents: { a: { type: command } }', false],
  ['roles: { painter: {} }', false],
  ['limits: { idle: 90 }', false],
  ['check: []', false],
])('an editor and Quintet agree on %j', (text, valid) => {
  const byEditor = new Ajv({ strict: false }).validate(published, parse(text));
  expect([byEditor, configSchema.safeParse(parse(text)).success]).toEqual([valid, valid]);
});
