// A whole log, which can be searched.
import type { ComponentChildren } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { plural } from '../../../../domain/text.js';
import { timeOf } from '../../format.js';
import { Loading, Problem } from '../../parts/states.js';
import { type LogLine, patternFor } from './log-lines.js';
import { type LogPart, useLog } from './log-stream.js';
import { LogWindow } from './log-window.js';

/** A line of one letter may have thousands of matches. */
const MARKED_PIECES = 200;

interface Props {
  part: LogPart;
  /** What stands in for a log with no lines. */
  empty: ComponentChildren;
  /** Further controls, beside the search. */
  children?: ComponentChildren;
}

function marked(text: string, pattern: RegExp): ComponentChildren {
  const pieces = text.split(pattern, MARKED_PIECES);
  return [
    ...pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece)),
    text.slice(pieces.join('').length),
  ];
}

export function Log({ part, empty, children }: Props) {
  const { lines, problem } = useLog(part);
  const [search, setSearch] = useState('');
  const [source, setSource] = useState('');
  const [wanted, setWanted] = useState<number>();
  const pattern = search ? patternFor(search) : undefined;
  const blocks = useMemo(() => {
    if (!search && !source) return lines?.blocks ?? [];
    return (
      lines?.where(
        (line) => (!source || line.source === source) && (pattern?.test(line.text) ?? true),
      ) ?? []
    );
  }, [lines, lines?.count, search, source]);
  const count = blocks.reduce((sum, block) => sum + block.lines.length, 0);

  function showAround(number: number) {
    setSearch('');
    setWanted(number);
  }
  const draw = ({ number, at, source: from, type, text, opens }: LogLine) => (
    <div key={number} class={`${type} ${number === wanted ? 'wanted' : ''}`} data-line={number}>
      {pattern ? (
        <button
          class="link"
          aria-label={`Show the log at line ${number}`}
          onClick={() => showAround(number)}
        >
          {number}
        </button>
      ) : (
        <i>{number}</i>
      )}
      {!part.source && <time>{timeOf(at)}</time>}
      {!part.source && <b class="truncate">{(opens || pattern) && from}</b>}
      <span>{pattern ? marked(text, pattern) : text}</span>
    </div>
  );

  const hasLines = Boolean(lines?.count);
  return (
    <div class={`stack ${part.source ? 'one-source' : ''}`}>
      {(hasLines || children) && (
        <search class="row log-tools">
          <input
            type="search"
            aria-label="Search the log"
            placeholder="Search the log"
            value={search}
            onInput={({ currentTarget }) => setSearch(currentTarget.value)}
          />
          {children}
          {!part.source && (
            <select
              aria-label="Source"
              value={source}
              onChange={({ currentTarget }) => setSource(currentTarget.value)}
            >
              <option value="">All sources</option>
              {[...(lines?.sources ?? [])].map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          )}
          <output class="small">
            {search ? plural(count, 'line matches', 'lines match') : plural(count, 'line')}
          </output>
        </search>
      )}
      {lines ? <Problem text={problem} /> : <Loading problem={problem} />}
      {Boolean(lines?.dropped) && (
        <p class="notice">
          The first {lines?.dropped} lines are left out. Choose a round, or:{' '}
          <code>quintet logs {part.id}</code>
        </p>
      )}
      {lines && !hasLines && empty}
      {count > 0 && (
        <LogWindow
          key={`${source} ${search}`}
          blocks={blocks}
          draw={draw}
          startAt={search ? 0 : wanted}
        />
      )}
    </div>
  );
}
