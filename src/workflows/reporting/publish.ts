// What a run makes on the forge besides comments. Each step is taken only with its authority.
import { digestOf } from '../../domain/forge/digest.js';
import { finishedIssues } from '../../domain/forge/finished-issues.js';
import { forgeName } from '../../domain/forge/forge.js';
import { ticketOf } from '../../domain/forge/tickets.js';
import { may } from '../../domain/forge/authority.js';
import { known } from '../../domain/errors.js';
import type { SubIssue } from '../../domain/handoffs/handoffs.js';
import { plural } from '../../domain/text.js';
import type { Outcome, Uses } from '../stages/step.js';
import { attempt, retryOrAsk } from './outages.js';
import type { Situation } from '../../domain/run/steps.js';
import { addToPull, startWatcher } from '../pulls/hand-over.js';

type Run = Uses<'spec' | 'journal' | 'pace' | 'activities' | 'perform' | 'gates' | 'reporter'>;

/** Gives an issue to each approved sub-issue that has none, before any of them starts. */
export async function fileSubIssues(run: Run, all: SubIssue[]): Promise<void> {
  const spec = run.spec();
  const { github } = spec;
  if (!github || !may(github, 'issues')) return;
  const { record } = run.reporter;
  const filed = all.flatMap(({ key }) => {
    const ticket = ticketOf(github, record, key);
    return ticket ? [[key, ticket.issue] as const] : [];
  });
  const existing = Object.fromEntries(filed);
  const subIssues = all.filter(
    ({ key }) => !Object.hasOwn(existing, key) && !record.settled.includes(`sub-issue/${key}`),
  );
  if (subIssues.length === 0) return;

  const created = await retryOrAsk(run, 'create the sub-issues', () =>
    run.activities('Create the sub-issues').fileSubIssues({ spec, subIssues, existing }),
  );
  record.settled.push(...subIssues.map(({ key }) => `sub-issue/${key}`));
  Object.assign(record.created, created);
  if (created) {
    run.journal.note(
      'info',
      `Created ${plural(subIssues.length, 'issue')} on ${forgeName(github.choice?.type)}.`,
    );
  }
  const warnings = Object.values(created ?? {}).flatMap(({ warning }) => warning ?? []);
  if (warnings.length > 0) run.journal.warn(warnings.join('\n'));
}

/** After the commit, which nothing here can undo. A sub-issue's work goes out with its lead's. */
export async function publish(
  run: Run & Uses<'snapshot' | 'status'>,
  { checkout }: Pick<Situation, 'checkout'>,
): Promise<Outcome> {
  const [spec, state] = [run.spec(), run.snapshot()];
  const { github } = spec;
  if (!github || spec.parent) return {};
  const { record } = run.reporter;
  const { commit } = known(state.result, 'commit');
  const digest = () => digestOf(spec, run.snapshot(), run.status());
  run.journal.stage = 'report';

  if (github.addsTo) {
    if (!record.pushedTo && (await addToPull(run))) {
      return { checkout: { ...checkout, result: null }, obstacle: { kind: 'branchMoved' } };
    }
  } else if (may(github, 'push') && !record.pushedTo) {
    const what = `push ${spec.branch}, which is safe in the repository`;
    const call = () => run.activities('Push the branch').push({ spec, commit });
    record.pushedTo = (await retryOrAsk(run, what, call)) ?? null;
    if (record.pushedTo) {
      run.journal.note('handoff', `Pushed ${spec.branch} to ${record.pushedTo}.`);
    }
  }
  if (may(github, 'pr') && record.pushedTo && !record.pullRequest) {
    const finished = finishedIssues(spec, state);
    const call = () =>
      run.activities('Open the pull request').openPull({ spec, digest: digest(), finished });
    record.pullRequest = (await retryOrAsk(run, 'open the pull request', call)) ?? null;
    if (record.pullRequest) run.journal.note('handoff', `Opened a draft: ${record.pullRequest}`);
  }
  if (github.watch && !spec.follows) await startWatcher(run);
  if (!github.sync || github.watch) return {};

  const outcome = await run.perform(() =>
    attempt(() =>
      run.activities('Look for a pull request').comparePull({ spec, digest: digest() }),
    ),
  );
  if ('trouble' in outcome) {
    run.journal.note('info', `No pull request was compared. ${outcome.trouble.message}`);
    return {};
  }
  record.drift = outcome.value;
  if (record.drift) {
    run.journal.note('info', `${record.drift.url} no longer describes its whole change.`);
  }
  return {};
}
