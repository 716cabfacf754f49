// What the runs have cost, and what they take on the disk.
import type { CostReport, DiskUse } from '../../../client/index.js';
import type { Usage as Spent } from '../../../domain/run/turns/usage.js';
import { plural } from '../../../domain/text.js';
import { useLive } from '../api/live.js';
import { amountOf, costOf, folderName, labelOf, sizeOf, tokensInAndOut } from '../format.js';
import { type Meter, Meters } from '../parts/meters.js';
import { Loading } from '../parts/states.js';
import { hrefOf } from '../route.js';
import { costMeter } from '../run/cost.js';

const DAYS = 30;
const LISTED = 6;
const EVERY_MS = { cost: 10_000, disk: 300_000 };

/** The local dates, the earliest first. The first is only partly within the time. */
function lastDays(): string[] {
  const now = new Date();
  return Array.from({ length: DAYS + 1 }, (_, index) => {
    const day = Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - DAYS + index);
    return new Date(day).toISOString().slice(0, 10);
  });
}

function Days({ report }: { report: CostReport }) {
  const days = lastDays().map((day) => {
    const spent = report.byDay[day];
    return {
      day,
      amount: spent ? amountOf(spent, report) : 0,
      text: (spent && costOf(spent)) || 'nothing',
    };
  });
  const dearest = days.reduce((most, each) => (each.amount > most.amount ? each : most));
  return (
    <figure class="days">
      <ol aria-label="Cost by day">
        {days.map(({ day, amount, text }) => (
          <li key={day} title={`${day}: ${text}`}>
            <i style={{ height: `${(100 * amount) / (dearest.amount || 1)}%` }} />
          </li>
        ))}
      </ol>
      <figcaption class="row spread small">
        <span>{days[0]?.day}</span>
        {dearest.amount > 0 && <span>At most {dearest.text} a day</span>}
        <span>Today</span>
      </figcaption>
    </figure>
  );
}

function Parts({ title, rows, whole }: { title: string; rows: Meter[]; whole: number }) {
  if (rows.length === 0) return null;
  return (
    <section>
      <h3>{title}</h3>
      <Meters rows={rows} whole={whole} />
    </section>
  );
}

function Spending({ report }: { report: CostReport }) {
  const { turns, unpricedTurns, unfinishedTurns } = report;
  const by = (title: string, parts: Record<string, Spent>, nameOf: (key: string) => string) => (
    <Parts
      title={Object.keys(parts).length > LISTED ? `${title}, the ${LISTED} dearest` : title}
      rows={Object.entries(parts)
        .filter(([, part]) => costOf(part))
        .slice(0, LISTED)
        .map(([key, part]) => costMeter(nameOf(key), part, report))}
      whole={amountOf(report, report)}
    />
  );
  const lacks = [
    report.costUsd !== null &&
      unpricedTurns > 0 &&
      `${plural(unpricedTurns, 'turn')} with no price`,
    unfinishedTurns > 0 && plural(unfinishedTurns, 'unfinished turn'),
  ].filter(Boolean);
  return (
    <>
      <div>
        <p class="figure">{turns === 0 ? 'Nothing' : costOf(report) || 'Not reported'}</p>
        <small>
          {plural(turns, 'turn')}, {tokensInAndOut(report)}.
          {lacks.length > 0 && ` The sum lacks ${lacks.join(' and ')}.`}
        </small>
      </div>
      <Days report={report} />
      {by('By role', report.byRole, labelOf)}
      {by('By repository', report.byRepository, folderName)}
      {by('By model', report.byModel, String)}
    </>
  );
}

function Disk({ use: { bytes: whole, byKind, byRun } }: { use: DiskUse }) {
  const meter = (label: Meter['label'], amount: number) => ({
    label,
    amount,
    text: sizeOf(amount),
  });
  const kinds = Object.entries(byKind)
    .filter(([, bytes]) => bytes > 0)
    .sort(([, a], [, b]) => b - a);
  const runs = byRun.slice(0, LISTED).map(({ id, state, bytes }) => ({
    ...meter(state ? <a href={hrefOf('runs', id)}>{id}</a> : id, bytes),
    title: id,
  }));
  return (
    <>
      <div>
        <p class="figure">{sizeOf(whole)}</p>
        <small>
          To see what can be freed: <code>quintet gc --dry-run</code>
        </small>
      </div>
      <Parts
        title="By kind"
        rows={kinds.map(([kind, bytes]) => meter(labelOf(kind), bytes))}
        whole={whole}
      />
      <Parts title="The largest runs" rows={runs} whole={byRun[0]?.bytes ?? 0} />
    </>
  );
}

export function Usage() {
  const cost = useLive<CostReport>(`/cost?since=${DAYS}d`, EVERY_MS.cost);
  const disk = useLive<DiskUse>('/disk', EVERY_MS.disk);
  return (
    <div class="page usage">
      <section class="card padded stack loose" aria-label="Cost">
        <h2>Cost, in the last {DAYS} days</h2>
        {cost.data ? <Spending report={cost.data} /> : <Loading problem={cost.failure?.message} />}
      </section>
      <section class="card padded stack loose" aria-label="Disk">
        <h2>Disk, on this machine</h2>
        {disk.data ? <Disk use={disk.data} /> : <Loading problem={disk.failure?.message} />}
      </section>
    </div>
  );
}
