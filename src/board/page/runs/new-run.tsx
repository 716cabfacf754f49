import type { TargetedKeyboardEvent } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { isGitUrl } from '../../../domain/git-url.js';
import type { NewRun, Overview } from '../../protocol.js';
import { useAttempt } from '../api/actions.js';
import { labelOf } from '../format.js';
import { submitOnCtrlEnter } from '../keyboard/keys.js';
import { Dialog } from '../parts/dialog.js';
import { Problem } from '../parts/states.js';
import { isLetter } from '../keyboard/typing.js';
import { reposOf } from './filter.js';
import { start } from './start.js';

const KINDS = {
  change: 'Takes the task to one reviewed, tested commit.',
  split: 'Plans sub-issues, which work at once and are integrated on one branch.',
  research: 'A panel looks into a question, and reports. Nothing is changed.',
  review: 'A panel reviews the current change, a branch or a range. Nothing is changed.',
  debug: 'A panel tests rival causes of a fault, and reports. Nothing is changed.',
};
type Kind = keyof typeof KINDS;

/** Outlives the dialog, so that a stray Escape does not lose a long task. */
let draft = '';

/** A letter that comes this soon after the `n` that opened the dialog may be of the same word. */
const SAME_WORD_MS = 400;

function requestFrom(form: HTMLFormElement, kind: Kind): NewRun {
  const fields = new FormData(form);
  const text = (name: string) => (fields.get(name) as string | null)?.trim() || undefined;
  const common = {
    task: text('task') ?? '',
    repo: text('repo') ?? '',
    checkpoints: text('checkpoints'),
    base: text('base'),
    agent: text('agent'),
    budget: text('budget') ? Number(text('budget')) : undefined,
  };
  if (kind !== 'change' && kind !== 'split') return { ...common, panel: { template: kind } };
  const stopIf = text('stopIf')?.split(/\s*\n\s*/);
  return { ...common, stopIf, split: kind === 'split', yes: fields.has('yes') };
}

export function NewRunDialog({ overview, onClose }: { overview: Overview; onClose: () => void }) {
  const [kind, setKind] = useState<Kind>('change');
  const [remote, setRemote] = useState(false);
  const { busy, problem, attempt } = useAttempt();
  const openedAt = useRef(performance.now());
  const [unsure, setUnsure] = useState(false);
  function onTaskKey(event: TargetedKeyboardEvent<HTMLTextAreaElement>) {
    if (isLetter(event) && event.timeStamp - openedAt.current < SAME_WORD_MS) setUnsure(true);
    else if (!unsure) submitOnCtrlEnter(event);
  }
  const changes = kind === 'change' || kind === 'split';
  return (
    <Dialog title="New run" onClose={onClose}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const request = requestFrom(event.currentTarget, kind);
          attempt(async () => {
            await start('/runs', request);
            draft = '';
            onClose();
          });
        }}
      >
        <div class="segments" role="group" aria-label="Kind">
          {(Object.keys(KINDS) as Kind[]).map((each) => (
            <button
              key={each}
              type="button"
              aria-pressed={each === kind}
              onClick={() => setKind(each)}
            >
              {labelOf(each)}
            </button>
          ))}
        </div>
        <p class="muted small">{KINDS[kind]}</p>
        <label>
          Task
          <textarea
            name="task"
            rows={5}
            required
            autofocus
            defaultValue={draft}
            onInput={(event) => (draft = event.currentTarget.value)}
            onKeyDown={onTaskKey}
          />
        </label>
        <label>
          Repository
          <input
            name="repo"
            list="repos"
            required
            defaultValue={overview.cwd}
            onInput={(event) => setRemote(isGitUrl(event.currentTarget.value.trim()))}
          />
        </label>
        {remote && (
          <label>
            Checkpoints, for workers on other machines
            <input name="checkpoints" placeholder="origin, or a git URL. Default: as configured" />
          </label>
        )}
        <datalist id="repos">
          {reposOf(overview.runs).map((repo) => (
            <option key={repo} value={repo} />
          ))}
        </datalist>
        <details>
          <summary>More options</summary>
          <div class="stack">
            <div class="thirds">
              <label>
                Base <input name="base" placeholder="HEAD" />
              </label>
              <label>
                Agent <input name="agent" placeholder="As configured" />
              </label>
              <label>
                Budget in USD <input name="budget" type="number" min="0.01" step="0.01" />
              </label>
            </div>
            {changes && (
              <label>
                Stop conditions, one a line <textarea name="stopIf" rows={2} />
              </label>
            )}
          </div>
        </details>
        {unsure && (
          <p class="notice" role="alert">
            This opened while you were typing, so Ctrl-Enter is off. Press Start if you mean it.
          </p>
        )}
        <Problem text={problem} />
        <footer>
          {changes && (
            <label class="check">
              <input name="yes" type="checkbox" /> Approve the first plan without me
            </label>
          )}
          <button class="primary" aria-busy={busy}>
            Start
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
