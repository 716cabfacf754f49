// The files in which the user and the repository define servers and hooks.
import { existsSync, readFileSync } from 'node:fs';
import { parse as parseToml } from 'smol-toml';
import { InputError } from '../domain/errors.js';
import { parseJson } from '../domain/json.js';
import { notUtf8, writtenText } from '../domain/written-text.js';
import type { Repository } from '../git/repository.js';
import { yamlAsText } from './markdown.js';

export type Entries = Record<string, unknown>;

/** The map at `keys`, or an empty one. */
export function mapAt(value: unknown, ...keys: string[]): Entries {
  if (typeof value !== 'object' || !value || Array.isArray(value)) return {};
  const [first, ...rest] = keys;
  return first === undefined ? (value as Entries) : mapAt((value as Entries)[first], ...rest);
}

function dataIn(text: string, file: string): unknown {
  if (file.endsWith('.json')) return parseJson(text) ?? yamlAsText(text);
  if (!file.endsWith('.toml')) return yamlAsText(text.replaceAll('\u00A0', ' '));
  try {
    return parseToml(text);
  } catch {
    return undefined;
  }
}

/** A parser's own message is left out, since it would quote a line that may hold a secret. */
function parsed(content: Uint8Array | string, file: string): unknown {
  const text = writtenText(content);
  if (text === undefined) throw notUtf8(file);
  const data = text.trim() ? dataIn(text, file) : {};
  if (data === undefined) throw new InputError(`Cannot read ${file}.`, 'Mend its syntax.');
  return data;
}

/** A file that is not there is empty. */
export const ownSettings = (file: string) =>
  existsSync(file) ? parsed(readFileSync(file), file) : {};

export async function settingsAt(repo: Repository, commit: string, file: string) {
  return parsed(await repo.git(['cat-file', 'blob', `${commit}:${file}`], { allow: [128] }), file);
}
