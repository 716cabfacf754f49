import { appendFileSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { LogReader, LogWriter } from '../../src/store/run-log.js';
import { scratchDir } from '../support/scratch.js';

function openLog() {
  const file = path.join(scratchDir(), 'log.jsonl');
  const reader = new LogReader(file);
  async function readNew(): Promise<string[]> {
    const texts = [];
    for await (const { text } of reader.read()) texts.push(text);
    return texts;
  }
  return { file, writer: new LogWriter(file, 'test', (text) => text), readNew };
}

test('each read gives the new entries, also those that span several chunks', async () => {
  const { writer, readNew } = openLog();
  const long = '日本語'.repeat(30_000);
  writer.write('text', long);
  writer.write('text', 'second');
  expect(await readNew()).toEqual([long, 'second']);
  writer.write('text', 'third');
  expect(await readNew()).toEqual(['third']);
});

test('a line that was cut inside a character costs no later entry', async () => {
  const { file, writer, readNew } = openLog();
  appendFileSync(file, Buffer.from('{"text":"✓').subarray(0, -2));
  writer.write('text', 'first');
  expect(await readNew()).toEqual(['first']);
  writer.write('text', 'second');
  expect(await readNew()).toEqual(['second']);
});

test("a line that another writer left unfinished costs none of this one's entries", async () => {
  const { file, writer, readNew } = openLog();
  writer.write('text', 'first');
  appendFileSync(file, '{"text":"cut o');
  expect(await readNew()).toEqual(['first']);
  writer.write('text', 'second');
  writer.write('text', 'third');
  expect(await readNew()).toEqual(['second', 'third']);
  expect(readFileSync(file, 'utf8')).not.toContain('\n\n');
});
