// Reviews and their threads. Gitea has no id for a thread: it is a review's comments on one line.
import type { Review } from '../../domain/pulls/facts.js';
import { ForgeError, unlessDenied } from '../errors.js';
import type { Item, Thread } from '../forge.js';
import { at, type Client } from './client.js';
import { postOf, type PostJson, type UserJson } from './payloads.js';

interface ReviewJson extends PostJson {
  state: string;
  dismissed: boolean;
  commit_id: string;
  comments_count: number;
}

interface LineCommentJson extends PostJson {
  path: string;
  /** The line in the new text, or 0 and then the line in the old one. */
  position: number;
  original_position: number;
  resolver: UserJson | null;
}

type Placed = LineCommentJson & { thread: number };

const VERDICTS: Record<string, Review['verdict']> = {
  APPROVED: 'approved',
  REQUEST_CHANGES: 'changes',
  COMMENT: 'commented',
};

/** The API can only reply with a new review on the same line, so a reply ends by naming its thread. */
const replyMark = (thread: number) => `\n\n<!-- reply to ${thread} -->`;
const REPLY_MARK = /\s*<!-- reply to (\d+) -->$/;

const placeOf = ({ path, position, original_position }: LineCommentJson) =>
  `${position} ${original_position} ${path}`;
const lineOf = ({ position, original_position }: LineCommentJson) =>
  position || original_position || null;

const reviewsAt = (pull: Item, ...parts: (string | number)[]) =>
  at(pull, 'pulls', pull.number, 'reviews', ...parts);

/** The submitted reviews, each with its comments in order. */
async function readReviews({ get, list }: Client, pull: Item) {
  const reviews: { data: ReviewJson; verdict: Review['verdict']; comments: Placed[] }[] = [];
  const begun = new Map<number, string>();
  for (const data of (await list<ReviewJson>(reviewsAt(pull))).sort((a, b) => a.id - b.id)) {
    const verdict = VERDICTS[data.state];
    if (!verdict) continue;
    const listed = data.comments_count
      ? await get<LineCommentJson[]>(reviewsAt(pull, data.id, 'comments'))
      : [];
    const threads = new Map<string, number>();
    const comments = listed
      .sort((a, b) => a.id - b.id)
      .map((comment) => {
        const place = placeOf(comment);
        const answered = Number(REPLY_MARK.exec(comment.body ?? '')?.[1]);
        const thread =
          threads.get(place) ?? (begun.get(answered) === place ? answered : comment.id);
        threads.set(place, thread);
        begun.set(thread, place);
        return { ...comment, thread, body: comment.body?.replace(REPLY_MARK, '') ?? '' };
      });
    reviews.push({ data, verdict, comments });
  }
  return reviews;
}

const readComments = async (client: Client, pull: Item) =>
  (await readReviews(client, pull)).flatMap(({ comments }) => comments).sort((a, b) => a.id - b.id);

export async function unresolvedThreads(client: Client, pull: Item): Promise<Thread[]> {
  const comments = await readComments(client, pull);
  return comments
    .filter(({ id, thread, resolver }) => id === thread && !resolver)
    .map((first) => ({
      id: first.id,
      path: first.path,
      line: lineOf(first),
      outdated: false,
      posts: comments.filter(({ thread }) => thread === first.id).map(postOf),
      more: 0,
    }));
}

/**
 * The reviews that were really dismissed. Gitea also marks a review as dismissed when its author
 * gives a new verdict, but its comments still count then.
 */
async function dismissedAmong({ get }: Client, pull: Item, reviews: ReviewJson[]) {
  const dismissed = reviews.filter((review) => review.dismissed);
  const isReplaced = ({ id, user }: ReviewJson) =>
    reviews.some(
      (later) =>
        later.id > id &&
        later.user?.id === user?.id &&
        later.state !== 'COMMENT' &&
        !later.dismissed,
    );
  // In one answer, because its pages and its total leave out what it has filtered.
  const events = dismissed.some(isReplaced)
    ? await get<{ type: string; review_id: number }[]>(at(pull, 'issues', pull.number, 'timeline'))
    : [];
  const isByHand = ({ id }: ReviewJson) =>
    events.some(({ type, review_id }) => type === 'dismiss_review' && review_id === id);
  return dismissed.filter((review) => !isReplaced(review) || isByHand(review));
}

export async function listReviews(client: Client, pull: Item): Promise<Review[]> {
  const reviews = await readReviews(client, pull);
  const dismissed = await dismissedAmong(
    client,
    pull,
    reviews.map(({ data }) => data),
  );
  return reviews.flatMap(({ data, verdict: given, comments }) => {
    const verdict = dismissed.includes(data) ? 'dismissed' : given;
    const { author, body } = postOf(data);
    const by = (name: string, own: Placed[]) => ({
      author: name,
      byBot: false,
      commit: data.commit_id || null,
      comments: own.map((each) => {
        const { id, thread, path, html_url: url } = each;
        return { id, thread, path, line: lineOf(each), body: each.body ?? '', url };
      }),
    });
    // Gitea files a reply under the review that it answers, whoever wrote it. Left there, a
    // stranger's words would pass for the reviewer's.
    const own = comments.filter(
      (each) => postOf(each).author === author && isFirstAt(each, comments),
    );
    const replies = comments
      .filter((each) => !own.includes(each))
      .map((each): Review => ({
        // Comments and reviews are counted apart, so this keeps clear of the reviews' ids.
        id: -each.id,
        verdict: 'commented',
        body: '',
        url: each.html_url,
        ...by(postOf(each).author, [each]),
      }));
    return [{ id: data.id, verdict, body, url: data.html_url, ...by(author, own) }, ...replies];
  });
}

const isFirstAt = (comment: Placed, all: Placed[]) =>
  all.find(({ thread }) => thread === comment.thread) === comment;

/**
 * Refuses if the token's user has a pending review. Gitea would add the reply to that review, and
 * publish it.
 */
async function requireNoneBegun({ get, list, write }: Client, pull: Item): Promise<void> {
  const unsent = (await list<ReviewJson>(reviewsAt(pull))).filter(
    ({ state }) => state === 'PENDING',
  );
  // The server's administrators see everyone's.
  const user = unsent.length > 0 ? await unlessDenied(get<UserJson>('user')) : undefined;
  for (const begun of unsent.filter((review) => !user || review.user?.id === user.id)) {
    const comments = await get<LineCommentJson[]>(reviewsAt(pull, begun.id, 'comments'));
    if (!comments.every(({ body }) => REPLY_MARK.test(body ?? ''))) {
      const message = `A reply would publish the review that ${postOf(begun).author} has not yet submitted.`;
      throw new ForgeError({ message, lasting: true });
    }
    // An earlier reply that failed halfway.
    if (comments.length > 0) await write('DELETE', reviewsAt(pull, begun.id));
  }
}

export async function replyInThread(client: Client, pull: Item, thread: number, text: string) {
  const first = (await readComments(client, pull)).find(({ id }) => id === thread);
  if (!first) {
    throw new ForgeError({ message: 'That review thread was deleted.', lasting: true }, 'missing');
  }
  const { path, position: new_position, original_position: old_position } = first;
  const comments = [{ path, new_position, old_position, body: `${text}${replyMark(thread)}` }];
  await requireNoneBegun(client, pull);
  await client.write('POST', reviewsAt(pull), { event: 'COMMENT', comments });
}
