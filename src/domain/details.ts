// A run's page in the Temporal UI, in Markdown: enough to decide a gate there with no other tool.
import { type Gate, GATE_CHOICES } from './gate.js';
import type { Plan } from './handoffs.js';
import type { RunStatus } from './status.js';
import { clip, oneLine } from './text.js';

const PLAN_CHARS = 12_000;
const SHOWN_GATES = 10;

/** An indented block is never markup, whatever it holds. */
const verbatim = (text: string) => text.replaceAll(/^/gm, '    ');

/** A workflow's summary is Markdown too, and Temporal keeps it to 400 bytes. */
export function summaryOf(text: string): string {
  return `\`${oneLine(text, 80).replaceAll('`', "'")}\``;
}

/** The signal that gives this answer. Words in capitals are for the person to replace. */
export function signalFor(gate: Gate, choice: string, revision: number): [string, object] {
  if (choice === 'clear') return ['clearStopCondition', { id: gate.id, decision: 'DECISION' }];
  if (gate.kind !== 'plan') {
    return ['answerGate', { gate: gate.id, choice, ...(choice === 'revise' && { note: 'NOTE' }) }];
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
  const meanings: Record<string, string> = GATE_CHOICES[gate.kind];
  return [
    `## Waiting for you: ${gate.kind.replace('_', ' ')}`,
    verbatim(gate.text),
    ...gate.choices.flatMap((choice) => {
      const [name, argument] = signalFor(gate, choice, revision);
      return [
        `To ${meanings[choice]}, send the signal \`${name}\` with:`,
        verbatim(JSON.stringify(argument)),
      ];
    }),
  ];
}

function planText(plan: Plan): string {
  const listed = (title: string, items: string[]) =>
    items.length > 0 ? [[`${title}:`, ...items.map((item) => `- ${item}`)].join('\n')] : [];
  const questions = plan.questions.map(
    (each) =>
      `${each.id}: ${each.text} (${each.default ? `default: ${each.default}` : 'no default'})`,
  );
  return [
    plan.goal,
    ...listed('Questions', questions),
    ...listed(
      'Steps',
      plan.steps.map(({ text }) => text),
    ),
    ...listed(
      'Sub-issues',
      plan.subIssues.map(({ key, title }) => `${key}: ${title}`),
    ),
    ...listed('Acceptance', plan.acceptance),
    ...listed('Stop conditions', plan.stopConditions),
    ...listed('Risks', plan.risks),
    ...listed(
      'Left out',
      plan.cuts.map(({ what }) => what),
    ),
  ].join('\n\n');
}

export function detailsOf(status: RunStatus, plan: Plan | null): string {
  const { state, stage, round, gates, planRevision } = status;
  return [
    `**${state}** at ${stage}${round > 0 ? `, round ${round}` : ''}`,
    verbatim(status.error ?? status.description),
    ...gates.slice(0, SHOWN_GATES).flatMap((gate) => gateSection(gate, planRevision)),
    ...(plan
      ? [`## Plan, revision ${planRevision}`, verbatim(clip(planText(plan), PLAN_CHARS))]
      : []),
  ].join('\n\n');
}
