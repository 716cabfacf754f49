// Codex speaks JSON-RPC without the "jsonrpc" field, which the libraries for it insist on.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { parseJson } from '../../domain/json.js';
import { lineSplitter } from '../../processes/lines.js';
import type { Notification } from './protocol.js';

const LINE_LIMIT = 32_000_000;
const METHOD_NOT_FOUND = -32_601;

/** Codex answered a request with an error. */
export class Refusal extends Error {}

export interface Handlers {
  notified(notification: Notification): void;
  /** By method. Any other request, such as one for an approval, is refused. */
  requests: Record<string, (params: never) => Promise<unknown>>;
}

export type Connection = ReturnType<typeof connect>;

interface Message {
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

/** A request to a Codex that has died never settles: the caller watches the process. */
export function connect(child: ChildProcessWithoutNullStreams, handlers: Handlers) {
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
    /** Rejects when a handler throws. */
    broken: new Promise<never>((_, reject) => {
      child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
        // A wrapper script may print lines of its own, which are not JSON.
        for (const line of splitter.push(chunk)) {
          receive(parseJson<Message>(line.text) ?? {}).catch(reject);
        }
      });
    }),
    notify: (method: string) => send({ method }),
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
