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
import { LatestChecks } from '../run/checks/checks.js';
import { Cost } from '../run/cost.js';
import { Changes, Graph } from '../run/lazy-parts.js';
import { type PlanProps, Plans } from '../run/plan/plan.js';
import { Proof } from '../run/proof.js';
import { OpenFindings } from '../run/review/finding.js';
import { Verdict } from '../run/review/review.js';
import { Work } from '../run/review/work.js';
import { Task } from '../run/task.js';
import { Timeline } from '../run/timeline.js';
import { runPath } from '../api/request.js';
import { discardDraft } from './gate-draft.js';
import { GateForm } from './gate-form.js';

const RECENT_EVENTS = 6;

/** Whatever the run has that bears on going on, so that a new kind of gate needs nothing here. */
function Evidence({ view, gate, onPlanShown }: PlanProps & Pick<Question, 'gate'>) {
  const { status, plans, rounds } = view;
  if (gate.kind === 'plan' && plans.length > 0) {
    return <Plans view={view} onPlanShown={onPlanShown} />;
  }
  const work = rounds.findLast((round) => round.implementation);
  const reviewed = rounds.findLast((round) => round.review);
  const proof = status.proof && <Proof proof={status.proof} runId={status.id} />;
  return (
    <div class="stack loose">
      {gate.kind === 'proof' && proof}
      {gate.kind === 'budget' && <Cost status={status} />}
      {gate.kind === 'stuck' && <OpenFindings view={view} />}
      {status.subIssues.length > 0 && <Graph status={status} />}
      {work?.implementation && <Work round={work.round} work={work.implementation} />}
      {reviewed?.review && <Verdict round={reviewed.round} review={reviewed.review} />}
      {status.verification && <LatestChecks view={view} />}
      {gate.kind !== 'proof' && proof}
      {gate.kind === 'stuck' && status.worktree && (
        <section>
          <h3>The work checkout{status.host && ` on ${status.host}`}, which you may edit</h3>
          <code class="command">{status.worktree}</code>
        </section>
      )}
      <Task view={view} open={status.round === 0} />
      {view.events.length > 0 && <Timeline view={view} last={RECENT_EVENTS} />}
      {status.round > 0 && <Changes view={view} quiet />}
    </div>
  );
}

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
