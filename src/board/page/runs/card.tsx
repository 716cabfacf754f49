import { FolderGit2 } from 'lucide-preact';
import { stepsOf } from '../../../domain/render/steps.js';
import { plural } from '../../../domain/text.js';
import type { Card } from '../../protocol.js';
import { costOf, dateOf, folderName, labelOf } from '../format.js';
import { Elapsed, Pill, stageTone, StatePill } from '../parts/marks.js';
import { hrefOf } from '../route.js';

function whereItStands(run: Card): string {
  const { state, stage, round, template, subIssues, waitingUntil } = run;
  if (run.pausing) return `Pauses after ${stage}`;
  if (waitingUntil) return `Goes on ${dateOf(waitingUntil)}`;
  if (run.resolved) return state === 'done' ? `Eval · ${run.resolved}` : labelOf(stage);
  if (run.verifies) return state === 'done' ? `Verify · ${run.verifies.verdict}` : labelOf(stage);
  if (state === 'done') {
    if (template) return `${labelOf(template)} report`;
    const work = subIssues ? plural(subIssues.done, 'sub-issue') : plural(round, 'round');
    const outcome = run.verified ? labelOf(run.grade ?? 'verified') : 'Unverified';
    return `${outcome} · ${work}`;
  }
  if (subIssues) return `${labelOf(stage)} · ${subIssues.done} of ${subIssues.all} done`;
  return round > 0 && stage !== 'plan' ? `${labelOf(stage)} · round ${round}` : labelOf(stage);
}

/** What became of sub-issues that are not simply at work or done. */
function setbacksOf({ state, paused, dropped, blocked }: Card): string {
  const counts = { dropped, blocked, paused: state === 'paused' ? 0 : paused };
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([what, count], index) => `${index > 0 ? count : plural(count, 'sub-issue')} ${what}`)
    .join(', ');
}

export function RunCard({ run, excerpt }: { run: Card; excerpt?: string }) {
  const setbacks = setbacksOf(run);
  return (
    <a class="card run-card" href={hrefOf('runs', run.id)}>
      <span class="row">
        {run.asks > 0 ? (
          <Pill state="waiting" label="Needs you" />
        ) : (
          <StatePill state={run.state} doubts={run.doubts} />
        )}
        {run.asks > 0 && run.state === 'paused' && <Pill state="paused" />}
        {run.delivery && <Pill state={run.delivery} />}
        <span class="fact muted" title={run.repo}>
          <FolderGit2 /> <span class="truncate">{folderName(run.repo)}</span>
        </span>
      </span>
      <strong title={run.id}>{run.description}</strong>
      {excerpt && <small class="truncate">{excerpt}</small>}
      {setbacks && <small class="setbacks">{setbacks}</small>}
      <span class="track">
        {stepsOf(run, run.subIssues !== null).map(({ stage, state }) => (
          <i key={stage} class={`${state} ${stageTone(state, run.doubts)}`} />
        ))}
      </span>
      <span class="facts">
        <span class="grow truncate">{whereItStands(run)}</span>
        <Elapsed run={run} />
        {costOf(run.usage) && <span>{costOf(run.usage)}</span>}
      </span>
    </a>
  );
}
