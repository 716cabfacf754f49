// How a run adds to a pull request's own branch, and leaves the pull request to a watcher.
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { ChildWorkflowCancellationType, ParentClosePolicy, startChild } from '@temporalio/workflow';
import { known } from '../../domain/errors.js';
import { forgeOf } from '../../domain/forge/forge.js';
import { newWatchState } from '../../domain/pulls/state.js';
import { publishedWatch, WATCH_MEMO, watcherSpec } from '../../domain/pulls/watch.js';
import { searchAttributesOf } from '../../domain/render/search-attributes.js';
import { retryOrAsk } from '../reporting/outages.js';
import { isSearchable } from '../runtime/status/visibility.js';
import { PULL_WATCHER_WORKFLOW } from '../signals.js';
import type { Uses } from '../stages/step.js';

type Run = Uses<
  | 'spec'
  | 'snapshot'
  | 'status'
  | 'journal'
  | 'pace'
  | 'activities'
  | 'perform'
  | 'gates'
  | 'reporter'
>;

/** `moved`: someone has pushed meanwhile, and a follow-up is to catch up with that. */
export async function addToPull(run: Run): Promise<'moved' | undefined> {
  const [spec, { result, onBranch }] = [run.spec(), run.snapshot()];
  const { addsTo, pushTo, pull } = known(forgeOf(spec), 'forge');
  const input = {
    spec,
    commit: known(result, 'commit').commit,
    parent: (onBranch?.tip ?? spec.base).commit,
  };
  const outcome = await retryOrAsk(run, `push to ${addsTo}`, async () => {
    const pushed = await run.activities('Push to the pull request').addToPull(input);
    if (onBranch || !('value' in pushed) || pushed.value === 'pushed') return pushed;
    const message = `Someone has pushed to it meanwhile. The commit is safe on ${spec.branch}: merge the two yourself, or start again.`;
    return { trouble: { message, lasting: true } };
  });
  if (outcome !== 'pushed') return outcome;
  Object.assign(run.reporter.record, { pushedTo: pushTo.remote, pullRequest: pull?.url });
  run.journal.note('handoff', `Pushed to ${addsTo}, the branch of ${pull?.url}`);
  return undefined;
}

export async function startWatcher(run: Run): Promise<void> {
  const spec = run.spec();
  const forge = known(forgeOf(spec), 'forge');
  const { record } = run.reporter;
  const url = forge.addsTo ? forge.pull?.url : record.pullRequest;
  if (!url) return run.journal.warn('There is no pull request, so nothing is watched.');
  if (record.settled.includes('watch')) return;

  const { owner, repo } = known(forge.origin, 'repository');
  const pull = { owner, repo, number: Number(url.split('/').at(-1)), url };
  const workflowId = await run.perform(() =>
    run.activities('Pass the environment on').equipWatcher({ spec, url }),
  );
  const status = run.status();
  const { description } = status;
  const watch = { spec: watcherSpec(spec, status, pull), description, state: newWatchState() };
  try {
    await startChild(PULL_WATCHER_WORKFLOW, {
      workflowId,
      args: [watch],
      memo: { [WATCH_MEMO]: publishedWatch(watch) },
      typedSearchAttributes: isSearchable()
        ? searchAttributesOf(status).filter(({ key }) => key.name === 'QuintetRepo')
        : undefined,
      staticSummary: `Watch ${url}`,
      // A run cancels its own scope as it ends.
      cancellationType: ChildWorkflowCancellationType.ABANDON,
      parentClosePolicy: ParentClosePolicy.ABANDON,
    });
    run.journal.note('handoff', `Watching ${url}, until it is merged or closed.`);
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    run.journal.warn(`${url} has a watcher already, which goes on under its own terms.`);
  }
  record.pullRequest = url;
  record.settled.push('watch');
}
