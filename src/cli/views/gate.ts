import type { Gate } from '../../domain/gates/gate.js';
import { commandFor, meaningOf } from '../../domain/render/gate-commands.js';
import { lines, paragraphs, shellWord } from '../../domain/text.js';
import { colour, hangingIndent } from '../terminal.js';

export function gateQuestion(runId: string, gate: Gate): string {
  return lines(
    colour.yellow(
      colour.bold(`Waiting for you at ${gate.id}${runId.includes('.') ? ` of ${runId}` : ''}`),
    ),
    hangingIndent('  ', gate.text),
  );
}

export function gateView(runId: string, gate: Gate): string {
  const commands = gate.choices.map(
    (choice) => [commandFor(runId, gate, choice), meaningOf(gate, choice)] as const,
  );
  if (gate.kind === 'plan') commands.unshift([`quintet show ${runId}`, 'read the plan']);
  if (gate.kind === 'proof') {
    commands.unshift(
      [`quintet diff ${runId}`, 'read the change'],
      [`quintet show ${runId}`, 'read the whole proof'],
    );
  }
  const optional = gate.questions?.find((question) => question.default);
  if (optional) {
    commands.splice(2, 0, [
      `${commandFor(runId, gate, 'approve')} --answer ${shellWord(optional.id)}="ANSWER"`,
      'the same, with an answer of your own',
    ]);
  }
  const width = Math.max(...commands.map(([command]) => command.length));
  const rows = commands.map(
    ([command, meaning]) =>
      `  ${colour.cyan(command.padEnd(width))}  ${colour.dim(`# ${meaning}`)}`,
  );
  return paragraphs(gateQuestion(runId, gate), lines(...rows));
}

export function inboxView(
  gates: (Gate & { runId: string; description: string; paused?: true })[],
): string {
  const entries = gates.map((gate) =>
    lines(
      `${colour.bold(gate.runId)}  ${gate.description}`,
      gate.paused && `It is paused, so after your answer it needs: quintet resume ${gate.runId}`,
      gateView(gate.runId, gate),
    ),
  );
  return entries.join('\n\n') || 'Nothing is waiting for you.';
}
