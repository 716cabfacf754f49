// Hand-offs and results, written out for the role that receives them.
import type { CommitStyle } from '../../domain/handoffs/commit-style.js';
import type { Exploration, Finding, Implementation, Plan } from '../../domain/handoffs/handoffs.js';
import type { TurnState } from '../../domain/run/turns/turn-state.js';
import { type Answered, earlierAnswer } from '../../domain/gates/answers.js';
import type { StopCondition } from '../../domain/gates/stop-condition.js';
import { fenced, paragraphs, someOf } from '../../domain/text.js';
import type { CheckVerdict } from '../../domain/verdicts/verification.js';
import { bullets, section } from '../markup.js';

const cutLines = (cuts: Plan['cuts']) => cuts.map(({ what, evidence }) => `${what} (${evidence})`);

export function explorationSection(found: Exploration | null): string {
  if (!found) return '';
  return section(
    "The explorer's report",
    found.summary,
    bullets(
      found.locations.map(({ path, why }) => `${path}: ${why}`),
      'Locations:',
    ),
    bullets(found.conventions, 'Conventions:'),
    bullets(found.anomalies, 'Anomalies:'),
    bullets(found.impact, 'Impact:'),
    bullets(cutLines(found.cuts), 'Possibly duplicated or premature:'),
  );
}

export function planSection(title: string, state: TurnState): string {
  const { plan, approval, revisionNotes, answered = [] } = state;
  if (!plan) return '';
  const answerLine = ({ question, answer }: Answered) => `${question}\nAnswer: ${answer}`;
  // A default is only the planner's guess, which the person may have contradicted in other words.
  const caveat = ({ question }: Answered) =>
    revisionNotes.length + answered.length > 0 && !earlierAnswer(answered, question)
      ? "\n(The planner's default. What the person has said outranks it.)"
      : '';
  return section(
    title,
    plan.description,
    plan.kind && `Kind: ${plan.kind}`,
    // The headings of a person's Markdown must not pass for the prompt's.
    /^#/m.test(plan.goal) ? `Goal:\n${fenced(plan.goal, 'markdown')}` : `Goal: ${plan.goal}`,
    bullets(
      plan.steps.map(({ id, text }) => `Step \`${id}\`: ${text}`),
      'Steps:',
    ),
    bullets(plan.acceptance, 'Acceptance:'),
    bullets(
      plan.subIssues.map(({ key, title: what, body, acceptance, owns, after }) =>
        [
          `${key}: ${what} (owns: ${owns.join(', ') || 'anything'}; after: ${after.join(', ') || 'nothing'})`,
          body,
          ...acceptance,
        ]
          .filter(Boolean)
          .join('\n'),
      ),
      'Sub-issues:',
    ),
    approval
      ? bullets(
          approval.answers.map((each) => answerLine(each) + caveat(each)),
          'Settled at approval. Where a step disagrees, the answer holds:',
        )
      : bullets(
          plan.questions.map(
            ({ id, text, ...rest }) => `${id}: ${text} (default: ${rest.default ?? 'none'})`,
          ),
          'Questions:',
        ),
    !approval &&
      bullets(answered.map(answerLine), 'The person has answered these. Do not ask again:'),
    bullets(plan.risks, 'Risks:'),
    bullets(revisionNotes, 'What the person said of earlier revisions:'),
    !approval && bullets(cutLines(plan.cuts), 'Proposed cuts:'),
    bullets(plan.mustPass, 'Tests that must be green, even if they are red at the base:'),
    bullets(plan.mayChange ?? [], 'Existing tests whose expectations may change:'),
  );
}

const SETUP_STATES: Partial<Record<TurnState['setup'], string>> = {
  done: 'The checkout is set up already, with:',
  beside:
    'The checkout is being set up while you work, so dependencies may be missing for a while. Do not run this yourself:',
  after:
    'The checkout has no dependencies yet. Do not install any: it is set up once there is a plan, with:',
};

export function checksSection({ project, baseline, setup }: TurnState): string {
  const setupState = SETUP_STATES[setup];
  const checks = (project?.checks ?? []).map(
    ({ name, run, dir }) => `${name}: \`${run}\`${dir === '.' ? '' : ` in ${dir}`}`,
  );
  return section(
    'Checks',
    setupState &&
      bullets(
        (project?.setup ?? []).map(({ run }) => `\`${run}\``),
        setupState,
      ),
    bullets(
      checks,
      'These are run on every candidate, and compared with their results at the base:',
    ) || 'No check will be run on this change.',
    bullets(
      (baseline?.red ?? []).map(({ name, tests }) =>
        tests.length > 0 ? `${name}: ${someOf(tests, 20)}` : name,
      ),
      'Already red at the base. Leave these alone, and do not run a check that is red as a whole, unless the task is to mend them:',
    ),
  );
}

export function conditionsSection(conditions: StopCondition[], advice?: string): string {
  const open = conditions.filter(({ cleared, holds }) => !cleared && !holds);
  return section(
    'Stop conditions',
    bullets(
      open.map(({ id, text }) => `\`${id}\`: ${text}`),
      'Open. Only a person can clear these:',
    ),
    open.length > 0 && advice,
    bullets(
      conditions.flatMap(({ id, text, cleared }) =>
        cleared
          ? `\`${id}\`: ${text}\nCleared by ${cleared.by} at ${cleared.at}: ${cleared.decision}`
          : [],
      ),
      'Cleared. Follow the decision, and do not stop for these again:',
    ),
  );
}

export function findingLines(findings: Finding[]): string[] {
  return findings.map(
    ({ id, path, line, problem, fix, why }) =>
      `\`${id}\` at ${path}${line ? `:${line}` : ''}\nProblem: ${problem}\nFix: ${fix}\nWhy: ${why}`,
  );
}

export function fixLines(fixes: Implementation['fixes']): string[] {
  return fixes.map(({ finding, status, note }) => `\`${finding}\` ${status}: ${note}`);
}

export function failedCheck({ name, command, exitCode, detail, failures, output }: CheckVerdict) {
  const exit = exitCode === null || detail.includes('exit code') ? '' : `, exit code ${exitCode}`;
  return paragraphs(
    `## Failed: ${name}`,
    `\`${command}\`: ${detail}${exit}.`,
    bullets(
      failures.map(({ id, message }) =>
        `${id}\n${message.replaceAll(/^\s*at .*(node_modules|node:).*\n?/gm, '')}`.trim(),
      ),
      'Tests to mend:',
    ),
    output.trim() && paragraphs('The end of its output:', fenced(output)),
  );
}

export function commitStyleSection(style: CommitStyle): string {
  const title = 'The commit message';
  switch (style.kind) {
    case 'conventional':
      return section(
        title,
        `Use Conventional Commits, because ${style.because}: a subject of at most 72 characters, such as \`fix(login): reject empty passwords\`.`,
      );
    case 'written':
      return section(title, `Follow what ${style.file} says:`, fenced(style.rules));
    case 'habit':
      return section(
        title,
        'Write the subject as the log does:',
        fenced(style.examples.join('\n')),
      );
  }
}
