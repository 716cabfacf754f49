// A model must not use an attachment to hand agents what the sandbox hides from them.
import { realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import { readBytes } from '../files/text-file.js';
import { resolveFolder, withHome } from '../repository/local.js';
import { imageTypeOf } from './media-type.js';

/** Gives the files' whole paths. Each is an image, or in the repository, which agents can read anyway. */
export async function attachableByModel(
  files: string[],
  { dir, root, env }: { dir: string; root: string; env: Environment },
) {
  const whole = files.map((file) => path.resolve(resolveFolder(dir, env), withHome(file, env)));
  for (const file of whole) {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
      throw new InputError(`The attachment ${file} is not a file.`, 'Check the path.');
    }
    if (realpathSync(file).startsWith(root + path.sep)) continue;
    if (imageTypeOf(await readBytes('the attachment', file, LIMITS.attachmentBytes))) continue;
    throw new InputError(
      `${file} is outside the repository and is no image, so only the person may attach it.`,
      'Put what matters of it in the task.',
    );
  }
  return whole;
}
