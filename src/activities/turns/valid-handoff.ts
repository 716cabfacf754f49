// From a prompt to a valid hand-off, surviving a crash at any point between.
import type * as z from 'zod';
import { LIMITS } from '../../domain/limits.js';
import type { Access } from '../../domain/run/turns/role.js';
import { jsonSchemaOf, problemsIn } from '../../domain/schema.js';
import type { TurnState } from '../../domain/run/turns/turn-state.js';
import { clip, paragraphs } from '../../domain/text.js';
import type { TurnFailure, TurnResult } from '../../domain/run/turns/turn.js';
import { modelOf } from '../../domain/upkeep/cost.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import { preface } from '../../roles/frame.js';
import { type AgentDeps, askAgent, OVERSIZED } from './ask-agent.js';
import { attachedFiles, markImagesSeen } from './attachments.js';
import { TurnInbox } from './turn-inbox.js';
import { isOwnConversation, type Receipt } from './receipt.js';
import type { Membership } from './team-tools.js';

export interface Expectation<Handoff> {
  schema: z.ZodType<Handoff>;
  /** What is wrong with a well-formed hand-off; `refusals` counts those already sent back. */
  problems?: (handoff: Handoff, refusals: number) => string[];
}

export interface Exchange<Handoff> extends Expectation<Handoff> {
  brief: string;
  checkout: Checkout;
  access: Access;
  key: string | null;
  membership: Membership | null;
}

/** How often an invalid hand-off is sent back. */
const MOST_REFUSALS = 2;

function validate<Handoff>(
  { answer, refusals }: Receipt,
  { schema, problems }: Expectation<Handoff>,
): { handoff: Handoff } | { problems: string[] } {
  if (answer?.output === OVERSIZED) {
    return { problems: [`It is over ${LIMITS.handoffBytes} bytes. Summarise, and name files.`] };
  }
  if (answer?.output === null) return { problems: ['You gave no structured hand-off.'] };
  const parsed = schema.safeParse(answer?.output);
  if (!parsed.success) return { problems: problemsIn(parsed.error) };
  const found = problems?.(parsed.data, refusals) ?? [];
  return found.length > 0 ? { problems: found } : { handoff: parsed.data };
}

async function untilValid<Handoff>(
  deps: AgentDeps,
  state: TurnState,
  receipt: Receipt,
  exchange: Exchange<Handoff> & { inbox: TurnInbox },
): Promise<{ handoff: Handoff } | { failure: TurnFailure }> {
  const { spec } = deps;
  const { role } = receipt;
  const { brief, checkout, access, key, inbox } = exchange;
  const turn = { receipt, inbox, checkout };

  for (let replaced = false; ;) {
    if (!receipt.answer) {
      const { conversation } = receipt;
      const situation = preface({ ...receipt, remembers: conversation !== null });
      const failure = await askAgent(deps, turn, {
        role,
        runId: spec.id,
        key,
        attempt: spec.attempt,
        round: state.round,
        cwd: checkout.dir,
        access,
        model: modelOf(spec.roles[role], state.escalated),
        conversation,
        prompt: paragraphs(situation, brief, inbox.promptSection()),
        schema: jsonSchemaOf(exchange.schema),
        attachments: attachedFiles(deps),
      });
      if (failure?.kind === 'conversation_lost' && !replaced) {
        replaced = true;
        receipt.conversation = null;
        continue;
      }
      if (failure) {
        const { type: _type, ...details } = failure;
        return { failure: details };
      }
    }

    markImagesSeen(deps, receipt.conversation);
    const verdict = validate(receipt, exchange);
    if ('handoff' in verdict) return verdict;
    const problems = verdict.problems.slice(0, 30);
    deps.output.log(role).write('text', `Hand-off not accepted: ${problems.join(' ')}`);
    if (receipt.refusals === MOST_REFUSALS) {
      return { failure: { kind: 'invalid', message: clip(problems.join(' '), 2000) } };
    }
    Object.assign(receipt, { answer: null, refusals: receipt.refusals + 1, problems });
  }
}

export async function getValidHandoff<Handoff>(
  deps: AgentDeps,
  state: TurnState,
  receipt: Receipt,
  exchange: Exchange<Handoff>,
): Promise<TurnResult<Handoff>> {
  // An answer from before a crash was given without the messages that have come since.
  const answered = receipt.answer !== null;
  if (receipt.conversation && !isOwnConversation(deps, receipt.conversation)) {
    receipt.conversation = null;
  }
  const inbox = new TurnInbox(deps, exchange.membership, state.messages.length);
  const ended = await untilValid(deps, state, receipt, { ...exchange, inbox });
  const sent = inbox.close('handoff' in ended && !answered);
  const { role, conversation, usage, told } = receipt;
  return { role, round: state.round, conversation, usage, warnings: [], told, sent, ...ended };
}
