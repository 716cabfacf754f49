import { ListChecks } from 'lucide-preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { forgeName } from '../../../../domain/forge/forge.js';
import { allowances } from '../../../../domain/forge/authority.js';
import { causeOfPlan } from '../../../../domain/review/events.js';
import type { RunView } from '../../../protocol.js';
import { Empty } from '../../parts/states.js';
import { List, Prose, Text } from '../../parts/text.js';
import { compare, type Piece, sectionsOf } from './revisions.js';
import { Task } from '../task.js';
import { sandboxLines } from '../../../../domain/sandbox/status.js';

function Item({ pieces }: { pieces: Piece[] }) {
  return (
    <span class={`prose ${pieces.every(({ removed }) => removed) ? 'gone' : ''}`}>
      {pieces.map(({ value, added, removed }, index) => {
        const Tag = added ? 'ins' : removed ? 'del' : 'span';
        return (
          <Tag key={index}>
            <Text>{value}</Text>
          </Tag>
        );
      })}
    </span>
  );
}

/** What else approving sets going, and what the plan was made from. */
function PlanContext({ view }: { view: RunView }) {
  const { project, exploration, status, plans } = view;
  const planned = plans.at(-1)?.stopConditions ?? [];
  const checks = project?.checks.map(({ run }, index) => <code key={index}>{run}</code>) ?? [];
  return (
    <>
      <List
        title="Stop conditions from the task"
        items={status.stopConditions.flatMap(({ text }) => (planned.includes(text) ? [] : text))}
      />
      <List
        title="Checks"
        items={checks.length > 0 ? checks : ['None, so the result will be unverified.']}
      />
      <List title="Sandbox" items={status.sandbox ? sandboxLines(status.sandbox) : []} />
      <List title={`Allowed on ${forgeName(status.github?.type)}`} items={allowances(status)} />
      <Task view={view} />
      {exploration && (
        <details>
          <summary>What the explorer found</summary>
          <div class="stack">
            <Prose>{exploration.summary}</Prose>
            <List
              title="Locations"
              items={exploration.locations.map(({ path, why }) => `\`${path}\` ${why}`)}
            />
            <List title="Conventions" items={exploration.conventions} />
            <List title="Anomalies" items={exploration.anomalies} />
            <List title="Impact" items={exploration.impact} />
          </div>
        </details>
      )}
    </>
  );
}

export interface PlanProps {
  view: RunView;
  /** Hears whether the latest revision is on the page, since no other can be approved. */
  onPlanShown?: (shown: boolean) => void;
}

function Revisions({ view, onPlanShown }: PlanProps) {
  const { plans, expiredPlans = 0 } = view;
  const [index, setIndex] = useState(plans.length - 1);
  const [marked, setMarked] = useState(true);
  useLayoutEffect(() => {
    onPlanShown?.(index === plans.length - 1);
    return () => onPlanShown?.(false);
  }, [index]);
  const plan = plans[index];
  if (!plan) {
    return <Empty icon={ListChecks} title="No plan yet" text="It comes after the exploration." />;
  }
  // The decision that sent the plan back, so that the changes can be held against it.
  const cause = index > 0 && causeOfPlan(view.events, plans.length - 1 - index);
  const before = sectionsOf((marked && plans[index - 1]) || plan);
  return (
    <div class="plan stack loose">
      {plans.length > 1 && (
        <div class="row spread">
          <div class="segments" role="group" aria-label="Revision">
            {plans.map((_, each) => (
              <button key={each} aria-pressed={each === index} onClick={() => setIndex(each)}>
                Revision {expiredPlans + each + 1}
              </button>
            ))}
          </div>
          {index > 0 && (
            <label class="check">
              <input type="checkbox" checked={marked} onChange={() => setMarked(!marked)} />
              Mark what changed since revision {expiredPlans + index}
            </label>
          )}
        </div>
      )}
      {index < plans.length - 1 && (
        <p class="notice">Revision {expiredPlans + plans.length} has replaced this.</p>
      )}
      {cause && <blockquote class="prose">{cause.text}</blockquote>}
      {Object.entries(sectionsOf(plan)).map(([title, texts]) => (
        <List
          key={title}
          title={title}
          kind={
            title === 'Steps' ? 'numbers' : ['Goal', 'Kind'].includes(title) ? 'rows' : 'bullets'
          }
          items={compare(before[title] ?? [], texts).map((pieces, place) => (
            <Item key={place} pieces={pieces} />
          ))}
        />
      ))}
      <PlanContext view={view} />
    </div>
  );
}

/** A new revision takes the place of whichever was shown. */
export function Plans(props: PlanProps) {
  return <Revisions key={`${props.view.expiredPlans} ${props.view.plans.length}`} {...props} />;
}
