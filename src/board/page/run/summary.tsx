// A run's first tab: what came of it, its team, its task and its timeline.
import type { RunStatus } from '../../../client/index.js';
import { takingCommand } from '../../../domain/run/status.js';
import { plural } from '../../../domain/text.js';
import type { RunView } from '../../protocol.js';
import { Markdown } from '../parts/lazy.js';
import { Pill } from '../parts/marks.js';
import { List } from '../parts/text.js';
import { DeliveryLine } from './branch.js';
import { Graph } from './lazy-parts.js';
import { Proof } from './proof.js';
import { Timeline } from './timeline.js';

function Checked({ verified, doubted }: { verified: boolean; doubted: boolean }) {
  if (!verified) return <Pill state="unverified" />;
  if (doubted) return <Pill state="doubtful" label="Verified, but doubted" />;
  return <Pill state="passed" label="Verified" />;
}

function Result({ status }: { status: RunStatus }) {
  const { result, parent, verifies } = status;
  if (!result) return null;
  const { files, insertions, deletions } = result.stat;
  return (
    <>
      <section class="stack">
        <p class="row">
          <Checked verified={result.verified} doubted={status.proof?.grade === 'doubtful'} />
          <strong class="grow">{result.subject}</strong>
          <span class="stat small">
            {plural(files, 'file')} <ins>+{insertions}</ins> <del>−{deletions}</del>
          </span>
        </p>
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

export function Summary({ view }: { view: RunView }) {
  const { status, spec, report } = view;
  if (report) return <Markdown source={report} />;
  return (
    <div class="stack loose">
      {status.result && status.proof && <Proof proof={status.proof} />}
      <Result status={status} />
      {status.subIssues.length > 0 && <Graph status={status} />}
      <List title="Warnings" items={status.warnings} />
      <Timeline view={view} />
      <section>
        <h3>Task</h3>
        <Markdown source={spec.task.text} />
        {spec.task.blob && <code class="command">git show {spec.task.blob} # the whole task</code>}
      </section>
    </div>
  );
}
