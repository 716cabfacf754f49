// Cost, disk use, and what `gc` removes.
import bytes from 'bytes';
import type { Collected, CostReport, CostTotal, DiskUse } from '../../client/index.js';
import { lines, paragraphs, plural, someOf } from '../../domain/text.js';
import { bytesOf } from '../../domain/upkeep/retention.js';
import { colour } from '../terminal.js';
import { dollars, list, table } from './parts.js';

const LISTED_RUNS = 10;

const size = (count: number) => bytes.format(count, { unitSeparator: ' ', decimalPlaces: 1 }) ?? '';

const numberTable = (rows: string[][]) => table(rows, { numbers: true });

function price({ costUsd, unpricedTurns }: CostTotal): string {
  if (costUsd === null) return 'unknown';
  return `${unpricedTurns > 0 ? 'at least ' : ''}${dollars(costUsd)}`;
}

export function costView(report: CostReport): string {
  const { turns, unpricedTurns, unfinishedTurns, since } = report;
  const count = (number: number) => number.toLocaleString('en');
  const by = (title: string, totals: Partial<Record<string, CostTotal>>) =>
    numberTable([
      [title, 'COST', 'TURNS', 'TOKENS IN', 'TOKENS OUT'],
      ...Object.entries(totals as Record<string, CostTotal>).map(([name, total]) => [
        name,
        price(total),
        ...[total.turns, total.inputTokens, total.outputTokens].map(count),
      ]),
    ]);
  const unknown = lines(
    unpricedTurns > 0 &&
      `The cost of ${plural(unpricedTurns, 'turn')} is unknown: the agent reported no price.`,
    unfinishedTurns > 0 &&
      `Not counted: ${plural(unfinishedTurns, 'turn')} under way, or cut short with no report.`,
  );
  const period = since ? ` since ${new Date(since).toLocaleString('sv').slice(0, 16)}` : '';
  if (turns === 0) return lines(`No turn has ended${period || ' yet'}.`, unknown);
  return paragraphs(
    by('DAY', report.byDay),
    by('REPOSITORY', report.byRepository),
    by('ROLE', report.byRole),
    by('MODEL', report.byModel),
    lines(
      `${colour.bold(`Total${period}: ${price(report)}`)}, for ${plural(turns, 'turn')} (${count(report.inputTokens)} tokens in, ${count(report.outputTokens)} out)`,
      unknown && colour.yellow(unknown),
    ),
  );
}

export function diskView({ bytes: total, byKind, byRun }: DiskUse): string {
  const kinds = Object.entries(byKind).filter(([, count]) => count > 0);
  const runs = byRun.slice(0, LISTED_RUNS);
  if (kinds.length === 0) return 'Quintet keeps nothing on this disk.';
  return paragraphs(
    numberTable([
      ['KIND', 'SIZE'],
      ...kinds.map(([kind, count]) => [kind.replace('setAside', 'set aside'), size(count)]),
    ]),
    runs.length > 0 &&
      numberTable([
        ['LARGEST RUNS', 'STATE', 'SIZE'],
        ...runs.map((run) => [run.id, run.state ?? 'unknown', size(run.bytes)]),
      ]),
    `${colour.bold(`Total: ${size(total)}`)}. To see what can go: ${colour.cyan('quintet gc --dry-run')}`,
  );
}

/** A line for each title. Shared entries are named by their hashes, so they are only counted. */
function grouped<Entry extends Collected['removed'][number]>(
  entries: Entry[],
  remark: (entry: Entry) => string = () => '',
): string[] {
  const keyOf = (entry: Entry) => entry.kind + remark(entry);
  const firsts = new Map(entries.map((entry) => [keyOf(entry), entry]));
  return [...firsts].map(([key, first]) => {
    const group = entries.filter((entry) => keyOf(entry) === key);
    const total = bytesOf(group);
    const names = group.map(({ name }) => name);
    const which = ['checkouts', 'logs', 'checkpoints', 'records'].includes(first.kind)
      ? `${first.kind} of ${someOf(names, 5)}`
      : `${first.kind}, ${plural(group.length, 'entry', 'entries')}`;
    return `${which}${total > 0 ? ` (${size(total)})` : ''}${remark(first)}`;
  });
}

export function collectedView({ dryRun, freedBytes, removed, kept, failed, notices }: Collected) {
  return paragraphs(
    list(dryRun ? 'To remove' : 'Removed', grouped(removed)),
    list(
      'Kept',
      grouped(kept, ({ why }) => `: ${why}`),
    ),
    list(
      'Failed',
      failed.map(({ kind, name, error }) => `${kind} of ${name}: ${error}`),
    ),
    lines(...notices),
    removed.length === 0
      ? 'There is nothing that can be removed.'
      : `${dryRun ? 'That would free' : 'Freed'} ${size(freedBytes)}.`,
  );
}
