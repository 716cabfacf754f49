// A line for each attempt, for `status` and the live view.
import type { AttemptPhase, AttemptStatus } from '../../domain/attempts/status.js';
import { attemptOutcome } from '../../domain/render/attempt-lines.js';
import type { RunStatus } from '../../domain/run/status.js';
import { lines, oneLine } from '../../domain/text.js';
import { colour } from '../terminal.js';

const MARKS: Record<AttemptPhase | 'chosen', string> = {
  pending: colour.dim('○'),
  running: colour.cyan('●'),
  waiting: colour.yellow('!'),
  finished: colour.dim('•'),
  failed: colour.red('✗'),
  chosen: colour.green('✓'),
};

const implementerOf = ({ agent, model }: AttemptStatus) =>
  oneLine(model ? `${agent}:${model}` : agent, 40);

function progressOf({ state, result, error }: AttemptStatus): string {
  if (result) return attemptOutcome(result);
  return state === 'failed' ? oneLine(error ?? state, 100) : state;
}

export function attemptList({ attempts }: RunStatus, indent = '  '): string {
  if (!attempts) return '';
  const { all, winner } = attempts;
  const width = Math.max(...all.map((each) => implementerOf(each).length));
  return lines(
    ...all.map((each) => {
      const mark = MARKS[each.number === winner?.number ? 'chosen' : each.state];
      return `${indent}${mark} attempt ${each.number}  ${implementerOf(each).padEnd(width)}  ${colour.dim(progressOf(each))}`;
    }),
  );
}
