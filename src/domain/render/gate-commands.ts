// How a person answers a gate from a shell.
import { type Gate, GATE_CHOICES } from '../gates/gate.js';
import { shellWord } from '../text.js';

const NEEDED_NOTES: Record<string, string> = { revise: 'FEEDBACK', rename: 'NAME' };

export function meaningOf(gate: Gate, choice: string): string {
  const meanings: Record<string, string> = GATE_CHOICES[gate.kind];
  return meanings[choice] ?? '';
}

/** The command that gives this answer to this gate, and to no later one. Not for `clear` or `approve`. */
export function answerCommand(runId: string, gate: Gate, choice: string): string {
  const note = choice in NEEDED_NOTES ? ` --note "${NEEDED_NOTES[choice]}"` : '';
  return `quintet answer ${runId} ${shellWord(gate.id)} ${choice}${note}`;
}

/** The usual command that gives this answer. */
export function commandFor(runId: string, gate: Gate, choice: string): string {
  if (choice === 'clear') return `quintet clear ${runId} ${shellWord(gate.id)} "DECISION"`;
  if (gate.kind !== 'plan') return answerCommand(runId, gate, choice);
  if (choice === 'revise') return `quintet revise ${runId} "FEEDBACK"`;
  const needed = (gate.questions ?? []).filter(
    (question) => choice === 'approve' && !question.default,
  );
  return [
    `quintet ${choice} ${runId}`,
    ...needed.map(({ id }) => `--answer ${shellWord(id)}="ANSWER"`),
  ].join(' ');
}
