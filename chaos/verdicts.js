// Judges a suite's evidence. A promise is a pure function of one trial, and yields its breaches.

function* checkoutUntouched({ user: { before, after } }) {
  for (const file of new Set([...Object.keys(before), ...Object.keys(after)])) {
    if (before[file] !== after[file]) yield `${file} was changed.`;
  }
}

function* nothingLeftRunning({ calls = [], strays }) {
  for (const { seat, overlaps } of calls) {
    if (overlaps.length > 0) yield `${seat} began while a process of an earlier turn was alive.`;
  }
  for (const { pid, command } of strays) yield `Process ${pid} was left running: ${command}`;
}

/** `strays` outlived `quintet down`. */
export function verdictsOn({ promises }, { trials, strays }) {
  const inEach = (check) =>
    trials.flatMap((trial) =>
      trial.lost ? [] : [...check(trial)].map((breach) => `${trial.id}: ${breach}`),
    );
  return Object.entries({
    'Every trial gets to its end': trials.flatMap(({ id, lost }) => (lost ? `${id}: ${lost}` : [])),
    ...Object.fromEntries(Object.entries(promises).map(([name, check]) => [name, inEach(check)])),
    "The user's checkout is never touched": inEach(checkoutUntouched),
    'Nothing is left running': [...inEach(nothingLeftRunning), ...nothingLeftRunning({ strays })],
  }).map(([promise, breaches]) => ({ promise, breaches }));
}
