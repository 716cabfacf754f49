// The tool by which the person lands or syncs a finished run. The model only names the run.
import { QuintetError } from '../domain/errors.js';
import {
  behindText,
  canLand,
  landingCommand,
  needsAcceptance,
} from '../domain/render/delivery-words.js';
import { lines } from '../domain/text.js';
import { describeDoubt } from '../domain/verdicts/proof.js';
import { ask } from './form.js';
import { annotations, undecided } from './outcomes.js';
import { summaryOf } from './summary.js';
import { type Call, data, runId, tool } from './tool.js';

async function land({ id }: { id: string }, { quintet, mcp, signal }: Call) {
  // A later follow-up's work, and its doubts, would land too.
  const status = await quintet.lastOnBranch(id);
  if (!canLand(status)) {
    throw new QuintetError(
      status.delivery?.text ?? `${id} cannot be landed.`,
      'Read its status for what it needs.',
    );
  }
  const onto = status.onto ?? 'the branch that it started from';
  const accepts = needsAcceptance(status);
  const does = {
    land: `${accepts ? 'accept it as it is; ' : ''}rebase it, check it, and move ${onto} to it`,
    sync: "rebase it and check it, and move only the run's own branch",
  };
  const message = lines(
    `Quintet: land ${status.id} on ${onto}, in ${status.repo}`,
    `${status.result?.verified ? 'Verified' : 'UNVERIFIED'}${accepts ? ', and needs your acceptance' : ''}: ${status.description}`,
    `Read it with: quintet diff ${status.id}`,
    behindText(status),
    status.delivery?.text,
    ...(status.proof?.doubts ?? []).map((doubt) => `Doubt: ${describeDoubt(doubt)}`),
  );
  const form = { message, choices: Object.entries(does), fields: [], problemWith: () => null };
  const asked = await ask(mcp, form, signal);
  if (asked.outcome !== 'answered') {
    return undecided(asked, [
      { command: landingCommand(status), does: does.land },
      { command: `quintet sync ${status.id}`, does: does.sync },
    ]);
  }
  if ((await quintet.lastOnBranch(id)).id !== status.id) {
    return data({
      outcome: 'outdated',
      why: 'A follow-up ended while the form was open. Nothing has changed.',
    });
  }
  const options = { onto: status.onto, detach: true };
  await (asked.choice === 'land'
    ? quintet.land([id], { ...options, acceptDoubts: accepts })
    : quintet.sync(id, options));
  return data({ outcome: 'taken', choice: asked.choice, run: summaryOf(await quintet.status(id)) });
}

export const LANDING_TOOL = tool({
  name: 'land',
  title: 'Let the person land a finished run',
  description:
    'Shows the person a form in which they can land a finished run on their branch, or only rebase it. Either runs the checks on the present tip, and has agents resolve conflicts. It returns once the run is queued: `status` then gives its `delivery`. If no form can be shown, it returns commands for them to type.',
  input: { id: runId },
  annotations,
  run: land,
});
