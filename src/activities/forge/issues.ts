// The activities on a run's issue: comments, boxes and sub-issues.
import type { Digest } from '../../domain/forge/digest.js';
import { threadOf } from '../../domain/forge/forge.js';
import type { StopCondition } from '../../domain/gates/stop-condition.js';
import { known } from '../../domain/errors.js';
import { differences, ticked } from '../../forge/text/boxes.js';
import { commentText, type RunComment } from '../../forge/text/reports.js';
import { putComment } from '../../forge/writes/marked-writes.js';
import { markOf } from '../../forge/writes/marks.js';
import { createSubIssues } from '../../forge/writes/sub-issues.js';
import { forgeActivity } from './forge-activity.js';

/** There is only ever one comment of a `name`. */
export const postComment = forgeActivity(
  'comment',
  ({ forge, spec, forgeSpec }, input: { name: string; comment: RunComment; digest: Digest }) =>
    putComment(forge, known(threadOf(forgeSpec), 'issue'), {
      mark: markOf(spec, input.name),
      text: commentText(input.comment, input.digest),
      update: input.comment.kind === 'status',
    }),
);

export const tickBox = forgeActivity(
  'issues',
  async ({ forge, forgeSpec }, { condition }: { condition: StopCondition }) => {
    const { issue } = known(forgeSpec.ticket, 'issue');
    // There is no conditional write, so the body is read at the last moment.
    const before = (await forge.readIssue(issue)).body;
    const body = await ticked(before, condition);
    if (body !== before) await forge.editIssue(issue, body);
    return null;
  },
);

export const compareBoxes = forgeActivity(
  null,
  async ({ forge, forgeSpec }, { record }: { record: StopCondition[] }) => {
    const { issue, conditions } = known(forgeSpec.ticket, 'issue');
    const { body } = await forge.readIssue(issue);
    return differences(body, record, conditions, forge.provider.name);
  },
);

export const fileSubIssues = forgeActivity('issues', createSubIssues);
