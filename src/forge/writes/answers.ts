// A follow-up's answers on its pull request. Each is looked for by its mark first.
import type { Work } from '../../domain/pulls/state.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { isRefusal } from '../errors.js';
import type { Forge, Item } from '../forge.js';
import { ciAnswer, type Outcome, reviewAnswer, threadAnswer } from '../text/pull-work.js';
import { findComment, putComment } from './marked-writes.js';
import { marked, markOf } from './marks.js';

export async function putAnswers(
  { forge, spec, pull }: { forge: Forge; spec: RunSpec; pull: Item },
  { run, work, outcome }: { run: string; work: Work; outcome: Outcome },
): Promise<void> {
  const ofRun = markOf(spec, `answer/${run}`);
  const comment = (text: string) => putComment(forge, pull, { mark: ofRun, text, update: false });
  if (work.kind === 'ci' && !outcome.commit) await comment(ciAnswer(work.jobs, work.head, outcome));
  // That comment comes last, and may hold an answer that its thread would take by now.
  if (work.kind !== 'reviews' || (await findComment(forge, pull, ofRun))) return;

  const posted = (await forge.listReviews(pull)).flatMap(({ comments }) => comments);
  const together: typeof work.asks = [];
  for (const ask of work.asks) {
    const mark = markOf(spec, `answer/${ask.id}`);
    if (posted.some(({ body }) => body.startsWith(mark.text))) continue;
    // A thread whose first comment was deleted takes no reply.
    const thread = posted.find(({ id }) => id === ask.thread)?.id;
    if (thread === undefined || !forge.replyInThread) {
      together.push(ask);
      continue;
    }
    await forge
      .replyInThread(pull, thread, marked(mark, threadAnswer(ask, outcome)))
      .catch((error: unknown) => {
        // As while the token's user has a review that is not yet submitted.
        if (!isRefusal(error)) throw error;
        together.push(ask);
      });
  }
  if (together.length > 0) await comment(reviewAnswer(together, outcome));
}
