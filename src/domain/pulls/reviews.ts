// Whose reviews count, what they ask for, and whether they let a head be merged.
import type { Review, ReviewComment } from './facts.js';

/**
 * A thread, or the body of a review, that needs an answer. It holds ids only, and none of the
 * reviewer's text.
 */
export interface Ask {
  /** Names it to the implementer, and in the mark of its answer. */
  id: string;
  /** The comments, or the review, that the answer settles. */
  keys: string[];
  thread: number | null;
  url: string;
}

export const commentKey = ({ id }: Pick<ReviewComment, 'id'>) => `c${id}`;
export const reviewKey = ({ id }: Pick<Review, 'id'>) => `r${id}`;

export const isByQuintet = (body: string) => /^<!-- quintet:[\da-f]{24} -->/.test(body);

/** Whether each person has write access, by login. Null when the forge will not say. */
export type Access = Map<string, boolean | null>;

/**
 * The reviews that count, and the only ones that the other rules see. A login in `bots` is a bot
 * even if the forge cannot say so.
 */
export function trustedReviews(reviews: Review[], access: Access, bots: string[]): Review[] {
  return reviews.flatMap((review) => {
    const isNamed = bots.some((bot) => bot.toLowerCase() === review.author.toLowerCase());
    if (isNamed) return { ...review, byBot: true };
    const mayWrite = !review.byBot && access.get(review.author);
    // If the author's access is unknown, their review can block a merge. It cannot approve one, or
    // give work.
    if (mayWrite === null) return { ...review, byBot: true, body: '', comments: [] };
    return mayWrite ? review : [];
  });
}

/**
 * Whether a review's body asks for work. That of an approval does not, and nor do Quintet's own
 * answers.
 */
const asksInBody = ({ verdict, body }: Review) =>
  (verdict === 'changes' || verdict === 'commented') && body.trim() !== '' && !isByQuintet(body);

export const commentsOf = (reviews: Review[]) =>
  reviews
    .filter(({ verdict }) => verdict !== 'dismissed')
    .flatMap(({ author, comments }) => comments.map((comment) => ({ ...comment, author })))
    .sort((a, b) => a.id - b.id);

export function openAsks(reviews: Review[], isHandled: (key: string) => boolean): Ask[] {
  const bodies = reviews
    .filter((review) => asksInBody(review) && !isHandled(reviewKey(review)))
    .map((each) => ({ id: reviewKey(each), keys: [reviewKey(each)], thread: null, url: each.url }));
  const threads = new Map<number, Ask>();
  for (const comment of commentsOf(reviews)) {
    const [key, { thread, url, body }] = [commentKey(comment), comment];
    if (isByQuintet(body) || isHandled(key)) continue;
    threads.set(thread, {
      id: key,
      keys: [...(threads.get(thread)?.keys ?? []), key],
      thread,
      url,
    });
  }
  return [...bodies, ...threads.values()];
}

/** Each reviewer's last word. A plain comment takes back neither an approval nor a request. */
function standingReviews(reviews: Review[]): Review[] {
  const decisive = reviews.filter(({ verdict }) => verdict !== 'commented');
  return [...new Map(decisive.map((review) => [review.author, review])).values()];
}

export function consentTo(head: string, reviews: Review[]) {
  const standing = standingReviews(reviews);
  return {
    objectors: standing.flatMap(({ verdict, author }) => (verdict === 'changes' ? author : [])),
    isApproved: standing.some(
      ({ verdict, commit, byBot }) => verdict === 'approved' && commit === head && !byBot,
    ),
  };
}

/** What was over before the watch began: answered comments, and remarks on an older head. */
export function settledBefore(head: string, reviews: Review[]): string[] {
  const comments = commentsOf(reviews);
  const isAnswered = ({ id, thread }: ReviewComment) =>
    comments.some((later) => later.thread === thread && later.id > id && isByQuintet(later.body));
  const standing = standingReviews(reviews).filter(({ verdict }) => verdict === 'changes');
  const isOld = (review: Review) => review.commit !== head && !standing.includes(review);
  return [...comments.filter(isAnswered).map(commentKey), ...reviews.filter(isOld).map(reviewKey)];
}
