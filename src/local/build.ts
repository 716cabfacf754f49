import { QuintetError } from '../domain/errors.js';
import { inPackage } from '../domain/package.js';
import { readJson } from '../store/files.js';
import type { LocalOptions } from './options.js';

export interface Build {
  version: string;
  id: string;
}

export function buildOf({ buildFile = inPackage('dist/build.json') }: LocalOptions): Build {
  const build = readJson<Build>(buildFile);
  if (build) return build;
  throw new QuintetError(`Quintet is not built: ${buildFile} is missing.`, 'Run `npm run build`.');
}

/**
 * Whether a running worker may stay. One of a later version does, because its runs may not replay
 * on older code.
 */
export async function mayKeepRunning(running: Build, own: Build): Promise<boolean> {
  if (running.version === own.version) return running.id === own.id;
  const { default: isLater } = await import('semver/functions/gt.js');
  return isLater(running.version, own.version);
}
