import type { Environment } from '../domain/environment.js';
import { findBubblewrap } from './linux/bubblewrap.js';
import { findSeatbelt } from './macos/seatbelt.js';
import type { Sandbox } from './sandbox.js';

/** `fault` says why there is none, and what would mend that. */
export type Found = { sandbox: Sandbox; fault?: never } | { sandbox?: never; fault: string };

export async function findSandbox(env: Environment): Promise<Found> {
  const find = { linux: findBubblewrap, darwin: findSeatbelt }[process.platform as string];
  const found = (await find?.(env)) ?? `Quintet has no sandbox for ${process.platform}`;
  return typeof found === 'string' ? { fault: found } : { sandbox: found };
}

/** Tries a sandbox once for each PATH. A fault is not remembered, since a person may mend it. */
export function sandboxFinder(): (env: Environment) => Promise<Found> {
  const working = new Map<string | undefined, Found>();
  return async (env) => {
    const found = working.get(env.PATH) ?? (await findSandbox(env));
    if (found.sandbox) working.set(env.PATH, found);
    return found;
  };
}
