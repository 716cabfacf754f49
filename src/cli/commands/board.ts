import { once } from 'node:events';
import { type Command, InvalidArgumentError } from 'commander';
import { Quintet } from '../../client/index.js';
import { command, type Json, withClient } from '../define.js';
import { colour, interactive, json, say, write } from '../terminal.js';

interface Options extends Json {
  port?: number;
  open: boolean;
}

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a number up to 65535, such as 7400.');
}

async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import('open');
  await open(url).catch(() => say('No browser could be opened. Open the address yourself.'));
}

async function serve(quintet: Quintet, options: Options): Promise<void> {
  const { serveBoard } = await import('../../board/server.js');
  // An open page asks every second, and must not undo `quintet down`.
  const passive = new Quintet({ passive: true });
  const board = await serveBoard(passive, options.port);
  try {
    // As any reading command does, this starts the server, once.
    await quintet.inbox();
    const stop = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    const { url } = board;
    await write(`${options.json ? json({ url }) : `The board is at ${colour.cyan(url)}`}\n`);
    say(colour.dim('Whoever has that address can decide for you. Ctrl-C stops the board only.'));
    if (options.open && interactive && !options.json) await openBrowser(board.ticketUrl());
    await stop;
  } finally {
    await board.close();
    await passive.disconnect();
  }
}

export function addBoardCommand(program: Command): void {
  command(program, 'board', 'open the inbox and every run in your browser')
    .option('--port <port>', 'the port on 127.0.0.1 (default: a free one)', portNumber)
    .option('--no-open', 'print the address, and open no browser')
    .action(withClient(serve));
}
