// Any executable as an agent: one JSON request on stdin, JSON lines on stdout.
import type { Readable } from 'node:stream';
import { messageOf } from '../../domain/errors.js';
import { type Line, lineSplitter } from '../../processes/lines.js';
import { endAndDrain } from '../../processes/run-command.js';
import type { Supervised } from '../../processes/supervisor.js';
import type { Agent, TurnContext, TurnEnd, TurnRequest } from '../agent.js';
import { watchExit } from '../exit.js';
import { otherError } from '../failures.js';
import { Mailbox } from '../mailbox.js';
import { declare } from '../tools.js';
import { openEndpoint } from './endpoint.js';
import { LINE_LIMIT, type Reading, readPlain, readProtocol } from './protocol.js';

/** How long an agent may go on after its result or error, to report usage and exit by itself. */
const GRACE_MS = 2000;

export function commandAgent(command: [string, ...string[]]): Agent {
  return {
    async turn(request, context) {
      context.signal.throwIfAborted();
      const { tools = [], onSteerable, emit } = context;
      if (tools.length === 0 && !onSteerable) return run(command, request, context);

      const mailbox = new Mailbox();
      const endpoint = await openEndpoint(tools, mailbox, (text) => emit({ type: 'action', text }));
      try {
        onSteerable?.(mailbox.steer);
        const offer = { ...request, tools: tools.map(declare), endpoint: endpoint.address };
        return await run(command, offer, context, () => mailbox.close());
      } finally {
        mailbox.close();
        endpoint.close();
      }
    },
  };
}

/** `onEnd` is called as soon as a result or an error has decided the turn. */
async function run(
  [program, ...args]: [string, ...string[]],
  request: TurnRequest,
  context: TurnContext,
  onEnd?: () => void,
): Promise<TurnEnd> {
  context.signal.throwIfAborted();
  let process: Supervised;
  try {
    process = context.supervisor.spawn(program, args, { cwd: request.cwd, env: context.env });
  } catch (error) {
    return otherError(`Could not start ${program}: ${messageOf(error)}`);
  }
  process.child.stdin.end(`${JSON.stringify(request)}\n`);
  return follow(program, process, context, onEnd);
}

async function follow(
  program: string,
  process: Supervised,
  { signal, emit, onResult }: TurnContext,
  onEnd?: () => void,
): Promise<TurnEnd> {
  let end: TurnEnd | undefined;
  let grace: NodeJS.Timeout | undefined;
  let lastMalformed: string | undefined;
  const stop = () => void process.end();

  function take(reading: Reading): void {
    switch (reading.type) {
      case 'result':
      case 'error':
        // What an agent says while it is being ended is not finished work.
        if (end || signal.aborted) return emit({ type: 'alive' });
        end = reading;
        onEnd?.();
        grace = setTimeout(stop, GRACE_MS);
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

  const explainExit = watchExit(program, process);
  const flushes = [
    readLines(process.child.stdout, readProtocol, take),
    readLines(process.child.stderr, readPlain, take),
  ];
  signal.addEventListener('abort', stop);
  await process.exited;
  await endAndDrain(process);
  for (const flush of flushes) flush();
  signal.removeEventListener('abort', stop);
  clearTimeout(grace);

  if (end) return end;
  signal.throwIfAborted();
  return otherError([await explainExit(), lastMalformed].filter(Boolean).join('\n'));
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
