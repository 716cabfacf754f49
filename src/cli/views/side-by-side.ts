// A run's attempts, a column each.
import {
  type Cell,
  type Column,
  type Fact,
  FACTS,
  type SideBySide,
} from '../../domain/attempts/side-by-side.js';
import { lines, oneLine, paragraphs } from '../../domain/text.js';
import { colour, terminalWidth } from '../terminal.js';
import { fields, heading, list, prose } from './parts.js';

const TONES = { good: 'green', warn: 'yellow', bad: 'red' } as const;
const ROWS = Object.keys(FACTS) as Fact[];
const LABEL_WIDTH = Math.max(...Object.values(FACTS).map((label) => label.length));
const WIDEST_CELL = 36;
const GAP = '  ';

const titleOf = ({ number }: Column) => `Attempt ${number}`;
const textOf = ({ text }: Cell) => oneLine(text, WIDEST_CELL);
const widthOf = (column: Column) =>
  Math.max(titleOf(column).length, ...ROWS.map((row) => textOf(column.cells[row]).length));

function table(columns: Column[]): string {
  const line = (label: string, cell: (column: Column) => [string, (text: string) => string]) => {
    const cells = columns.map((column) => {
      const [text, paint] = cell(column);
      return paint(text) + ' '.repeat(widthOf(column) - text.length);
    });
    return ['', colour.dim(label.padEnd(LABEL_WIDTH)), ...cells].join(GAP).trimEnd();
  };
  return lines(
    line('', (column) => [titleOf(column), colour.bold]),
    ...ROWS.map((row) =>
      line(FACTS[row], ({ cells: { [row]: cell } }) => [
        textOf(cell),
        cell.tone ? colour[TONES[cell.tone]] : String,
      ]),
    ),
  );
}

/** The columns that do not fit go into a further table. */
function fitting(columns: Column[], width: number): Column[][] {
  const tables: Column[][] = [];
  let room = 0;
  for (const column of columns) {
    const needed = GAP.length + widthOf(column);
    if (needed > room) {
      tables.push([]);
      room = width - GAP.length - LABEL_WIDTH;
    }
    tables.at(-1)?.push(column);
    room -= needed;
  }
  return tables;
}

export function sideBySideView({ why, columns, untried }: SideBySide, width = terminalWidth()) {
  const diffs = columns
    .filter(({ hasDiff }) => hasDiff)
    .map(({ number, id }) => [`Diff of ${number}`, colour.cyan(`quintet diff ${id}`)] as const);
  return paragraphs(
    heading('Attempts'),
    why && prose(why),
    ...fitting(columns, width).map(table),
    ...columns.map((column) => list(titleOf(column), column.remarks)),
    list('Not tried', untried),
    fields(Object.fromEntries(diffs)),
  );
}
