// A command agent's stdin ends with its request, so tools and messages reach it over HTTP.
import { randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../../domain/errors.js';
import type { AgentTool } from '../agent.js';
import type { MessageQueue } from '../shared/message-queue.js';
import { callTool } from '../shared/tools.js';

const INPUT_BYTES = 1_000_000;

function sameText(a: string, b: string): boolean {
  const [left, right] = [Buffer.from(a), Buffer.from(b)];
  return left.length === right.length && timingSafeEqual(left, right);
}

/** Undefined past the limit. The rest is read and dropped, so that the sender gets its answer. */
async function bodyOf(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    if ((size += chunk.length) <= INPUT_BYTES) chunks.push(chunk);
  }
  return size > INPUT_BYTES ? undefined : new TextDecoder().decode(Buffer.concat(chunks));
}

/** `onCall` hears of each tool call. */
export async function openEndpoint(
  tools: AgentTool[],
  queue: MessageQueue,
  onCall: (tool: string) => void,
) {
  const token = randomUUID();

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const answer = (status: number, text: string, type = 'text/plain') =>
      response.writeHead(status, { 'content-type': `${type}; charset=utf-8` }).end(text);
    const { method, url, headers } = request;
    if (!sameText(headers.authorization ?? '', `Bearer ${token}`)) {
      return answer(401, 'Send the header "Authorization: Bearer TOKEN".');
    }

    if (method === 'POST' && url === '/messages') {
      const taken = queue.take();
      response.once('finish', () => taken.forEach(({ settle }) => settle(true)));
      const messages = taken.map(({ text }) => text);
      return answer(200, JSON.stringify({ messages }), 'application/json');
    }

    const tool = tools.find(({ name }) => method === 'POST' && url === `/tools/${name}`);
    if (!tool) return answer(404, 'Use POST /messages, or POST /tools/NAME with a tool on offer.');
    const body = await bodyOf(request);
    if (body === undefined) return answer(413, `The input is over ${INPUT_BYTES} bytes.`);
    let input: unknown;
    try {
      input = JSON.parse(body || '{}');
    } catch (error) {
      return answer(400, `The input is not JSON: ${messageOf(error)}`);
    }
    onCall(tool.name);
    const result = await callTool(tools, tool.name, input);
    return answer(result.failed ? 422 : 200, result.text);
  }

  const server = createServer((request, response) => {
    serve(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    address: { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, token },
    close: () => server.close().closeAllConnections(),
  };
}
