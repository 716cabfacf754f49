import type { IssueRef } from '../../domain/forge/forge.js';
import { type GitHub, PAGE } from '../github/client.js';
import { at } from '../github/issues.js';
import { type Mark, marked } from './marks.js';

/**
 * Makes the comment with this mark exist, and returns its URL. With `update`, one that exists is
 * brought up to date.
 */
export async function putComment(
  { api }: GitHub,
  issue: IssueRef,
  { mark, text, update }: { mark: Mark; text: string; update: boolean },
): Promise<string> {
  const body = marked(mark, text);
  const comments = await api.paginate('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', {
    ...at(issue),
    ...PAGE,
    since: mark.since,
  });
  // A reply that quotes the mark has it further in, and is somebody else's to edit.
  const found = comments.find((each) => each.body?.startsWith(mark.text));
  if (!found) {
    const route = 'POST /repos/{owner}/{repo}/issues/{issue_number}/comments';
    return (await api.request(route, { ...at(issue), body })).data.html_url;
  }
  if (update && found.body !== body) {
    const { owner, repo } = issue;
    const route = 'PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}';
    await api.request(route, { owner, repo, comment_id: Number(found.id), body });
  }
  return found.html_url;
}
