// A stretch of a file's lines. A large change has many, and most are never scrolled to.
import { type ComponentChildren, Fragment } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { useSeen } from '../../hooks.js';
import { highlight, type Token } from './highlight.js';
import type { Line } from './patch.js';

const SIGNS = { added: '+', removed: '−', kept: '', note: '' };

interface Props {
  path: string;
  lines: Line[];
  /** What goes under some of the file's lines. */
  notes: Map<Line | undefined, ComponentChildren[]>;
  /** The lines that a comment is about. */
  chosen: Set<Line>;
  /** With `extend`, the last comment is to reach to that line. */
  onComment?: (line: Line, extend: boolean) => void;
}

function row(
  line: Line,
  tokens: Token[] | undefined,
  chosen: boolean,
  onComment: Props['onComment'],
) {
  const { kind, before, after, text } = line;
  const name = after === undefined ? `removed line ${before}` : `line ${after}`;
  return (
    <div class={`line ${kind} ${chosen ? 'chosen' : ''}`}>
      <i>{before}</i>
      {onComment && kind !== 'note' ? (
        <button
          tabIndex={-1}
          aria-label={`Comment on ${name}`}
          onClick={({ shiftKey }) => onComment(line, shiftKey)}
        >
          {after}
        </button>
      ) : (
        <i>{after}</i>
      )}
      <i>{SIGNS[kind]}</i>
      <span>
        {tokens?.map((token, place) =>
          token.class ? (
            <span key={place} class={token.class}>
              {token.text}
            </span>
          ) : (
            token.text
          ),
        ) ?? text}
      </span>
    </div>
  );
}

export function Lines({ path, lines, notes, chosen, onComment }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const seen = useSeen(box);
  const drawn = seen || lines.some((line) => notes.has(line));
  const tokens = useMemo(() => (seen ? highlight(path, lines) : null), [seen, path, lines]);
  const comment = useRef(onComment);
  comment.current = onComment;
  // The same rows for every key of a comment, so that typing does not draw them again.
  const rows = useMemo(() => {
    const onClick = onComment && ((line: Line, extend: boolean) => comment.current?.(line, extend));
    return drawn && lines.map((line) => row(line, tokens?.get(line), chosen.has(line), onClick));
  }, [drawn, lines, tokens, !onComment, lines.map((line) => Number(chosen.has(line))).join('')]);
  return (
    <div ref={box} class="stretch" style={{ '--lines': lines.length }}>
      {rows ? (
        lines.map((line, index) => (
          <Fragment key={index}>
            {rows[index]}
            {notes.get(line)}
          </Fragment>
        ))
      ) : (
        // Plain until it is near, so that the browser's own search still finds it.
        <div class="far">{lines.map(({ text }) => text).join('\n')}</div>
      )}
    </div>
  );
}
