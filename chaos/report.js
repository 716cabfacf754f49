const SHOWN_BREACHES = 10;

const faultsOf = ({ evidence }) => evidence.trials.flatMap(({ faults }) => faults);

function faultTable(results) {
  const columns = [...results.map(({ name }) => name), 'all'];
  const row = (label, cells) =>
    label.padEnd(28) +
    cells.map((cell, at) => String(cell).padStart(Math.max(columns[at].length, 4) + 2)).join('');
  const counted = (label, count) => {
    const counts = results.map(count);
    return row(label, [...counts.map((each) => each || '-'), counts.reduce((a, b) => a + b, 0)]);
  };
  const kinds = new Set(results.flatMap(faultsOf).map(({ kind }) => kind));
  return [
    row('Fault', columns),
    ...[...kinds]
      .toSorted((a, b) => a.localeCompare(b))
      .map((kind) => counted(kind, (it) => faultsOf(it).filter((f) => f.kind === kind).length)),
    counted('All faults', (result) => faultsOf(result).length),
    counted('Trials', ({ evidence }) => evidence.trials.length),
  ];
}

function verdictLines({ name, suite, evidence, verdicts }) {
  const whole = evidence.trials.filter(({ lost }) => !lost);
  return [
    '',
    `${name}: ${suite.summary(whole)}`,
    ...verdicts.flatMap(({ promise, breaches }) => [
      `  ${promise.padEnd(52)}${breaches.length === 0 ? 'kept' : `BROKEN (${breaches.length})`}`,
      ...breaches.slice(0, SHOWN_BREACHES).map((breach) => `      ${breach.split('\n')[0]}`),
    ]),
  ];
}

export const reportOf = (results) =>
  [...faultTable(results), ...results.flatMap(verdictLines)].join('\n');
