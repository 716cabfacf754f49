import { SearchX } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { Gate, RunStatus } from '../../../client/index.js';
import { treeOf } from '../../../domain/run/status.js';
import type { Overview, RunView } from '../../protocol.js';
import { labelOf } from '../format.js';
import { keyOf, useClosedWithDraft } from '../inbox/gate-draft.js';
import { GateForm } from '../inbox/gate-form.js';
import { useKeys } from '../keyboard/keys.js';
import { useLive } from '../api/live.js';
import { Empty, Loading } from '../parts/states.js';
import { go, hrefOf } from '../route.js';
import { runPath } from '../api/request.js';
import { Branch } from './branch/branch.js';
import { Conditions } from './conditions.js';
import { Cost } from './cost.js';
import { Details } from './details.js';
import { Heading, Progress } from './heading.js';
import { tabsOf } from './tabs.js';

/** The gates of a run and its sub-issues, with any that closed while the person was writing at it. */
function useGates(status: RunStatus): { run: RunStatus; gate: Gate }[] {
  const tree = treeOf(status);
  const closed = useClosedWithDraft(
    tree.flatMap((run) => run.gates.map((gate) => ({ run, gate }))),
  );
  return tree.flatMap((run) =>
    [...run.gates, ...closed.filter((each) => each.run.id === run.id).map(({ gate }) => gate)]
      // A form that changed places would lose the focus.
      .sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }))
      .map((gate) => ({ run, gate })),
  );
}

interface Props {
  tab?: string;
  /** For the runs and the queue around this one. */
  overview?: Overview;
}

function Run({ view, tab, overview }: Props & { view: RunView }) {
  const { status } = view;
  const tabs = tabsOf(view);
  const [planShown, setPlanShown] = useState(false);
  // These gates ask about the tab of the same name.
  const asked = status.gates.find(({ kind }) => kind === 'plan' || kind === 'proof');
  const wanted = tab ?? asked?.kind ?? 'overview';
  const shown = tabs.find(({ name }) => name === wanted) ?? tabs[0];
  useKeys(
    Object.fromEntries(
      tabs.map(({ name }, index) => [index + 1, () => go('runs', status.id, name)]),
    ),
  );
  const gates = useGates(status);
  return (
    <article class="page">
      <Heading view={view} overview={overview} />
      <Progress view={view} />
      <div class={`columns run ${shown?.wide && gates.length === 0 ? 'wide' : ''}`}>
        {gates.length > 0 && (
          <aside class="asks stack">
            {gates.map(({ run, gate }) => {
              const href = keyOf({ run, gate });
              const own = run === status;
              // The other gates are about another run's work, which the inbox shows beside them.
              return (own && gate.kind !== 'merge') || gate.kind === 'stop_condition' ? (
                <GateForm
                  key={href}
                  run={run}
                  gate={gate}
                  planShown={planShown}
                  keys={gate.kind === 'plan' && run.gates.includes(gate)}
                  named={!own}
                />
              ) : (
                <a key={href} class="card gate below" href={href}>
                  <span class="kind">
                    {run.gates.includes(gate) ? labelOf(gate.kind) : 'Closed'}
                  </span>
                  <strong>{run.description}</strong>
                </a>
              );
            })}
          </aside>
        )}
        <div class="card sheet">
          <nav class="links tabs" aria-label="Parts of the run">
            {tabs.map(({ name, count }) => (
              <a
                key={name}
                href={hrefOf('runs', status.id, name)}
                aria-current={name === shown?.name && 'page'}
              >
                {labelOf(name)}
                {Boolean(count) && <span class="count">{count}</span>}
              </a>
            ))}
          </nav>
          <div class="padded">
            {shown && <shown.Content view={view} onPlanShown={setPlanShown} />}
          </div>
        </div>
        <aside class="about card">
          <Branch status={status} overview={overview} />
          <Details view={view} />
          <Conditions status={status} />
          <Cost status={status} />
        </aside>
      </div>
    </article>
  );
}

export function RunPage({ id, ...props }: Props & { id: string }) {
  const { data, failure } = useLive<RunView>(runPath(id));
  if (data) return <Run view={data} {...props} />;
  if (!failure) return <Loading />;
  // Any other failure is the whole board's, and is told above.
  return failure.kind === 'refused' ? (
    <Empty icon={SearchX} title="This run cannot be shown" text={failure.message}>
      <a class="button" href="#/runs">
        See the runs
      </a>
    </Empty>
  ) : null;
}
