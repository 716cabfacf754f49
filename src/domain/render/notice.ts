// What a person is told when a run needs them, or ends.
import { forgeOf } from '../forge/forge.js';
import type { Gate } from '../gates/gate.js';
import { commandFor, meaningOf } from './gate-commands.js';
import type { RunStatus } from '../run/status.js';
import { clip, lines, oneLine, plural, printable } from '../text.js';
import { describeDoubt } from '../verdicts/proof.js';
import { firstEntries, proofLine } from './proof-words.js';
import { verdictWord } from './verify-words.js';
import type { Delivery } from '../landing/delivery.js';
import { hasFigures, resolvedText } from '../eval/words.js';

/** Holds the webhook's address, which is a secret, and so is in no spec. */
export const WEBHOOK_VARIABLE = 'QUINTET_WEBHOOK_URL';

export interface Notice {
  event: 'gate' | 'reminder' | 'ended';
  runId: string;
  /** The gate's id, or null at the end. */
  gate: string | null;
  title: string;
  description: string;
  /** The question, or how the run ended. */
  text: string;
  /** What to type next. */
  command: string;
}

const TEXT_CHARS = 1500;
const TOLD_DOUBTS = 2;

type Subject = Pick<RunStatus, 'id' | 'description'>;

const about = ({ id, description }: Subject, text: string) => ({
  runId: id,
  description: oneLine(printable(description)),
  text: clip(printable(text), TEXT_CHARS),
});

export function gateNotice(status: Subject, gate: Gate, event: 'gate' | 'reminder'): Notice {
  const asked = (gate.questions ?? []).map(({ id, text }) => `${id}: ${text}`);
  const shown = about(status, [gate.text, ...asked].join('\n'));
  // `command` is the yes, and whoever has only that to hand would type their no into it.
  const refusals = (gate.kind === 'stop_condition' ? gate.choices.slice(1) : []).map((choice) =>
    printable(`To ${meaningOf(gate, choice)}: ${commandFor(status.id, gate, choice)}`),
  );
  return {
    event,
    gate: gate.id,
    title: `Quintet ${event === 'gate' ? 'needs you' : 'still needs you'} at ${gate.id}`,
    ...shown,
    text: [shown.text, ...refusals].join('\n'),
    command: printable(commandFor(status.id, gate, gate.choices[0] ?? '')),
  };
}

export function endNotice(status: RunStatus): Notice {
  const { id, state, commit, branch, error, result, verifies } = status;
  const made =
    commit && `${commit.slice(0, 7)} is on ${branch}${result?.verified ? '' : ', unverified'}.`;
  const verdict = verifies && result && [`Verify: ${verdictWord(status)}.`, ...verifies.objections];
  const proof = result ? status.proof : null;
  const doubts = proof?.doubts.map((doubt) => oneLine(describeDoubt(doubt), 300)) ?? [];
  const text = lines(
    error,
    made,
    status.eval && hasFigures(status.eval) && `Resolved: ${resolvedText(status.eval)}.`,
    verdict?.join(' '),
    forgeOf(status)?.pullRequest,
    proof && proofLine(proof),
    ...firstEntries(doubts, TOLD_DOUBTS),
  );
  const next = state === 'failed' || state === 'cancelled' ? 'resume' : commit ? 'diff' : 'show';
  return {
    event: 'ended',
    gate: null,
    title: `Quintet: ${state}${doubts.length > 0 ? `, with ${plural(doubts.length, 'doubt')}` : ''}`,
    ...about(status, text || `The run ${state === 'done' ? 'is' : 'was'} ${state}.`),
    command: `quintet ${next} ${id}`,
  };
}

/** A watched pull request has been merged or closed. */
export function deliveredNotice(run: Subject, { state, text, pullRequest }: Delivery): Notice {
  return {
    event: 'ended',
    gate: null,
    title: `Quintet: ${state}`,
    ...about(run, lines(text, pullRequest)),
    command: `quintet status ${run.id}`,
  };
}
