// A run as a model needs it: small whatever the size of its tree, and with what to do next.
import { forgeOf } from '../domain/forge/forge.js';
import type { EvalReport, Gate, RunStatus } from '../client/index.js';
import { behindText, deliveryText } from '../domain/render/delivery-words.js';
import { pauseAdvice } from '../domain/render/pausing.js';
import { describeSurvivor, proofFigures } from '../domain/render/proof-words.js';
import { isHeld, takingCommand, treeOf } from '../domain/run/status.js';
import type { Verifies } from '../domain/run/verifying.js';
import { clip } from '../domain/text.js';
import { describeDoubt, type GradedProof } from '../domain/verdicts/proof.js';
import { itemsOf } from './paging.js';
import { sandboxLines } from '../domain/sandbox/status.js';
import { armRows, findingsOf, hasFigures } from '../domain/eval/words.js';

const TEXT_CHARS = 1000;
const LIST_CHARS = 2000;

/** The first items of a list, and a count of the rest. Nothing for an empty one. */
function some<Item>(all: Item[] = [], size = LIST_CHARS): (Item | string)[] | undefined {
  if (all.length === 0) return undefined;
  const { items, total } = itemsOf(all, 0, size);
  return items.length < total ? [...items, `and ${total - items.length} more`] : items;
}

const texts = (all: string[] = []) => some(all.map((text) => clip(text, TEXT_CHARS)));

export function gateSummary(runId: string, { id, kind, text, choices }: Gate) {
  return { runId, id, kind, text: clip(text, TEXT_CHARS), choices };
}

export function headline(status: RunStatus) {
  const { id, state, stage, description, repo, startedAt, proof, usage } = status;
  const grade = state === 'done' ? proof?.grade : undefined;
  return { id, state, grade, stage, description, repo, startedAt, costUsd: usage.costUsd };
}

function proofSummary(proof: GradedProof) {
  return {
    grade: proof.grade,
    summary: proofFigures(proof),
    doubts: texts(proof.doubts.map(describeDoubt)),
    changedExpectations: texts(proof.changedExpectations),
    survivingMutants: texts(proof.mutants.survived.map(describeSurvivor)),
    untried: texts(proof.untried),
  };
}

function verifiesSummary({ label, commit, passed, objections, review }: Verifies) {
  const findings = review?.findings.map(({ path, problem }) => `${path}: ${problem}`);
  const reviewed = review ? { verdict: review.verdict, findings: texts(findings) } : undefined;
  return { label, commit, passed, objections: texts(objections), review: reviewed };
}

function evalSummary(report: EvalReport) {
  const [names = [], ...rows] = hasFigures(report) ? armRows(report) : [];
  return {
    tasks: report.tasks.length,
    arms: rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]]))),
    findings: texts(findingsOf(report)),
  };
}

function nextStep(status: RunStatus, asks: boolean): string | undefined {
  const { state, template, lost, proof, verifies } = status;
  if (asks) {
    return 'A gate waits for the person. Give them its text, and a plan in full from `show`. Then call `decide`.';
  }
  if (state === 'running' || state === 'waiting') return 'It goes on by itself. Call `wait`.';
  if (state === 'rejected') return undefined;
  if (lost) return `It cannot be resumed as things are. ${lost}`;
  if (state !== 'done') return 'The work is kept. The person can resume it through `steer`.';
  if (status.eval) return 'Tell the person each arm with its interval, and every finding.';
  if (status.trial) return 'It is a run of an eval, and has no branch.';
  if (template) return 'Read the report with `show`.';
  if (status.delivery?.state === 'watching') {
    return `Its pull request is being watched, which may take days. Tell the person: ${status.delivery.text}`;
  }
  if (verifies && !status.delivery) {
    return 'Tell the person whether it passed, and each doubt. `show` has the details, as the part `rounds`. Nothing was changed.';
  }
  const { delivery } = status;
  if (delivery?.state === 'queued') return 'It is in a landing queue. Call `status` again later.';
  if (delivery) return `Tell the person: ${deliveryText(delivery)}`;
  const reading = 'Read the change with `diff`. It is on its branch, and nothing has been merged.';
  return proof?.doubts.length
    ? `Tell the person each doubt of the proof: \`verified\` says only that the checks passed. ${reading}`
    : reading;
}

export function summaryOf(status: RunStatus) {
  const { result, verification } = status;
  const gates = treeOf(status).flatMap((run) => run.gates.map((gate) => gateSummary(run.id, gate)));
  return {
    ...headline(status),
    planRevision: status.planRevision,
    round: status.round,
    branch: (status.template ?? status.verifies ?? status.eval) ? undefined : status.branch,
    commit: status.commit,
    commandToTakeIt:
      status.commit && !status.parent && !status.behind && !status.delivery
        ? takingCommand(status)
        : undefined,
    behind: behindText(status) || undefined,
    delivery: status.delivery ?? undefined,
    pullRequest: forgeOf(status)?.pullRequest ?? undefined,
    parent: status.parent ?? undefined,
    follows: status.follows ?? undefined,
    pausing: status.pausing,
    editing: isHeld(status) ? clip(pauseAdvice(status), TEXT_CHARS) : undefined,
    waitingUntil: status.waitingUntil ?? undefined,
    error: status.error ? clip(status.error, TEXT_CHARS) : undefined,
    gates: some(gates) ?? [],
    stopConditions: some(
      status.stopConditions.map(({ id, text, cleared }) => ({
        id,
        text: clip(text, TEXT_CHARS),
        cleared: cleared !== null,
      })),
    ),
    subIssues: some(status.subIssues.map(({ key, title, state }) => ({ key, title, state }))),
    checks: texts(
      verification?.checks.map(({ name, outcome, detail }) => `${name}: ${outcome} (${detail})`),
    ),
    newFailures: texts(verification?.newFailures),
    verifies: status.verifies && verifiesSummary(status.verifies),
    eval: status.eval && evalSummary(status.eval),
    verified: result?.verified,
    proof: status.proof ? proofSummary(status.proof) : undefined,
    sandbox: texts(status.sandbox ? sandboxLines(status.sandbox) : []),
    change: result?.stat,
    unresolved: texts(result?.unresolved),
    decisionsThatNoAgentRead: texts(result?.unreadDecisions),
    warnings: texts(status.warnings),
    usage: status.usage,
    next: nextStep(status, gates.length > 0),
  };
}
