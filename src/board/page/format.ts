import { hasEnded, type Position } from '../../domain/run/status.js';
import type { Usage } from '../../domain/run/turns/usage.js';

/** The first formatter that a page makes takes tens of milliseconds, which the first view may not need. */
function lazy<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

const compact = lazy(() => new Intl.NumberFormat('en', { notation: 'compact' }));

const SPELLINGS = new Map([
  ['github', 'Forge'],
  ['sub_issue', 'Sub-issue'],
  ['setAside', 'Set aside'],
  ['setups', 'Set-ups'],
]);

/** A name from the data, such as `stop_condition`, as a label. */
export const labelOf = (name: string) =>
  SPELLINGS.get(name) ??
  name.replaceAll(/[_-]/g, ' ').replace(/^./, (first) => first.toUpperCase());

export const folderName = (path: string) =>
  (path.split('/').findLast(Boolean) ?? path).replace(/(?<=.)\.git$/, '');

const tokensOf = ({ inputTokens, outputTokens }: Usage) => inputTokens + outputTokens;

/** A part's size in a chart: its price, or its tokens if nothing in the whole has a price. */
export const amountOf = (part: Usage, whole: Usage) =>
  whole.costUsd === null ? tokensOf(part) : (part.costUsd ?? 0);

/** The price, or the tokens when the agent gave no price, or nothing. */
export function costOf(usage: Usage): string {
  if (usage.costUsd !== null) return `$${usage.costUsd.toFixed(2)}`;
  return tokensOf(usage) > 0 ? `${compact().format(tokensOf(usage))} tokens` : '';
}

const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export function sizeOf(bytes: number): string {
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.floor(Math.log10(rounded || 1) / 3);
  return `${Number((rounded / 1000 ** power).toPrecision(3))} ${UNITS[power]}`;
}

export const tokensInAndOut = ({ inputTokens, outputTokens }: Usage) =>
  `${compact().format(inputTokens)} tokens in, ${compact().format(outputTokens)} out`;

const clock = lazy(
  () => new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' }),
);
const calendar = lazy(
  () => new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' }),
);

export const timeOf = (at: string) => clock().format(new Date(at));
export const dateOf = (at: string) => calendar().format(new Date(at));

/** The address, if it is one that a link may lead to. */
export const webAddress = (url: unknown) =>
  typeof url === 'string' && /^https?:\/\//i.test(url) ? url : undefined;

/** Null while the run goes on. */
export const endOf = (run: Pick<Position, 'state'>) =>
  hasEnded(run) ? `The run has ended (${run.state}).` : null;
