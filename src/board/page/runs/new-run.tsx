import type { TargetedEvent, TargetedKeyboardEvent } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isGitUrl } from '../../../domain/git-url.js';
import { MOST_ATTEMPTS } from '../../../domain/limits.js';
import type { Overview } from '../../protocol.js';
import { useAttempt } from '../api/actions.js';
import { useDraft } from '../drafts.js';
import { labelOf } from '../format.js';
import { submitOnCtrlEnter } from '../keyboard/keys.js';
import { isLetter } from '../keyboard/typing.js';
import { Dialog } from '../parts/dialog.js';
import { Problem } from '../parts/states.js';
import { Attachments, useAttachments } from './attachments.js';
import { reposOf } from './filter.js';
import {
  type Fields,
  FURTHER,
  hasPlan,
  type Kind,
  KINDS,
  requestFrom,
  takesAttempts,
  takesStopConditions,
  type TextField,
} from './new-run-fields.js';
import { start } from './start.js';

/** A letter that comes this soon after the `n` that opened the dialog may be of the same word. */
const SAME_WORD_MS = 400;

export function NewRunDialog({ overview, onClose }: { overview: Overview; onClose: () => void }) {
  const form = useRef<HTMLFormElement>(null);
  const [fields, setFields] = useDraft<Fields>('new-run', { kind: 'change', repo: overview.cwd });
  const { kind } = fields;
  const attachments = useAttachments();
  const { busy, problem, field: wrong, attempt } = useAttempt();
  const [further, setFurther] = useState(FURTHER.some((name) => fields[name]));
  useLayoutEffect(() => {
    if (FURTHER.some((name) => name === wrong)) setFurther(true);
    form.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus();
  }, [wrong, further]);

  const openedAt = useRef(performance.now());
  const [unsure, setUnsure] = useState(false);
  function onTaskKey(event: TargetedKeyboardEvent<HTMLTextAreaElement>) {
    if (isLetter(event) && event.timeStamp - openedAt.current < SAME_WORD_MS) setUnsure(true);
    else if (!unsure) submitOnCtrlEnter(event);
  }
  const bound = (name: TextField) => ({
    value: fields[name] ?? '',
    'aria-invalid': name === wrong,
    onInput: ({ currentTarget }: TargetedEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      setFields({ ...fields, [name]: currentTarget.value }),
  });

  return (
    <Dialog title="New run" onClose={onClose} {...attachments.listeners}>
      <form
        ref={form}
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          attempt(async () => {
            await start('/runs', { ...requestFrom(fields), attach: await attachments.encoded() });
            attachments.clear();
            setFields(undefined);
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
              onClick={() => setFields({ ...fields, kind: each })}
            >
              {labelOf(each)}
            </button>
          ))}
        </div>
        <p class="muted small">{KINDS[kind]}</p>
        <label>
          Task
          <textarea rows={5} required autofocus {...bound('task')} onKeyDown={onTaskKey} />
        </label>
        <Attachments {...attachments} />
        <label>
          Repository
          <input list="repos" required {...bound('repo')} />
        </label>
        {isGitUrl(fields.repo?.trim() ?? '') && (
          <label>
            Checkpoints, for workers on other machines
            <input
              placeholder="origin, or a git URL. Default: as configured"
              {...bound('checkpoints')}
            />
          </label>
        )}
        <datalist id="repos">
          {reposOf(overview.runs).map((repo) => (
            <option key={repo} value={repo} />
          ))}
        </datalist>
        <details open={further} onToggle={({ currentTarget }) => setFurther(currentTarget.open)}>
          <summary>More options</summary>
          <div class="stack">
            <div class="halves">
              <label>
                Base <input placeholder="HEAD" {...bound('base')} />
              </label>
              <label>
                Agent <input placeholder="As configured" {...bound('agent')} />
              </label>
              <label>
                Budget in USD <input type="number" min="0.01" step="0.01" {...bound('budget')} />
              </label>
              <label>
                Budget in tokens <input type="number" min="1" {...bound('budgetTokens')} />
              </label>
              {takesAttempts(kind) && (
                <label>
                  Attempts{' '}
                  <input type="number" min="1" max={MOST_ATTEMPTS} {...bound('attempts')} />
                </label>
              )}
            </div>
            {takesStopConditions(kind) && (
              <label>
                Stop conditions, one a line <textarea rows={2} {...bound('stopIf')} />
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
          {hasPlan(kind) && (
            <label class="check">
              <input
                type="checkbox"
                checked={Boolean(fields.yes)}
                onChange={() => setFields({ ...fields, yes: !fields.yes })}
              />
              Approve the first plan without me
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
