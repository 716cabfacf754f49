// Any executable as an agent: one JSON request on stdin, JSON lines on stdout.
import type { Readable } from 'node:stream';
import { type Line, lineSplitter } from '../../processes/lines.js';
import { endAndDrain } from '../../processes/run-command.js';
import type { Agent, TurnContext, TurnEnd, TurnRequest } from '../agent.js';
import { type AgentProcess, GRACE_MS, withProcess } from '../shared/agent-process.js';
import { MessageQueue } from '../shared/message-queue.js';
import { toolDeclaration } from '../shared/tools.js';
import { openEndpoint } from './endpoint.js';
import { LINE_LIMIT, type Reading, readPlain, readProtocol } from './protocol.js';
import { opened } from '../../processes/confine.js';

export function commandAgent(command: [string, ...string[]]): Agent {
  return {
    async turn(request, context) {
      context.signal.throwIfAborted();
      const { tools = [], onSteerable, emit } = context;
      if (tools.length === 0 && !onSteerable) return run(command, request, context);

      const queue = new MessageQueue();
      const endpoint = await openEndpoint(tools, queue, (text) => emit({ type: 'action', text }));
      try {
        onSteerable?.(queue.steer);
        const offer = { ...request, tools: tools.map(toolDeclaration), endpoint: endpoint.address };
        const ports = [Number(new URL(endpoint.address.url).port)];
        const confine = context.confine && opened(context.confine, { ports });
        return await run(command, offer, { ...context, confine }, () => queue.close());
      } finally {
        queue.close();
        endpoint.close();
      }
    },
  };
}

/** `onEnd` is called as soon as a result or an error has decided the turn. */
function run(
  command: [string, ...string[]],
  request: TurnRequest,
  context: TurnContext,
  onEnd?: () => void,
): Promise<TurnEnd> {
  return withProcess({ command, cwd: request.cwd }, context, (process) => {
    process.child.stdin.end(`${JSON.stringify(request)}\n`);
    return follow(process, context, onEnd);
  });
}

async function follow(
  process: AgentProcess,
  { signal, emit, onResult }: TurnContext,
  onEnd?: () => void,
): Promise<TurnEnd> {
  let end: TurnEnd | undefined;
  let lastMalformed: string | undefined;

  function take(reading: Reading): void {
    switch (reading.type) {
      case 'result':
      case 'error':
        // What an agent says while it is being ended is not finished work.
        if (end || signal.aborted) return emit({ type: 'alive' });
        end = reading;
        onEnd?.();
        process.stopAfter(GRACE_MS);
        return reading.type === 'result' ? onResult(reading.output) : undefined;
      case 'malformed':
        lastMalformed = reading.text;
        return emit({ type: 'text', text: reading.text });
      case 'plain':
        return emit({ type: 'text', text: reading.text });
      default:
        return emit(reading);
    }
  }

  const flushes = [
    readLines(process.child.stdout, readProtocol, take),
    readLines(process.child.stderr, readPlain, take),
  ];
  await process.exited;
  await endAndDrain(process);
  for (const flush of flushes) flush();
  return end ?? process.failure(lastMalformed);
}

/** Hands on what a stream says as it arrives. The result hands on a last, unfinished line. */
function readLines(
  stream: Readable,
  read: (line: Line) => Reading,
  take: (reading: Reading) => void,
): () => void {
  const splitter = lineSplitter(LINE_LIMIT);
  const handOn = (lines: Line[]) => joinPlain(lines.map(read)).forEach(take);
  const flush = () => handOn(splitter.end());
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = splitter.push(chunk);
    if (lines.length === 0) take({ type: 'alive' });
    handOn(lines);
  });
  stream.on('end', flush);
  return flush;
}

/** Plain lines that arrive together become one event, so that a flood of them stays cheap. */
function joinPlain(readings: Reading[]): Reading[] {
  const joined: Reading[] = [];
  for (const reading of readings) {
    const last = joined.at(-1);
    if (reading.type === 'plain' && last?.type === 'plain') last.text += `\n${reading.text}`;
    else joined.push(reading);
  }
  return joined;
}
