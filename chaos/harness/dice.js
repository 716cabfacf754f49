import { createHash } from 'node:crypto';

/** Choices that follow from the seed. */
export function dice(seed) {
  let throws = 0;
  const below = (limit) =>
    createHash('sha256').update(`${seed}/${throws++}`).digest().readUInt32BE() % limit;
  const pick = (list) => list[below(list.length)];

  /**
   * Up to `count` traps, such as `{ 'check.2': 'worker' }`: a kill of the worker when the check runs
   * for the second time. `moments` says how often each is sure to be passed.
   */
  function traps(count, moments, faults) {
    const free = Object.entries(moments).flatMap(([moment, passes]) =>
      Array.from({ length: passes }, (_, index) => `${moment}.${index + 1}`),
    );
    const chosen = {};
    for (let left = count; left > 0 && free.length > 0; left--) {
      chosen[free.splice(below(free.length), 1)[0]] = pick(faults);
    }
    return chosen;
  }
  return { below, pick, traps };
}
