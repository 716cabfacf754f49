// Several pull requests, each with a panel of its own, all at once.
import type { Quintet, RunRequest, RunStatus } from '../client/index.js';
import { InputError } from '../domain/errors.js';
import { paragraphs } from '../domain/text.js';
import { EXIT, type Json } from './define.js';
import { exitCodeFor } from './following/follow-run.js';
import { colour, report, say, warn } from './terminal.js';
import { statusView } from './views/status.js';

export async function reviewSeveral(
  quintet: Quintet,
  request: RunRequest,
  pulls: string[],
  options: Json & { detach?: boolean; out?: string },
): Promise<void> {
  if (request.panel?.template !== 'review' || request.id || options.out) {
    throw new InputError('Only `team review` takes several --pr, and then no --id or --out.');
  }
  const started: RunStatus[] = [];
  for (const pr of new Set(pulls)) {
    const { status, notices } = await quintet.start({ ...request, pr });
    notices.forEach(warn);
    say(`Started ${colour.bold(status.id)}`);
    started.push(status);
  }
  if (options.detach) return report(options, started, (all) => paragraphs(...all.map(statusView)));

  const ended = await Promise.all(
    started.map(async ({ id }) => ({
      ...(await quintet.wait(id)),
      report: (await quintet.show(id)).report,
    })),
  );
  process.exitCode = ended.map(exitCodeFor).find((code) => code !== EXIT.ok) ?? EXIT.ok;
  await report(options, ended, (all) =>
    paragraphs(...all.flatMap((each) => [each.report, statusView(each)])),
  );
}
