import { type Explanation, InputError, QuintetError } from '../domain/errors.js';
import { interactive } from './terminal.js';

/** Throws unless the person says yes. With no terminal to ask on, the error is `otherwise`. */
export async function confirmRemoval(message: string, otherwise: Explanation): Promise<void> {
  if (!interactive) throw new InputError(...otherwise);
  const { confirm } = await import('@clack/prompts');
  if ((await confirm({ message, output: process.stderr })) !== true) {
    throw new QuintetError('Nothing was removed.', 'To remove it, ask again and say yes.');
  }
}
