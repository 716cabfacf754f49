// A run's first tab: what came of it, its team, its task and its timeline.
import { takingCommand } from '../../../domain/run/status.js';
import { plural } from '../../../domain/text.js';
import type { RunView } from '../../protocol.js';
import { Markdown } from '../parts/lazy.js';
import { Pill } from '../parts/marks.js';
import { List, Prose } from '../parts/text.js';
import { hrefOf } from '../route.js';
import { DeliveryLine } from './branch/branch.js';
import { Eval } from './eval.js';
import { Graph } from './lazy-parts.js';
import { Proof } from './proof.js';
import { Work } from './review/work.js';
import { Timeline } from './timeline.js';

function Checked({ verified, doubted }: { verified: boolean; doubted: boolean }) {
  if (!verified) return <Pill state="unverified" />;
  if (doubted) return <Pill state="doubtful" label="Verified, but doubted" />;
  return <Pill state="passed" label="Verified" />;
}

function Result({ view: { status, commitMessage } }: { view: RunView }) {
  const { result, parent, verifies } = status;
  if (!result) return null;
  const { files, insertions, deletions } = result.stat;
  const body = commitMessage?.replace(/^.*/, '').trim();
  return (
    <>
      <section class="stack">
        <p class="row">
          <Checked verified={result.verified} doubted={status.proof?.grade === 'doubtful'} />
          <strong class="grow">{result.subject}</strong>
          <span class="stat small">
            {plural(files, 'file')} <ins>+{insertions}</ins> <del>−{deletions}</del>
            {status.follows && ' on the whole branch'}
          </span>
        </p>
        {body && <blockquote class="prose">{body}</blockquote>}
        <DeliveryLine status={status} />
        {!parent && !verifies && !status.behind && !status.delivery && (
          <code class="command">{takingCommand(status)}</code>
        )}
      </section>
      <List title="Why it did not pass" items={verifies?.objections ?? []} />
      <List title="Unresolved" items={result.unresolved} />
      <List
        title="Cleared after the last turn, so no agent read"
        items={result.unreadDecisions ?? []}
      />
    </>
  );
}

/** As it was typed: a task is as often code or a log as it is Markdown. */
function WholeTask({ view: { spec } }: { view: RunView }) {
  return (
    <section class="task">
      <h3>{spec.panel ? 'Question' : 'Task'}</h3>
      <Prose>{spec.task.text}</Prose>
      {spec.task.blob && <code class="command">git show {spec.task.blob} # the whole task</code>}
      {spec.attachments && (
        <small>Attached: {spec.attachments.map(({ name }) => name).join(', ')}</small>
      )}
    </section>
  );
}

export function Summary({ view }: { view: RunView }) {
  const { status, report, rounds } = view;
  const worked = rounds.findLast(({ implementation }) => implementation);
  if (status.eval) {
    return (
      <div class="stack loose">
        <Eval report={status.eval} />
        <List title="Warnings" items={status.warnings} />
      </div>
    );
  }
  if (report) {
    return (
      <div class="stack loose">
        <WholeTask view={view} />
        <Markdown source={report} />
      </div>
    );
  }
  return (
    <div class="stack loose">
      {status.result && status.proof && <Proof proof={status.proof} runId={status.id} />}
      <Result view={view} />
      <List title="Needed a person" items={status.needed ? [status.needed.text] : []} />
      {status.attempts && (
        <p>
          {status.attempts.winner?.why}{' '}
          <a href={hrefOf('runs', status.id, 'attempts')}>Compare the attempts</a>
        </p>
      )}
      {status.subIssues.length > 0 && <Graph status={status} />}
      <List title="Warnings" items={[...status.warnings, ...(status.delivery?.warnings ?? [])]} />
      <WholeTask view={view} />
      {worked?.implementation && <Work round={worked.round} work={worked.implementation} />}
      <Timeline view={view} />
    </div>
  );
}
