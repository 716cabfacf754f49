import { setImmediate as settled } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { Capacity } from '../../../src/activities/host/capacity.js';

const { signal } = new AbortController();

function host() {
  const capacity = new Capacity({ runs: Infinity, turns: Infinity, checks: Infinity });
  const running = new Map<string, () => void>();
  return {
    ask: (name: string, company: 'shared' | 'alone', until = signal) =>
      void capacity.take('checks', until, company).then(
        (free) => running.set(name, free),
        () => {},
      ),
    /** Ends these, and gives the names of those that run then. */
    after: async (...names: string[]) => {
      for (const name of names) {
        running.get(name)!();
        running.delete(name);
      }
      await settled();
      return [...running.keys()];
    },
  };
}

test('a check that must run alone waits for those before it, and later ones wait for it', async () => {
  const { ask, after } = host();
  for (const name of ['a', 'b', 'lone', 'c']) ask(name, name === 'lone' ? 'alone' : 'shared');
  expect([await after(), await after('a'), await after('b'), await after('lone')]).toEqual([
    ['a', 'b'],
    ['b'],
    ['lone'],
    ['c'],
  ]);
});

test('one that is cancelled while it waits holds up no other', async () => {
  const { ask, after } = host();
  const cancel = new AbortController();
  ask('a', 'shared');
  ask('lone', 'alone', cancel.signal);
  ask('b', 'shared');
  cancel.abort();
  expect(await after()).toEqual(['a', 'b']);
});
