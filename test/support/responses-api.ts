// The model server's side of the OpenAI Responses API, which Codex speaks.
import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Answer, ModelRequest } from './model-protocol.js';
import { strictModeFaults } from './strict-mode.js';

type Parts = string | { text?: string; image_url?: string }[];

interface Tool {
  type: string;
  name?: string;
  /** Those of a namespace. */
  tools?: Tool[];
}

export interface ResponsesBody {
  model: string;
  tools?: Tool[];
  /** Newer models are offered their tools here. */
  input: { type: string; role?: string; content?: Parts; output?: Parts; tools?: Tool[] }[];
  text?: { format?: { strict: boolean; schema: object } };
}

const OWN_REMARK = /^(<[a-z_]+>|# AGENTS\.md)/;

const textsOf = (parts: Parts = []) =>
  typeof parts === 'string' ? [parts] : parts.map((part) => part.text ?? '');

const namesOf = (tools: Tool[] = []): string[] =>
  tools.flatMap((tool) => (tool.tools ? namesOf(tool.tools) : (tool.name ?? tool.type)));

/** Throws for a schema that the real API would refuse. */
export function readResponsesRequest(
  body: ResponsesBody,
  headers: IncomingHttpHeaders,
): ModelRequest {
  const { format } = body.text ?? {};
  const faults = format?.strict ? strictModeFaults(format.schema) : [];
  if (faults.length > 0) throw new Error(`Invalid schema: ${faults.join('; ')}`);

  const promptsIn = ({ role, content }: ResponsesBody['input'][number]) =>
    role === 'user' ? textsOf(content).filter((text) => !OWN_REMARK.test(text)) : [];
  const prompts = body.input.flatMap(promptsIn);
  const messages = body.input.map((item) => ({
    role: item.role ?? item.type,
    content: textsOf(item.content ?? item.output).join('\n'),
  }));
  return {
    api: 'responses',
    model: body.model,
    headers,
    system: messages
      .flatMap(({ role, content }) => (role === 'developer' ? content : []))
      .join('\n'),
    tools: [body, ...body.input].flatMap(({ tools }) => namesOf(tools)),
    messages,
    prompts,
    prompt: prompts.at(-1) ?? '',
    images: body.input.flatMap(({ content = [] }) =>
      typeof content === 'string' ? [] : content.flatMap((part) => part.image_url ?? []),
    ),
    toolResults: messages
      .slice(body.input.findLastIndex((item) => promptsIn(item).length > 0) + 1)
      .filter(({ role }) => /_(call|search)_output$/.test(role))
      // This API does not mark a failed call.
      .map(({ content }) => ({ text: content, isError: false })),
  };
}

function itemFor(reply: Answer, id: string): object {
  if (reply.type === 'text' && reply.compacts) {
    return { type: 'compaction', encrypted_content: reply.text };
  }
  if (reply.type === 'text') {
    const content = [{ type: 'output_text', text: reply.text }];
    return { type: 'message', id: `msg_${id}`, role: 'assistant', content };
  }
  if (reply.name === 'tool_search') {
    const search = { call_id: `call_${id}`, execution: 'client', arguments: reply.input };
    return { type: 'tool_search_call', ...search };
  }
  const call = { call_id: `call_${id}`, name: reply.name, namespace: reply.namespace };
  // A tool that takes plain text, such as apply_patch, is a custom one.
  return typeof reply.input === 'string'
    ? { ...call, type: 'custom_tool_call', input: reply.input }
    : { ...call, type: 'function_call', arguments: JSON.stringify(reply.input) };
}

export function responsesEvents(
  reply: Answer,
  used: { inputTokens: number; outputTokens: number },
) {
  const id = randomUUID();
  const usage = {
    input_tokens: used.inputTokens,
    output_tokens: used.outputTokens,
    total_tokens: used.inputTokens + used.outputTokens,
  };
  return [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item: itemFor(reply, id) },
    { type: 'response.completed', response: { id, usage } },
  ];
}
