import os from 'node:os';
import type { Environment } from '../domain/environment.js';

/** A container often runs as a user id that has no name, and sets no USER. */
export function userName(env: Partial<Environment>): string {
  try {
    return env.USER || env.LOGNAME || os.userInfo().username;
  } catch {
    return `uid-${process.getuid?.()}`;
  }
}
