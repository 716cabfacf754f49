// What the person needs in order to answer a gate.
import { isWatchersGate } from '../../../domain/gates/gate.js';
import type { Question, RunView } from '../../protocol.js';
import { useLive } from '../api/live.js';
import { runPath } from '../api/request.js';
import { Loading } from '../parts/states.js';
import { hrefOf } from '../route.js';
import { DeliveryLine } from '../run/branch/branch.js';
import { LatestChecks } from '../run/checks/checks.js';
import { Cost } from '../run/cost.js';
import { Eval } from '../run/eval.js';
import { Changes, Graph } from '../run/lazy-parts.js';
import { type PlanProps, Plans } from '../run/plan/plan.js';
import { Proof } from '../run/proof.js';
import { OpenFindings } from '../run/review/finding.js';
import { Verdict } from '../run/review/review.js';
import { Work } from '../run/review/work.js';
import { Task } from '../run/task.js';
import { Timeline } from '../run/timeline.js';

const RECENT_EVENTS = 6;

type Props = Pick<Question, 'gate'> & { view: RunView };

/** Whatever the run has that bears on going on, so that a new kind of gate needs nothing here. */
function OfRun({ view, gate }: Props) {
  const { status, rounds } = view;
  const work = rounds.findLast((round) => round.implementation);
  const reviewed = rounds.findLast((round) => round.review);
  const proved = rounds.findLast((round) => round.proof);
  const proof = status.proof && (
    <Proof proof={status.proof} round={proved?.round} runId={status.id} />
  );
  const asksOfDoubts = gate.kind === 'proof' || gate.kind === 'merge';
  return (
    <div class="stack loose">
      {asksOfDoubts && proof}
      {status.eval && <Eval report={status.eval} />}
      {gate.kind === 'budget' && <Cost status={status} />}
      {gate.kind === 'stuck' && <OpenFindings view={view} />}
      {status.subIssues.length > 0 && <Graph status={status} />}
      {work?.implementation && <Work round={work.round} work={work.implementation} />}
      {reviewed?.review && <Verdict round={reviewed.round} review={reviewed.review} />}
      {status.verification && <LatestChecks view={view} />}
      {!asksOfDoubts && proof}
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

/** The run that began a watch judged its first head, and the pull request may have moved on since. */
function OfPullRequest({ view, gate }: Props) {
  const judgedBy = gate.kind === 'merge' ? view.status.delivery?.judgedBy : undefined;
  const { data, failure } = useLive<RunView>(judgedBy ? runPath(judgedBy) : null, 10_000);
  return (
    <div class="stack loose">
      <DeliveryLine status={view.status} />
      {judgedBy ? (
        <>
          <p>
            The head that you would merge was judged by{' '}
            <a href={hrefOf('runs', judgedBy)}>{judgedBy}</a>.
          </p>
          {data ? <OfRun view={data} gate={gate} /> : <Loading problem={failure?.message} />}
        </>
      ) : (
        <Task view={view} open />
      )}
    </div>
  );
}

export function Evidence({ view, gate, onPlanShown }: Props & PlanProps) {
  if (gate.kind === 'plan' && view.plans.length > 0) {
    return <Plans view={view} onPlanShown={onPlanShown} />;
  }
  const Found = isWatchersGate(gate) ? OfPullRequest : OfRun;
  return <Found view={view} gate={gate} />;
}
