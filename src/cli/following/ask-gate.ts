// Asks a gate's question on the terminal.
import { isCancel, select, text } from '@clack/prompts';
import { sendAnswer } from '../../client/control/answering.js';
import type { Gate, Quintet, RunStatus } from '../../client/index.js';
import { meaningOf } from '../../domain/render/gate-commands.js';
import { paragraphs } from '../../domain/text.js';
import { colour, sanitized, say } from '../terminal.js';
import { gateQuestion } from '../views/gate.js';
import { planView } from '../views/plan.js';
import { doubtsView, expectationDiffsView, remarksView } from '../views/proof.js';

/** The person pressed Ctrl-C, or the gate was answered elsewhere. */
export class Dismissed extends Error {}

const NOTES: Record<string, { message: string; required: boolean }> = {
  revise: { message: 'What should change?', required: true },
  clear: { message: 'Why may it go on? (Whatever you write, this is a yes.)', required: true },
  rename: { message: "The branch's new name", required: true },
  replan: { message: 'A note for the planner (optional)', required: false },
  repair: { message: 'A note for the implementer (optional)', required: false },
};

/** An answer may lead straight to the commit, so no doubt is left for the last lines alone. */
function proofAt({ kind }: Gate, { id, proof }: RunStatus): string {
  if (!proof || kind === 'plan') return '';
  if (kind !== 'proof') return doubtsView(proof);
  const reading = colour.dim(`  Read the change in another shell: quintet diff ${id}`);
  return paragraphs(remarksView(proof), expectationDiffsView(proof), reading);
}

export async function askAtGate(
  quintet: Quintet,
  run: RunStatus,
  gate: Gate,
  signal: AbortSignal,
): Promise<void> {
  const shown = sanitized(gate);
  const common = { output: process.stderr, signal };
  async function answered<T>(prompt: () => Promise<T | symbol>): Promise<T> {
    const value = signal.aborted ? undefined : await prompt();
    if (signal.aborted || isCancel(value)) throw new Dismissed();
    return value as T;
  }
  const askText = (message: string, required: boolean, fallback?: string) =>
    answered<string>(() =>
      text({
        ...common,
        message,
        placeholder: fallback,
        defaultValue: fallback,
        validate: (value) => (required && !value?.trim() ? 'This needs an answer.' : undefined),
      }),
    );

  say(
    `\n${gate.kind === 'plan' && !run.template ? planView(sanitized(await quintet.show(run.id))) : gateQuestion(run.id, shown)}`,
  );
  if (gate.kind === 'stuck') say(colour.dim(`  The work checkout: ${sanitized(run.worktree)}`));
  const evidence = proofAt(gate, sanitized(run));
  if (evidence) say(`\n${evidence}`);
  const choice = await answered<string>(() =>
    select({
      ...common,
      message: gate.kind === 'plan' ? 'Approve this plan?' : 'What now?',
      // A hint shows only on the highlighted choice, and a person who wants to say no must see how.
      options: gate.choices.map((value) =>
        gate.kind === 'stop_condition' || gate.kind === 'proof'
          ? { value, label: `${value}: ${meaningOf(gate, value)}` }
          : { value, hint: meaningOf(gate, value) },
      ),
    }),
  );

  if (choice === 'approve') {
    const answers: [string, string][] = [];
    for (const { id, ...question } of gate.questions ?? []) {
      const { text: message, default: fallback } = sanitized(question);
      const answer = await askText(message, !fallback, fallback ?? undefined);
      if (answer.trim()) answers.push([id, answer]);
    }
    await sendAnswer(quintet, run, gate, { choice, answers: Object.fromEntries(answers) });
    return;
  }

  const wanted = gate.kind === 'stuck' && choice === 'continue' ? NOTES.repair : NOTES[choice];
  const note = wanted ? (await askText(wanted.message, wanted.required)).trim() : '';
  await sendAnswer(quintet, run, gate, { choice, note });
}
