// The parts of a prompt that only the reviewer gets.
import { unexcusedTests } from '../../domain/run/progress/rounds.js';
import type { TurnState } from '../../domain/run/turns/turn-state.js';
import { fenced, paragraphs } from '../../domain/text.js';
import { brief } from '../briefs.js';
import type { Commits } from './given-change.js';
import { bullets, section } from '../markup.js';
import { findingLines, fixLines } from './handoffs.js';

export interface Change {
  files: { path: string; status: string }[];
  /** The changed files that shape what the checks do. */
  shapesChecks: string[];
  /** The whole diff, on disk. */
  file: string;
  /** Null when it is too long for a prompt. */
  diff: string | null;
  /** The tester's tests, while some of them are red. */
  testerDiff?: string;
  /** Of a change that was made elsewhere. */
  commits?: Commits;
}

const LISTED_FILES = 500;

export function changeSection({ files, shapesChecks, file, diff }: Change): string {
  const listed = files.slice(0, LISTED_FILES).map(({ path, status }) => `${path} (${status})`);
  const rest = files.length - listed.length;
  return section(
    'The change',
    bullets(listed, 'These files changed. The checkout holds the result.'),
    rest > 0 && `And ${rest} more, which the diff names.`,
    bullets(
      shapesChecks.slice(0, LISTED_FILES),
      'These shape what the checks do. Make sure that the change does not weaken them:',
    ),
    diff === null
      ? `The diff is too long to give here. All of it is in ${file}: read it in parts.`
      : fenced(diff, 'diff'),
  );
}

export function surroundingsSection(found: TurnState['exploration']): string {
  if (!found) return '';
  return section(
    'What the explorer saw before the change',
    bullets(found.conventions, 'Conventions of the code nearby:'),
    bullets(found.impact, 'What a change could break. Check that this one does not:'),
    bullets(
      found.anomalies,
      'Anomalies. They were there already, and may have misled the implementer:',
    ),
  );
}

export function historySection({ exchanges = [] }: TurnState): string {
  return section(
    'Earlier reviews',
    exchanges.length > 0 && brief('later-reviews'),
    ...exchanges.map(({ round, fixes, verdict, findings, rulings, nits, failed }) =>
      paragraphs(
        `## Round ${round}: ${verdict}`,
        bullets(fixLines(fixes), 'The implementer had answered:'),
        bullets(
          rulings.map(
            ({ on, accepted, why }) => `\`${on}\` ${accepted ? 'accepted' : 'refused'}: ${why}`,
          ),
          'Rulings:',
        ),
        bullets(findingLines(findings), 'Findings:'),
        bullets(nits, 'Nits:'),
        bullets(failed, 'These failed in that round:'),
      ),
    ),
  );
}

const EDITED = {
  person: 'A person edited the files by hand after this report. Judge their edits like the rest.',
  hook: "A commit hook rewrote files after this report. Judge the hook's edits like the rest.",
  tester: "The tester's tests that pass were added after this report. Nothing else has changed.",
};

export function workSection(state: TurnState, moreVanished?: string): string {
  const { editedBy, implementation: work, sentBack } = state.current;
  const vanished = unexcusedTests(state, state.current);
  return paragraphs(
    work &&
      section(
        `The implementer's report (round ${state.round})`,
        work.summary,
        bullets(
          work.steps.map(({ id, status, note }) => `\`${id}\` ${status}${note ? `: ${note}` : ''}`),
          'Steps:',
        ),
        bullets(
          work.evidence.map(({ command, exitCode }) => `\`${command}\`: exit code ${exitCode}`),
          'Commands that it says it ran:',
        ) || 'It reports running no command.',
        !editedBy && bullets(fixLines(work.fixes), 'Its answers to the findings. Rule on each:'),
        work.commitMessage &&
          paragraphs(
            'Its commit message, which must be true of the change:',
            fenced(work.commitMessage),
          ),
        editedBy && EDITED[editedBy],
        sentBack &&
          `The change was moved onto ${state.onBranch ? "others'" : "other sub-issues'"} work. Check that nothing of theirs was lost.`,
      ),
    section(
      'Vanished tests: your ruling is needed',
      (vanished.length > 0 || moreVanished) &&
        'The checks have now run, and these tests are missing or skipped. Rule on each in `rulings`. Accept one only if the task removes what it tested, or an equal test replaces it; otherwise raise a finding. Approving accepts them all. Hand off your whole review again.',
      bullets(vanished),
      moreVanished &&
        `More have vanished than fit here. Read the rest in ${moreVanished}, and rule on them by file or suite.`,
    ),
  );
}
