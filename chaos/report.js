const PLACES = {
  checkout: /^mid-checkout/,
  snapshot: /snapshot|checkpoint/,
  turn: /working|answered/,
  check: /^check$/,
  commit: /commit|fetch|branch/,
  merge: /merge/,
  gate: /gate/,
  blind: /blind/,
};
const SHOWN_BREACHES = 10;

const row = (label, cells) =>
  label.padEnd(28) + cells.map((cell) => String(cell).padStart(9)).join('');

function faultTable(faults) {
  const counted = (label, some) =>
    row(label, [
      ...Object.values(PLACES).map(
        (place) => some.filter(({ moment }) => place.test(moment)).length,
      ),
      some.length,
    ]);
  const kinds = [...new Set(faults.map(({ kind }) => kind))].toSorted((a, b) => a.localeCompare(b));
  return [
    row('Fault', [...Object.keys(PLACES), 'all']),
    ...kinds.map((kind) =>
      counted(
        kind,
        faults.filter((fault) => fault.kind === kind),
      ),
    ),
    counted('All', faults),
  ];
}

export function reportOf({ runs }, verdicts) {
  const calls = runs.flatMap((run) => run.calls);
  const count = (test) => calls.filter(test).length;
  const done = runs.filter(({ workflows }) => workflows[0].state === 'done');
  return [
    ...faultTable(runs.flatMap((run) => run.faults)),
    '',
    `Runs done: ${done.length} of ${runs.length}. Agent calls: ${calls.length}, of which ${count((call) => call.finished)} finished.`,
    `Answers that no worker lived to hear: ${count((call) => call.answered && !call.finished)}.`,
    `Readers that wrote: ${count((call) => call.scribbled)}. Children left with nohup: ${count((call) => call.child)}.`,
    '',
    ...verdicts.flatMap(({ number, promise, breaches }) => [
      `${number}. ${promise.padEnd(42)}${breaches.length === 0 ? 'kept' : `BROKEN (${breaches.length})`}`,
      ...breaches.slice(0, SHOWN_BREACHES).map((breach) => `     ${breach.split('\n')[0]}`),
    ]),
  ].join('\n');
}
