// Gitea closes a pull request's issues last in the request that merges it, and stops if the caller is gone.
import { isRefusal } from '../errors.js';
import type { Item } from '../forge.js';
import { at, type Client } from './client.js';
import type { PullJson } from './payloads.js';

interface EventJson {
  type: string;
  ref_action: string;
  ref_issue: { html_url: string } | null;
}

const CLOSES = /^Closes (?:([\w.-]+)\/([\w.-]+))?#(\d+)\s*$/gm;

/** Only if Gitea itself took the line to close it, and nobody has closed it since. */
async function closeIfDue({ get, write }: Client, issue: Item, pullUrl: string): Promise<void> {
  const events = await get<EventJson[] | null>(at(issue, 'issues', issue.number, 'timeline'));
  const last = events?.findLast(
    ({ type, ref_action, ref_issue }) =>
      type === 'close' || (ref_action === 'closes' && ref_issue?.html_url === pullUrl),
  );
  if (!last || last.type === 'close') return;
  await write('PATCH', at(issue, 'issues', issue.number), { state: 'closed' });
}

export async function finishMerge(client: Client, pull: Item): Promise<void> {
  const { body, merged, html_url } = await client.get<PullJson>(at(pull, 'pulls', pull.number));
  if (!merged) return;
  for (const [, owner = pull.owner, repo = pull.repo, number] of (body ?? '').matchAll(CLOSES)) {
    const issue = { owner, repo, number: Number(number) };
    await closeIfDue(client, issue, html_url).catch((error: unknown) => {
      // Such as for an open blocker. The merge would have left that issue open too.
      if (!isRefusal(error)) throw error;
    });
  }
}
