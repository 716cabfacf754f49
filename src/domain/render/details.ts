// A run's page in the Temporal UI, in Markdown: enough to decide a gate there with no other tool.
import type { Gate } from '../gates/gate.js';
import { meaningOf } from './gate-commands.js';
import type { Plan } from '../handoffs/handoffs.js';
import type { RunStatus } from '../run/status.js';
import { codeSpan, oneLine, printable } from '../text.js';
import { describeDoubt, type GradedProof } from '../verdicts/proof.js';
import { describeKind, firstEntries, MAY_CHANGE_TITLE, proofLine } from './proof-words.js';

const PLAN_CHARS = 12_000;
const SHOWN_GATES = 10;
const SHOWN_REMARKS = 5;

/**
 * Each line as a code span, which is never markup. Nor is a code block, but the UI cuts its long
 * lines off. The UI puts all this in a URL, which cannot hold half of a character.
 */
function verbatim(text: string): string {
  const lines = printable(text)
    .replaceAll(/\p{Surrogate}/gu, '')
    .split('\n');
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
    .map(codeSpan)
    .join('\n');
}

/** On one line, with spaces at which it can wrap. */
const json = (value: object) => JSON.stringify(value, null, 1).replaceAll(/\n */g, ' ');

/** A workflow's summary is Markdown too, and Temporal keeps it to 400 bytes. */
export function summaryOf(text: string): string {
  return verbatim(oneLine(text, 80));
}

/** The signal that gives this answer. Words in capitals are for the person to replace. */
function signalFor(gate: Gate, choice: string, revision: number): [string, object] {
  if (choice === 'clear') return ['clearStopCondition', { id: gate.id, decision: 'DECISION' }];
  if (gate.kind !== 'plan') {
    const takesNote = choice === 'revise' || choice === 'rename';
    return ['answerGate', { gate: gate.id, choice, ...(takesNote && { note: 'NOTE' }) }];
  }
  if (choice === 'revise') return ['revisePlan', { revision, feedback: 'FEEDBACK' }];
  if (choice === 'reject') return ['rejectPlan', { revision }];
  const answers = (gate.questions ?? []).map(
    (each) => [each.id, each.default || 'ANSWER'] as const,
  );
  return [
    'approvePlan',
    { revision, ...(answers.length > 0 && { answers: Object.fromEntries(answers) }) },
  ];
}

function gateSection(gate: Gate, revision: number): string[] {
  return [
    `## Waiting for you: ${gate.kind.replace('_', ' ')}`,
    verbatim(gate.text),
    'Answer under More Actions, Send a Signal. Put your own words for those in capitals.',
    ...gate.choices.map((choice) => {
      const [name, argument] = signalFor(gate, choice, revision);
      return `To ${meaningOf(gate, choice)}, send **${name}** with:\n${verbatim(json(argument))}`;
    }),
  ];
}

function planText(plan: Plan): string {
  const sections = {
    Kind: plan.kind ? [describeKind(plan.kind)] : [],
    Questions: plan.questions.map(
      (each) =>
        `${each.id}: ${each.text} (${each.default ? `default: ${each.default}` : 'no default'})`,
    ),
    Steps: plan.steps.map(({ text }) => text),
    'Sub-issues': plan.subIssues.map(({ key, title }) => `${key}: ${title}`),
    Acceptance: plan.acceptance,
    [MAY_CHANGE_TITLE]: plan.mayChange ?? [],
    'Stop conditions': plan.stopConditions,
    Risks: plan.risks,
    'Could be cut (revise the plan to cut it)': plan.cuts.map(
      ({ what, evidence }) => `${what} (${oneLine(evidence)})`,
    ),
  };
  const listed = Object.entries(sections).flatMap(([title, items]) =>
    items.length > 0 ? [`\n**${title}**`, ...items.map((item) => `• ${verbatim(item)}`)] : [],
  );
  const whole = [verbatim(plan.goal), ...listed].join('\n');
  if (whole.length <= PLAN_CHARS) return whole;
  // Only whole lines: a span that is not closed would be markup.
  const start = whole.slice(0, whole.lastIndexOf('\n', PLAN_CHARS) + 1);
  return `${start}\n**The plan goes on.** Read all of it with \`quintet show\`.`;
}

function proofSection(proof: GradedProof): string[] {
  const remarks = [proof.doubts.map(describeDoubt), proof.untried].flatMap((texts) =>
    firstEntries(texts, SHOWN_REMARKS).map((text) => `• ${verbatim(oneLine(text, 500))}`),
  );
  return ['## Proof', [proofLine(proof), ...remarks].join('\n')];
}

export function detailsOf(status: RunStatus, plan: Plan | null): string {
  const { state, stage, round, gates, planRevision } = status;
  return [
    `**${state}** at ${stage}${round > 0 ? `, round ${round}` : ''}`,
    verbatim(status.error ?? status.description),
    ...(status.pausing ? ['Not paused yet. Do not edit the work checkout until it is.'] : []),
    ...gates.slice(0, SHOWN_GATES).flatMap((gate) => gateSection(gate, planRevision)),
    ...(status.proof ? proofSection(status.proof) : []),
    ...(plan ? [`## Plan, revision ${planRevision}`, planText(plan)] : []),
  ].join('\n\n');
}
