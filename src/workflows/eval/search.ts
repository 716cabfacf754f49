// Goes back through the history, one commit that is worth trying at a time.
import { type Reason, REASONS } from '../../domain/eval/commits.js';
import { EVAL_LIMITS, type EvalState } from '../../domain/eval/eval.js';
import type { EvalSpec } from '../../domain/run/spec.js';
import { startingFrom } from '../../domain/eval/trials.js';
import { plural } from '../../domain/text.js';
import type { Uses } from '../stages/step.js';

type Run = Uses<'spec' | 'journal' | 'activities' | 'perform'>;

const KEPT_TRIES = 30;
const FEWEST_TRIES = 20;

function passOver({ search }: EvalState, reasons: Reason[]): void {
  for (const reason of reasons) search.passedOver[reason] = (search.passedOver[reason] ?? 0) + 1;
  search.commits += reasons.length;
}

function end({ journal }: Run, spec: EvalSpec, { search, tasks }: EvalState, why?: string): void {
  search.ended = true;
  const found = `Found ${plural(tasks.length, 'task')} in ${plural(search.commits, 'commit')}`;
  if (tasks.length >= spec.tasks) journal.note('info', `${found}.`);
  else journal.warn(`${found}, and not ${spec.tasks}. ${why}`);
}

export async function searchOn(run: Run, spec: EvalSpec, state: EvalState): Promise<void> {
  const { journal, activities, perform } = run;
  const { search, tasks } = state;
  if (tasks.length >= spec.tasks) return end(run, spec, state);
  if (search.tries >= Math.max(FEWEST_TRIES, spec.tasks * EVAL_LIMITS.triesPerTask)) {
    return end(run, spec, state, `It gives up after trying ${search.tries}.`);
  }
  const { passedOver, found } = await perform(() =>
    activities('Find a commit with tests').nextCommit({ spec: run.spec(), from: search.commits }),
  );
  passOver(state, passedOver);
  if (!found) return end(run, spec, state, 'That is as far back as it can look.');

  const { commit, subject, base } = found;
  const name = `${commit.slice(0, 7)} ${subject}`;
  const tried = await perform(() =>
    activities(`Try ${name}`).tryCommit({ spec: startingFrom(run.spec(), base), commit }),
  );
  search.tries += 1;
  if (tried.warning) journal.warn(tried.warning);
  if ('reason' in tried) {
    const why = `It ${REASONS[tried.reason]}.${tried.detail ? ` ${tried.detail}` : ''}`;
    passOver(state, [tried.reason]);
    search.tried = [...search.tried, { commit, subject, why }].slice(-KEPT_TRIES);
    journal.note('info', `Passed over ${commit.slice(0, 7)} (${subject}). ${why}`);
  } else {
    const { source, tests } = tried;
    search.commits += 1;
    tasks.push({ commit, parent: base.commit, subject, source, tests, results: {} });
    journal.note('handoff', `Task ${tasks.length}: ${name}`);
  }
}
