// Comments and pull requests. Each is looked for by its mark first, so a retry makes no second one.
import type { RepoName } from '../../domain/forge/forge.js';
import type { Content, Forge, Head, Item } from '../forge.js';
import { hasMark, type Mark, marked } from './marks.js';

/** Someone's reply that quotes the mark has it further in, and is not the comment. */
export const findComment = async (forge: Forge, issue: Item, mark: Mark) =>
  (await forge.listComments(issue, mark.since)).find(({ body }) => body.startsWith(mark.text));

/** Returns the URL of the comment with this mark. One that exists is edited only with `update`. */
export async function putComment(
  forge: Forge,
  issue: Item,
  { mark, text, update }: { mark: Mark; text: string; update: boolean },
): Promise<string> {
  const body = marked(mark, text);
  const found = await findComment(forge, issue, mark);
  if (!found) return (await forge.addComment(issue, body)).url;
  if (update && found.body !== body) await forge.editComment(issue, found.id, body);
  return found.url;
}

/** Opens a draft against `base` if the forge has that branch, and otherwise against the default one. */
export async function putDraft(
  forge: Forge,
  repo: RepoName,
  { head, base, mark, title, body }: Content & { head: Head; base: string | null; mark: Mark },
): Promise<string> {
  const earlier = await forge.listPulls(repo, head, 'all', mark.since);
  const found = earlier.find(hasMark(mark)) ?? earlier.find(({ open }) => open);
  if (found) return found.ref.url;

  const target =
    base && (await forge.hasBranch(repo, base)) ? base : await forge.defaultBranch(repo);
  const draft = { head, base: target, title, body: marked(mark, body) };
  return (await forge.createDraft(repo, draft)).url;
}
