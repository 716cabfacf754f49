// The comments of a run, and the parts that they share with its pull request.
import { defuse } from '../../domain/render/inert-text.js';
import type { Digest } from '../../domain/forge/digest.js';
import type { Gate } from '../../domain/gates/gate.js';
import { commandFor, meaningOf } from '../../domain/render/gate-commands.js';
import { proofMarkdown } from '../../domain/render/markdown/proof.js';
import { describeKind, MAY_CHANGE_TITLE } from '../../domain/render/proof-words.js';
import { referenceTo } from '../../domain/forge/forge.js';
import { fenced, paragraphs, plural, someOf } from '../../domain/text.js';
import { folded, inline, list, page, quote, titled } from './markdown.js';

export function planPart({ plan }: Digest): string {
  if (!plan) return '';
  const { approval, questions } = plan;
  const asked = approval
    ? approval.answers.map(({ question, answer }) => `${question} Answer: ${answer}`)
    : questions.map(({ id, text, ...rest }) => `${id}: ${text} Default: ${rest.default ?? 'none'}`);
  const steps = plan.steps.map(({ text }) => text);
  return paragraphs(
    quote(plan.goal),
    plan.kind && `**Kind** ${describeKind(plan.kind)}.`,
    list('Steps', steps, '1.'),
    list('Acceptance', plan.acceptance),
    list(MAY_CHANGE_TITLE, plan.mayChange ?? []),
    list('Questions', asked),
    list('Risks', plan.risks),
    approval && `Revision ${plan.revision}, approved by ${inline(approval.by)}.`,
  );
}

export function partsPart({ parts, moreParts }: Digest): string {
  const lines = parts.map(({ key, title, state, issue, report }) => {
    const name = issue ? referenceTo(issue) : `\`${key}\``;
    return `${name} ${inline(title)} (${report ? `[${state}](${report})` : state})`;
  });
  return titled('Sub-issues', moreParts > 0 ? [...lines, `And ${moreParts} more.`] : lines);
}

export function conditionsPart({ stopConditions }: Digest): string {
  return list(
    'Stop conditions',
    stopConditions.map(
      ({ id, text, cleared }) =>
        `${id}: ${text} (${cleared ? `cleared by ${cleared.by}: ${cleared.decision}` : 'open'})`,
    ),
  );
}

export function reviewPart({ review, round }: Digest): string {
  if (!review) return '';
  const passed = review.checklist.filter(({ pass }) => pass).length;
  return paragraphs(
    `The reviewer approved in round ${round}, with ${passed} of ${review.checklist.length} checklist items passed.`,
    quote(review.summary),
  );
}

export function verificationPart({ verification, proof, result, commit }: Digest): string {
  if (!result) return '';
  const checks = (verification?.checks ?? []).map(
    ({ name, outcome, detail }) => `${name}: ${outcome} (${detail})`,
  );
  const fixed = verification?.fixed ?? [];
  return paragraphs(
    result.verified
      ? `The checks were run on the tree of ${commit}, and compared with the base.`
      : '**Unverified**: not every check vouches for this change.',
    list('Checks', [...checks, ...(fixed.length > 0 ? [`Now green: ${someOf(fixed, 10)}`] : [])]),
    proof && proofMarkdown(proof),
    list('Unresolved', result.unresolved),
  );
}

/** For the top of a page on which the proof itself comes much later. */
export function doubtsPart({ proof }: Digest): string {
  const count = proof?.doubts.length ?? 0;
  return count > 0 ? `**The proof of this change leaves ${plural(count, 'doubt')}.**` : '';
}

function gatePart(runId: string, gate: Gate): string {
  const commands = gate.choices.flatMap((choice) => [
    // `clear` takes words, and would pass for a way to say no.
    ...(gate.kind === 'stop_condition' ? [`# To ${meaningOf(gate, choice)}:`] : []),
    commandFor(runId, gate, choice),
  ]);
  return paragraphs(
    `**Waiting for a person at \`${gate.id}\`.** A comment or a tick here decides nothing.`,
    quote(gate.text),
    // A forge acts on nothing in a fence, so these can be copied as they are.
    fenced(commands.join('\n'), 'sh'),
  );
}

function outcomePart(digest: Digest): string {
  const { result, commit, branch, pushedTo, pullRequest, error } = digest;
  const { files, insertions, deletions } = result?.stat ?? {};
  return paragraphs(
    error && quote(error),
    result &&
      `Commit ${commit} on \`${branch}\`${pushedTo ? '' : ' (not pushed)'}: ${plural(files ?? 0, 'file')}, +${insertions} -${deletions}.`,
    pullRequest && `Draft pull request: ${pullRequest}`,
    list('The boxes of this issue differ from the record', digest.differences),
  );
}

function heading({ id, description }: Digest, state: string): string {
  return `### Quintet, ${state}: ${inline(description)}\n\nRun \`${id}\``;
}

function statusComment(digest: Digest): string {
  const { id, state, stage, round, gates } = digest;
  const where = state === 'done' ? '' : `, at ${stage}${round > 0 ? `, round ${round}` : ''}`;
  return page(
    `${heading(digest, state)}${where}. This comment is kept up to date.`,
    ...gates.map((gate) => gatePart(id, gate)),
    outcomePart(digest),
    digest.proof && proofMarkdown(digest.proof),
    partsPart(digest),
    conditionsPart(digest),
    folded('The plan', planPart(digest)),
  );
}

function gateReport(digest: Digest, gate: Gate): string {
  return page(
    `${heading(digest, 'waiting')}.`,
    gatePart(digest.id, gate),
    gate.kind === 'plan' &&
      paragraphs(
        planPart(digest),
        partsPart(digest),
        conditionsPart(digest),
        list('Stop conditions that the plan adds', digest.plan?.stopConditions ?? []),
      ),
  );
}

function endReport(digest: Digest, findings: string | null): string {
  return page(
    `${heading(digest, digest.state)}.`,
    doubtsPart(digest),
    outcomePart(digest),
    partsPart(digest),
    reviewPart(digest),
    verificationPart(digest),
    conditionsPart(digest),
    findings && defuse(findings),
  );
}

/** `findings` is a panel's report. */
export type RunComment =
  { kind: 'status' } | { kind: 'gate'; gate: Gate } | { kind: 'end'; findings: string | null };

export function commentText(comment: RunComment, digest: Digest): string {
  if (comment.kind === 'status') return statusComment(digest);
  return comment.kind === 'gate'
    ? gateReport(digest, comment.gate)
    : endReport(digest, comment.findings);
}
