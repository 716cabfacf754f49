// The one way in which a person's words reach this server: a form that their client shows them.
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { messageOf } from '../domain/errors.js';
import { LIMITS } from '../domain/limits.js';
import { printable } from '../domain/text.js';

/** What the person filled in, by field. Blank fields are left out. */
export type Filled = Partial<Record<string, string>>;

export interface Form {
  message: string;
  /** Each choice, with what it means. */
  choices: [choice: string, meaning: string][];
  fields: { name: string; title: string; description: string }[];
  /** Why it cannot be taken as it is, which a form's schema has no way to say. */
  problemWith: (choice: string, filled: Filled) => string | null;
}

export type Asked =
  | { outcome: 'answered'; choice: string; filled: Filled }
  | { outcome: 'declined' | 'not_asked'; why: string };

const TIMEOUT_MS = 60 * 60_000;
const TRIES = 3;

/** Nothing is chosen or filled in beforehand, except with what the person typed a moment ago. */
function schemaOf({ choices, fields }: Form, typed: Filled) {
  const choice = {
    type: 'string' as const,
    title: 'Your decision',
    // The older of the two ways to label choices, which every client with forms knows.
    enum: choices.map(([value]) => value),
    enumNames: choices.map(([value, meaning]) => `${value}: ${meaning}`),
  };
  const texts = fields.map(({ name, title, description }) => {
    const labels = { title: printable(title), description: printable(description) };
    return [name, { type: 'string' as const, ...labels, default: typed[name] }] as const;
  });
  const properties = { choice, ...Object.fromEntries(texts) };
  return { type: 'object' as const, properties, required: ['choice'] };
}

function filledIn({ fields }: Form, content: Record<string, unknown>): Filled {
  return Object.fromEntries(
    fields.flatMap(({ name }) => {
      const value = content[name];
      return typeof value === 'string' && value.trim() ? [[name, value.trim()]] : [];
    }),
  );
}

export async function ask({ server }: McpServer, form: Form, signal: AbortSignal): Promise<Asked> {
  if (!server.getClientCapabilities()?.elicitation?.form) {
    return { outcome: 'not_asked', why: 'This client cannot show the person a form.' };
  }
  let filled: Filled = {};
  let problem: string | null = null;
  for (let tries = 0; tries < TRIES; tries++) {
    const message = printable(problem ? `Not sent yet. ${problem}\n${form.message}` : form.message);
    const request = { message, requestedSchema: schemaOf(form, filled) };
    let reply;
    try {
      reply = await server.elicitInput(request, { signal, timeout: TIMEOUT_MS });
    } catch (error) {
      return { outcome: 'not_asked', why: `The form got no usable answer (${messageOf(error)}).` };
    }
    const { choice } = reply.content ?? {};
    if (reply.action !== 'accept' || typeof choice !== 'string') {
      return { outcome: 'declined', why: 'The person, or their client, closed the form.' };
    }
    filled = filledIn(form, reply.content ?? {});
    problem = Object.values(filled).some((text = '') => text.length > LIMITS.noteChars)
      ? `A field may have ${LIMITS.noteChars} characters. Shorten it.`
      : form.problemWith(choice, filled);
    if (!problem) return { outcome: 'answered', choice, filled };
  }
  return { outcome: 'declined', why: `The form was not completed. ${problem}` };
}
