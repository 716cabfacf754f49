// What a command agent may write on stdout: one JSON object a line.
import * as z from 'zod';
import { messageOf } from '../../domain/errors.js';
import { AGENT_ERROR_KINDS } from '../../domain/run/turns/role.js';
import { clip } from '../../domain/text.js';
import type { Line } from '../../processes/lines.js';
import type { AgentEvent, TurnEnd } from '../agent.js';

export const LINE_LIMIT = 8_000_000;
const QUOTED_CHARS = 300;
const CONVERSATION_ID_LIMIT = 1000;

export type Reading =
  | AgentEvent
  | TurnEnd
  /** Not meant as protocol. */
  | { type: 'plain'; text: string }
  /** Meant as protocol, or too long to tell. */
  | { type: 'malformed'; text: string };

const tokens = z.int().nonnegative().nullish();

const message = z.discriminatedUnion('type', [
  z.object({ type: z.literal('conversation'), id: z.string().min(1).max(CONVERSATION_ID_LIMIT) }),
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('usage'),
    inputTokens: tokens,
    outputTokens: tokens,
    costUsd: z.number().nonnegative().nullish(),
  }),
  z.object({ type: z.literal('result'), output: z.unknown().optional() }),
  z.object({
    type: z.literal('error'),
    kind: z.enum(AGENT_ERROR_KINDS),
    message: z.string(),
    retryAt: z.iso.datetime({ offset: true }).nullish(),
  }),
]);

function translate(said: z.infer<typeof message>): Reading {
  switch (said.type) {
    case 'usage': {
      const usage = {
        inputTokens: said.inputTokens ?? 0,
        outputTokens: said.outputTokens ?? 0,
        costUsd: said.costUsd ?? null,
      };
      return { type: 'usage', usage };
    }
    case 'result':
      return { type: 'result', output: said.output };
    case 'error': {
      const { retryAt, ...error } = said;
      return retryAt ? { ...error, retryAt } : error;
    }
    default:
      return said;
  }
}

function malformed(line: string, reason: string): Reading {
  return { type: 'malformed', text: `Ignored a line (${reason}): ${clip(line, QUOTED_CHARS)}` };
}

/** Reads a line of stderr, where nothing is protocol. */
export function readPlain({ text, cut }: Line): Reading {
  return cut ? malformed(text, `longer than ${LINE_LIMIT} characters`) : { type: 'plain', text };
}

/** Reads a line of stdout. An object with a `type` is taken to be meant as protocol. */
export function readProtocol(line: Line): Reading {
  const text = line.text.trim(); // This drops a BOM too.
  if (line.cut || !text.startsWith('{') || !text.includes('"type"')) return readPlain(line);

  let json: object;
  try {
    json = JSON.parse(text) as object;
  } catch (error) {
    return malformed(text, `not JSON: ${messageOf(error)}`);
  }
  if (!('type' in json)) return readPlain(line);

  const parsed = message.safeParse(json);
  if (parsed.success) return translate(parsed.data);
  const problems = parsed.error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`);
  return malformed(text, problems.join('; '));
}
