export function reportOnLanding({ runs, positions }, verdicts) {
  const faults = runs.flatMap((run) => run.faults);
  return [
    ...faults
      .map(({ phase, moment, kind }) => `${phase.padEnd(11)}${moment.padEnd(22)}${kind}`)
      .toSorted((a, b) => a.localeCompare(b)),
    '',
    `Runs: ${runs.length}. Faults: ${faults.length}. Positions of branches that were looked at: ${positions.length}.`,
    '',
    ...verdicts.flatMap(({ promise, breaches }) => [
      `${promise.padEnd(42)}${breaches.length === 0 ? 'kept' : `BROKEN (${breaches.length})`}`,
      ...breaches.map((breach) => `     ${breach}`),
    ]),
  ].join('\n');
}
