import { writeFileSync } from 'node:fs';
import type { RunRecord } from '../client/index.js';
import { messageOf, QuintetError } from '../domain/errors.js';
import { printable } from '../domain/text.js';

export function saveReport(file: string, { spec, report }: RunRecord): void {
  if (report === null) {
    throw new QuintetError(
      `${spec.id} has no report. Only a panel that is done has one.`,
      `See what it has: quintet show ${spec.id}`,
    );
  }
  try {
    writeFileSync(file, printable(report));
  } catch (error) {
    throw new QuintetError(
      `The report could not be saved (${messageOf(error)}).`,
      `Try: quintet show ${spec.id} --out FILE`,
    );
  }
}
