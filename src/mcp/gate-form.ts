// A gate as a form: the evidence, read from the run and never from the caller, and what to fill in.
import { withHint } from '../domain/errors.js';
import type { FormAnswer } from '../client/control/answering.js';
import type { Gate, RoundRecord, ShownRun } from '../client/index.js';
import { answerProblem } from '../domain/gates/gate.js';
import { meaningOf } from '../domain/render/gate-commands.js';
import { proofLine } from '../domain/render/proof-words.js';
import { clip, lines, oneLine, paragraphs, someOf } from '../domain/text.js';
import { describeDoubt, type GradedProof } from '../domain/verdicts/proof.js';
import { describeCheck } from '../domain/verdicts/verification.js';
import { noteOf } from '../domain/run/progress/steering.js';
import type { Filled, Form } from './form.js';
import type { Context } from './tool.js';

const EVIDENCE_CHARS = 16_000;
const TASK_CHARS = 1500;

/** By place, because a question's id is the planner's to choose, and could be `choice`. */
const fieldOf = (index: number) => `answer${index + 1}`;

function roundView({ round, implementation, review, verification }: RoundRecord): string {
  return lines(
    implementation && `Round ${round}: ${implementation.summary}`,
    review && `Review: ${review.verdict}. ${review.summary}`,
    ...(review?.findings ?? []).map(
      ({ id, path, line, problem }) => `- ${id} ${path}${line ? `:${line}` : ''}: ${problem}`,
    ),
    ...(verification?.checks ?? []).map((check) => `Check ${describeCheck(check)}`),
    Boolean(verification?.newFailures.length) &&
      `Red tests: ${someOf(verification?.newFailures ?? [], 10)}`,
  );
}

function proofView(proof: GradedProof, gate: Gate): string {
  // That gate's own text lists the doubts.
  const doubts = gate.kind === 'proof' ? [] : proof.doubts;
  return lines(
    `Proof, ${proofLine(proof)}`,
    ...doubts.map((doubt) => `- ${describeDoubt(doubt)}`),
    ...proof.untried.map((text) => `Not tried: ${text}`),
    ...proof.expectationDiffs.map(({ path, diff }) => `The edit to ${path}:\n${diff}`),
  );
}

function messageFor({ planView }: Context, shown: ShownRun, gate: Gate): string {
  const { status, spec, rounds } = shown;
  const latest = rounds.at(-1);
  const evidence = paragraphs(
    gate.kind === 'plan' ? planView(shown) : latest && roundView(latest),
    gate.kind !== 'plan' && status.proof && proofView(status.proof, gate),
    gate.kind === 'stuck' &&
      `The work checkout${status.host ? ` on ${status.host}` : ''}: ${status.worktree}`,
    // They may never have seen it.
    `The task:\n${clip(spec.task.text, TASK_CHARS)}`,
  );
  const question = oneLine(gate.text);
  const cut =
    evidence.length > EVIDENCE_CHARS ? 'Too long for this form. Read' : 'If cut off, read';
  // Claude Code shows only three lines, so these must be enough to act on.
  return lines(
    `Quintet: ${gate.id} of ${status.id}, in ${status.repo}`,
    question,
    `${cut} it first: quintet show ${status.id}`,
    question !== gate.text && `\n${gate.text}`,
    `\n${clip(evidence, EVIDENCE_CHARS)}`,
  );
}

/** The note, and the answers to the plan's questions by their ids. */
export function answerIn({ questions = [] }: Gate, filled: Filled): Omit<FormAnswer, 'choice'> {
  const answers = questions.flatMap(({ id }, index) => {
    const answer = filled[fieldOf(index)];
    return answer ? [[id, answer] as const] : [];
  });
  return { note: filled.note, answers: Object.fromEntries(answers) };
}

function problemWith(gate: Gate, choice: string, filled: Filled): string | null {
  if (choice !== 'approve') {
    const problem = answerProblem(gate, {
      choice,
      note: noteOf(answerIn(gate, filled)) || null,
      answers: {},
    });
    return problem && withHint(...problem);
  }
  if (filled.note) return 'An approval takes no note. Choose revise, or empty the note.';
  const open = gate.questions?.find((each, index) => !each.default && !filled[fieldOf(index)]);
  return open ? `Question ${oneLine(open.id)} has no default, and needs your answer.` : null;
}

function noteHint({ kind, choices }: Gate): string {
  if (kind === 'stop_condition') {
    return 'For clear: why the run may go on. For revise: what should change. Never clear to say no.';
  }
  if (choices.includes('rename')) return "For rename: the branch's new name";
  return choices.includes('revise') ? 'For revise: what should change' : 'Optional';
}

export function gateForm(context: Context, shown: ShownRun, gate: Gate): Form {
  const questions = (gate.questions ?? []).map((question, index) => ({
    name: fieldOf(index),
    title: oneLine(`${question.id}: ${question.text}`),
    description: question.default
      ? `If left empty: ${oneLine(question.default, 500)}`
      : 'Needed to approve',
  }));
  return {
    message: messageFor(context, shown, gate),
    choices: gate.choices.map((choice) => [choice, meaningOf(gate, choice)]),
    fields: [...questions, { name: 'note', title: 'Note', description: noteHint(gate) }],
    problemWith: (choice, filled) => problemWith(gate, choice, filled),
  };
}
