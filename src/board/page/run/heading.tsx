import { ChevronRight } from 'lucide-preact';
import { pauseAdvice } from '../../../domain/render/pausing.js';
import { hasEnded, isHeld } from '../../../domain/run/status.js';
import { stepsOf } from '../../../domain/render/steps.js';
import type { Overview, RunView } from '../../protocol.js';
import { costOf, dateOf, labelOf } from '../format.js';
import { Elapsed, Pill, stageTone, StatePill } from '../parts/marks.js';
import { Problem } from '../parts/states.js';
import { hrefOf } from '../route.js';
import { BranchActions } from './branch/actions.js';
import { Steering } from './steering.js';

export function Heading({ view: { status }, overview }: { view: RunView; overview?: Overview }) {
  const { id, parent, key, description, state, pausing, round, template, usage } = status;
  return (
    <header class="heading">
      <div>
        <nav class="crumbs" aria-label="Path">
          <a href="#/runs">Runs</a>
          <ChevronRight />
          {parent && (
            <>
              <a class="id" href={hrefOf('runs', parent)}>
                {parent}
              </a>
              <ChevronRight />
            </>
          )}
          <span class="id">{key ?? id}</span>
        </nav>
        <h1>{description}</h1>
        <p class="facts">
          {pausing && <Pill state="paused" label="Pauses after this step" />}
          {!pausing && <StatePill state={state} doubts={status.proof?.doubts.length ?? 0} />}
          {template && <span>{labelOf(template)} panel</span>}
          {!template && !status.verifies && round > 0 && <span>Round {round}</span>}
          {status.follows && <a href={hrefOf('runs', status.follows)}>Follows {status.follows}</a>}
          <Elapsed run={status} />
          <span>{costOf(usage)}</span>
        </p>
        {isHeld(status) && <p class="muted">{pauseAdvice(status)}</p>}
        {status.givenUp && <p class="muted">{status.givenUp}</p>}
      </div>
      <Steering status={status} />
      <BranchActions status={status} overview={overview} />
    </header>
  );
}

/** The stages, and what is going on at this moment. */
export function Progress({ view: { status, activities } }: { view: RunView }) {
  const doing = activities.flatMap(({ action }) => action ?? []);
  const doubts = status.proof?.doubts.length ?? 0;
  return (
    <div class="progress stack">
      <ol class="steps" aria-label="Stages">
        {stepsOf(status, status.subIssues.length > 0).map(({ stage, state }) => (
          <li
            key={stage}
            class={`${state} ${stageTone(state, doubts)}`}
            aria-current={stage === status.stage}
          >
            <i />
            {labelOf(stage)}
          </li>
        ))}
      </ol>
      {!hasEnded(status) && doing.length > 0 && <p class="now truncate">{doing.join(' · ')}</p>}
      {status.waitingUntil && (
        <p class="now truncate">Goes on by itself: {dateOf(status.waitingUntil)}</p>
      )}
      <Problem text={status.error} />
    </div>
  );
}
