import { statSync } from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { TestResult } from '../../domain/verdicts/check.js';
import { messageOf, QuintetError } from '../../domain/errors.js';
import { isInside, readText } from '../files.js';

const REPORT_LIMIT_MB = 32;
const ID_CHARS = 500;
const MESSAGE_CHARS = 2000;

const resultSchema = z.object({
  id: z.string(),
  status: z.enum(['passed', 'failed', 'skipped']),
  message: z.string().optional(),
});

/** Reads a probe's report. A last line without its newline was cut off by a kill. */
export function parseProbeReport(text: string): TestResult[] {
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => resultSchema.parse(JSON.parse(line)));
}

/** Makes results bounded, free of the checkout's path, and unique: a repeated id gets `(2)`. */
export function tidyResults(results: TestResult[], checkout: string): TestResult[] {
  const clean = (text: string) =>
    stripVTControlCharacters(text).replaceAll(`${checkout}/`, '').replaceAll(checkout, '.');
  const counts = new Map<string, number>();
  return results.map(({ id: raw, status, message }) => {
    const name = clean(raw)
      .replace(/\p{Cc}+/gu, ' ')
      .slice(0, ID_CHARS);
    let id = name;
    for (let count = counts.get(name) ?? 1; counts.has(id); counts.set(name, count)) {
      id = `${name} (${++count})`;
    }
    counts.set(id, 1);
    if (status !== 'failed' || !message) return { id, status };
    return { id, status, message: clean(message).trim().slice(0, MESSAGE_CHARS) };
  });
}

/** The results in `files`, or null when there is no file. Names one that it cannot read. */
export function collectResults(
  files: string[],
  parse: (text: string) => TestResult[],
  checkout: string,
): TestResult[] | null {
  if (files.length === 0) return null;
  if (files.reduce((bytes, file) => bytes + statSync(file).size, 0) > REPORT_LIMIT_MB * 2 ** 20) {
    throw new QuintetError(
      `The test reports are larger than ${REPORT_LIMIT_MB} MB.`,
      'Split the check.',
    );
  }
  const results = files.toSorted().flatMap((file) => {
    try {
      return parse(readText(file) ?? '');
    } catch (error) {
      const name = isInside(checkout, file) ? path.relative(checkout, file) : file;
      const [why, hint] =
        error instanceof QuintetError
          ? [error.problem, error.hint]
          : [`cannot be read: ${messageOf(error)}`, 'Have the runner write JUnit XML there.'];
      throw new QuintetError(`The test report ${name} ${why}`, hint);
    }
  });
  return tidyResults(results, checkout);
}
