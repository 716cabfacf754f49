// A host is a home, because that is where the checkouts are: a new disk is a new host.
import { randomBytes } from 'node:crypto';
import os from 'node:os';
import { readJson, writeJson } from './files.js';
import type { Home } from './home.js';

/** Undefined until a worker has run in this home. */
export function hostNameOf(home: Home): string | undefined {
  return readJson<{ name: string }>(home.path('host.json'))?.name;
}

export function nameHost(home: Home): string {
  const known = hostNameOf(home);
  if (known) return known;
  const machine = os
    .hostname()
    .replace(/\..*/, '')
    .replaceAll(/[^\w-]/g, '-')
    .slice(0, 40);
  const name = `${machine}-${randomBytes(4).toString('hex')}`;
  writeJson(home.path('host.json'), { name });
  return name;
}
