// A scripted stand-in for the Anthropic Messages and OpenAI Responses APIs, on loopback, for real
// agents to talk to.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Environment } from '../../src/domain/environment.js';
import type { Answer, Block, Message, ModelRequest } from './model-protocol.js';
import { readResponsesRequest, type ResponsesBody, responsesEvents } from './responses-api.js';

export type { ModelRequest, ToolResult } from './model-protocol.js';

/** Claude Code and opencode run on Bun, whose optimiser a turn of seconds does not repay. */
export const SHORT_LIVED_BUN = { BUN_JSC_useDFGJIT: '0' };

export const DUMMY_KEY = 'sk-ant-dummy-key-for-tests';
/** What a successful reply claims to have used, unless it has a `usage`. */
export const REPLY_USAGE = { inputTokens: 100, outputTokens: 20 };

export type Reply =
  | Answer
  | {
      type: 'error';
      status: number;
      message?: string;
      code?: string;
      /** More fields of the body's `error`. */
      fields?: object;
      headers?: Record<string, string>;
    }
  /** Never answers. */
  | { type: 'hang' };

export interface ModelServer {
  url: string;
  requests: ModelRequest[];
  /** The hosts that it was asked for as a proxy. It connects to none. */
  outsideHosts: string[];
  close(): Promise<void>;
}

export const say = (text: string): Reply => ({ type: 'text', text });
export const call = (name: string, input: unknown): Reply => ({ type: 'tool', name, input });
export const handOff = (output: unknown): Reply => call('StructuredOutput', output);

/** A subscription's limit, as opposed to a passing 429. */
export function usageLimit(resetsAt: Date): Reply {
  const reset = String(Math.floor(resetsAt.getTime() / 1000));
  // Each agent reads its own provider's headers.
  const headers = {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    'anthropic-ratelimit-unified-reset': reset,
    'x-codex-primary-used-percent': '100',
    'x-codex-primary-window-minutes': '300',
    'x-codex-primary-reset-at': reset,
  };
  const message = 'The usage limit has been reached';
  return { type: 'error', status: 429, code: 'usage_limit_reached', message, headers };
}

/** Points Claude Code at a model server, and keeps it from calling anything else. */
export function claudeEnv(url: string): Environment {
  return {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: DUMMY_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_ERROR_REPORTING: '1',
    ...SHORT_LIVED_BUN,
  };
}

/** The same for a subscriber, the only kind of user that Claude Code reports a usage limit to. */
export function subscriptionEnv(url: string): Environment {
  const { ANTHROPIC_API_KEY: _, ...rest } = claudeEnv(url);
  return { ...rest, CLAUDE_CODE_OAUTH_TOKEN: DUMMY_KEY };
}

export async function startModelServer(
  respond: (request: ModelRequest) => Reply | Promise<Reply>,
): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  const outsideHosts: string[] = [];

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    // Sends Codex's default provider back to HTTP at once.
    if (incoming.headers.upgrade) return refuse(response, { type: 'error', status: 426 });
    const route = incoming.url?.split('?')[0];
    if (route !== '/v1/messages' && route !== '/v1/responses') {
      return refuse(response, { type: 'error', status: 404 });
    }
    const body = await json(incoming);
    const request =
      route === '/v1/messages'
        ? readRequest(body as Body, incoming)
        : readResponsesRequest(body as ResponsesBody, incoming.headers);
    requests.push(request);
    const reply = await respond(request);
    if (reply.type === 'hang') return;
    if (reply.type === 'error') return refuse(response, reply);
    const events =
      request.api === 'messages'
        ? messagesEvents(reply, request.model)
        : responsesEvents(reply, reply.usage ?? REPLY_USAGE);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of events) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }

  const server = createServer((incoming, response) => {
    // A 400 is not retried, so a script that throws fails its turn at once, with the reason.
    serve(incoming, response).catch((error: unknown) =>
      refuse(response, { type: 'error', status: 400, message: String(error) }),
    );
  });
  server.on('connect', ({ url = '' }, socket) => {
    outsideHosts.push(url);
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    outsideHosts,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

interface Body {
  model: string;
  system?: string | Block[];
  tools?: { name: string }[];
  messages: Message[];
}

function blocksOf(content: string | Block[] = []): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function textOf(content?: string | Block[]): string {
  return blocksOf(content)
    .map((block) => block.text ?? '')
    .join('\n');
}

const OWN_REMARK = /^\s*(<system-reminder>|\[structured-output-enforce\]|\[Image)/;

function readRequest(body: Body, { headers }: IncomingMessage): ModelRequest {
  const fromUser = body.messages
    .filter((message) => message.role === 'user')
    .flatMap((message) => blocksOf(message.content));
  const isPrompt = (block: Block) => block.text !== undefined && !OWN_REMARK.test(block.text);
  const prompts = fromUser.filter(isPrompt).map((block) => block.text ?? '');
  return {
    api: 'messages',
    model: body.model,
    headers,
    system: textOf(body.system),
    tools: (body.tools ?? []).map((tool) => tool.name),
    messages: body.messages,
    prompts,
    prompt: prompts.at(-1) ?? '',
    images: fromUser.flatMap(({ source }) =>
      source ? `data:${source.media_type};base64,${source.data}` : [],
    ),
    toolResults: fromUser
      .slice(fromUser.findLastIndex(isPrompt) + 1)
      .filter((block) => block.type === 'tool_result')
      .map((block) => ({ text: textOf(block.content), isError: block.is_error ?? false })),
  };
}

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const ERROR_MESSAGES: Record<number, string> = {
  401: 'invalid x-api-key',
  429: "This request would exceed your organization's rate limit",
  529: 'Overloaded',
};

function refuse(response: ServerResponse, reply: Extract<Reply, { type: 'error' }>): void {
  const type = reply.code ?? ERROR_TYPES[reply.status] ?? 'api_error';
  const message = reply.message ?? ERROR_MESSAGES[reply.status] ?? type;
  response.writeHead(reply.status, {
    'content-type': 'application/json',
    // Spares the tests an agent's back-off.
    'retry-after-ms': '1',
    ...reply.headers,
  });
  response.end(JSON.stringify({ type: 'error', error: { type, message, ...reply.fields } }));
}

function messagesEvents(reply: Answer, model: string) {
  const id = randomUUID().replaceAll('-', '');
  const [block, delta, stop] =
    reply.type === 'text'
      ? [{ type: 'text', text: '' }, { type: 'text_delta', text: reply.text }, 'end_turn']
      : [
          { type: 'tool_use', id: `toolu_${id}`, name: reply.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) },
          'tool_use',
        ];
  const { inputTokens, outputTokens } = reply.usage ?? REPLY_USAGE;
  const usage = { input_tokens: inputTokens, output_tokens: 1 };
  const message = {
    id: `msg_${id}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    usage,
  };
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    {
      type: 'message_delta',
      delta: { stop_reason: stop },
      usage: { output_tokens: outputTokens },
    },
    { type: 'message_stop' },
  ];
}
