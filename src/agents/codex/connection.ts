// Codex speaks JSON-RPC without the "jsonrpc" field, which the libraries for it insist on.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { lineSplitter } from '../../processes/lines.js';
import type { Notification } from './protocol.js';

const LINE_LIMIT = 32_000_000;
const METHOD_NOT_FOUND = -32_601;

/** Codex answered a request with an error. */
export class Refusal extends Error {
  override name = 'Refusal';
}

export interface Handlers {
  notified(notification: Notification): void;
  /** By method. Any other request, such as one for an approval, is refused. */
  requests: Record<string, (params: never) => Promise<unknown>>;
}

export interface Connection {
  request<Result>(method: string, params: object): Promise<Result>;
  notify(method: string): void;
  /** Rejects when a handler throws. */
  broken: Promise<never>;
}

interface Message {
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

function parse(line: string): Message {
  try {
    return (JSON.parse(line) ?? {}) as Message;
  } catch {
    return {}; // A wrapper script may print something of its own.
  }
}

/** A request to a Codex that has died never settles: the caller watches the process. */
export function connect(child: ChildProcessWithoutNullStreams, handlers: Handlers): Connection {
  const waiting = new Map<Message['id'], (answer: Message) => void>();
  const send = (message: object) => void child.stdin.write(`${JSON.stringify(message)}\n`);

  async function receive(message: Message): Promise<void> {
    const { id, method, params = {} } = message;
    if (method === undefined) return waiting.get(id)?.(message);
    if (id === undefined) return handlers.notified({ method, params } as Notification);
    const handle = handlers.requests[method];
    if (handle) return send({ id, result: await handle(params as never) });
    return send({ id, error: { code: METHOD_NOT_FOUND, message: 'Nobody is here to ask.' } });
  }

  const splitter = lineSplitter(LINE_LIMIT);
  return {
    broken: new Promise((_, reject) => {
      child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
        for (const line of splitter.push(chunk)) receive(parse(line.text)).catch(reject);
      });
    }),
    notify: (method) => send({ method }),
    request: <Result>(method: string, params: object) =>
      new Promise<Result>((resolve, reject) => {
        const id = waiting.size;
        waiting.set(id, ({ result, error }) =>
          error ? reject(new Refusal(error.message)) : resolve(result as Result),
        );
        send({ id, method, params });
      }),
  };
}
