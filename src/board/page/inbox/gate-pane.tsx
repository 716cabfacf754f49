// One gate, with the evidence beside it.
import { ArrowUpRight, FolderGit2 } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { Question, RunView } from '../../protocol.js';
import { costOf, folderName } from '../format.js';
import { useKeys } from '../keyboard/keys.js';
import { useLive } from '../api/live.js';
import { Elapsed } from '../parts/marks.js';
import { Loading } from '../parts/states.js';
import { go, hrefOf } from '../route.js';
import { runPath } from '../api/request.js';
import { Evidence } from './evidence.js';
import { discardDraft } from './gate-draft.js';
import { GateForm } from './gate-form.js';

export function GatePane({ run, gate, onAnswered }: Question & { onAnswered: () => void }) {
  const { data: view, failure } = useLive<RunView>(runPath(run.id), 2000);
  const [planShown, setPlanShown] = useState(false);
  useKeys({ o: () => go('runs', run.id) });
  return (
    <article>
      <header class="heading">
        <div>
          <h1>{run.description}</h1>
          <p class="facts">
            <span class="fact" title={run.repo}>
              <FolderGit2 /> {folderName(run.repo)}
            </span>
            <span class="id">{run.id}</span>
            {view && <Elapsed run={view.status} />}
            {view && <span>{costOf(view.status.usage)}</span>}
          </p>
        </div>
        <a class="button" href={hrefOf('runs', run.id)}>
          Open the run <ArrowUpRight />
        </a>
      </header>
      {view ? (
        <div class={`columns ${gate.kind === 'plan' && !view.status.template ? '' : 'ask-first'}`}>
          <div class="card padded">
            <Evidence view={view} gate={gate} onPlanShown={setPlanShown} />
          </div>
          <aside class="sticky">
            <GateForm
              run={view.status}
              gate={gate}
              planShown={planShown}
              keys
              onAnswered={onAnswered}
            />
          </aside>
        </div>
      ) : (
        <div class="stack">
          <Loading problem={failure?.message} />
          {failure?.kind === 'refused' && (
            <button onClick={() => discardDraft({ run, gate })}>Drop what you typed here</button>
          )}
        </div>
      )}
    </article>
  );
}
