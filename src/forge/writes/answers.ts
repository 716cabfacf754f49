// A follow-up's answers on its pull request. Each is looked for by its mark first.
import type { Work } from '../../domain/pulls/state.js';
import type { RunSpec } from '../../domain/run/spec.js';
import type { Forge, Item } from '../forge.js';
import { ciAnswer, type Outcome, reviewAnswer, threadAnswer } from '../text/pull-work.js';
import { putComment } from './marked-writes.js';
import { marked, markOf } from './marks.js';

export async function putAnswers(
  { forge, spec, pull }: { forge: Forge; spec: RunSpec; pull: Item },
  { run, work, outcome }: { run: string; work: Work; outcome: Outcome },
): Promise<void> {
  const comment = (text: string) =>
    putComment(forge, pull, { mark: markOf(spec, `answer/${run}`), text, update: false });
  if (work.kind === 'ci' && !outcome.commit) await comment(ciAnswer(work.jobs, work.head, outcome));
  if (work.kind !== 'reviews') return;

  const posted = (await forge.listReviews(pull)).flatMap(({ comments }) => comments);
  const together = [];
  for (const ask of work.asks) {
    const mark = markOf(spec, `answer/${ask.id}`);
    if (posted.some(({ body }) => body.startsWith(mark.text))) continue;
    // A thread whose first comment was deleted takes no reply.
    const thread = posted.find(({ id }) => id === ask.thread)?.id;
    if (thread === undefined || !forge.replyInThread) together.push(ask);
    else await forge.replyInThread(pull, thread, marked(mark, threadAnswer(ask, outcome)));
  }
  if (together.length > 0) await comment(reviewAnswer(together, outcome));
}
