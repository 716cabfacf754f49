// Several pull requests, each with a panel of its own.
import type { Quintet, RunRequest, RunStatus } from '../client/index.js';
import { InputError } from '../domain/errors.js';
import { paragraphs } from '../domain/text.js';
import { EXIT, type Json } from './define.js';
import { exitCodeFor } from './following/follow-run.js';
import { judgeSeveral } from './judge-several.js';
import { colour, report, say, warn } from './terminal.js';
import { statusView } from './views/status.js';
import { isStatus, unjudgedView } from './views/verify.js';

/** Panels that run the checks take turns. */
async function reviewWithChecks(
  quintet: Quintet,
  request: RunRequest,
  pulls: string[],
  options: Json,
) {
  const judged = await judgeSeveral(quintet, request, pulls);
  const ended = await Promise.all(
    judged.map(async (each) => ({
      ...each,
      report: isStatus(each) ? (await quintet.show(each.id)).report : null,
    })),
  );
  await report(options, ended, (all) =>
    paragraphs(
      ...all.flatMap((each) => [
        each.report,
        isStatus(each) ? statusView(each) : unjudgedView(each),
      ]),
    ),
  );
}

export async function reviewSeveral(
  quintet: Quintet,
  request: RunRequest,
  pulls: string[],
  options: Json & { detach?: boolean; out?: string },
): Promise<void> {
  if (request.panel?.template !== 'review' || request.id || options.out) {
    throw new InputError(
      'Only `team review` takes several --pr, and then no --id or --out.',
      'Give one --pr.',
    );
  }
  if (request.verify && options.detach) {
    throw new InputError('With --verify, several --pr take turns.', 'Leave out --detach.');
  }
  if (request.verify) return reviewWithChecks(quintet, request, pulls, options);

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
