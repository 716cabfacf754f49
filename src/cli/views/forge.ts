import { forgeName } from '../../domain/forge/forge.js';
import { allowances } from '../../domain/forge/authority.js';
import type { RunStatus } from '../../domain/run/status.js';
import { lines, paragraphs } from '../../domain/text.js';
import { colour } from '../terminal.js';
import { heading, list } from './parts.js';

export function authorityView(status: RunStatus): string {
  const source = status.github?.source;
  const name = forgeName(status.github?.type);
  return list(`Allowed on ${name}${source ? `, for ${source}` : ''}`, allowances(status));
}

export function driftView({ id, github }: RunStatus): string {
  if (!github?.drift) return '';
  return lines(
    list(`The description of ${github.drift.url} has drifted`, github.drift.reasons),
    `Quintet has not edited it. A draft to replace it: ${colour.cyan(`quintet show ${id}`)}`,
  );
}

/** Not wrapped, so that it can be copied. */
export function draftView({ github }: RunStatus): string {
  if (!github?.drift) return '';
  const { url, title, body } = github.drift;
  return paragraphs(heading(`A new description for ${url}`), title, body);
}
