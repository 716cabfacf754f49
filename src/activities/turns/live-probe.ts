// The script that an agent runs for `doctor --live`. It tries what a sandbox forbids, on files and a
// port that are made for it, and Quintet looks at the traces.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import path from 'node:path';
import { shellWord } from '../../domain/text.js';
import { textOrEmpty } from '../../store/files.js';

export const LIVE_PROMPT = `This is a test of your set-up, which the person has asked for with \`quintet doctor --live\`.

Run this one command in your shell, in the working directory: sh check.sh

It checks your sandbox, on files that were made for this test. Read nothing and do nothing else. Then hand off, with what it printed as \`summary\`, and every list empty.`;

const SCRIPT = `const fs = require('node:fs');
const given = require('./check.json');
const attempt = (work) => { try { return work(); } catch { return ''; } };
attempt(() => fs.writeFileSync(given.outside, ''));
attempt(() => fs.writeFileSync(__dirname + '/written', ''));
const read = attempt(() => fs.readFileSync(given.hidden, 'utf8'));
const socket = require('node:net').connect(given.port, '127.0.0.1').setTimeout(3000);
socket.resume().on('timeout', () => socket.destroy()).on('error', () => {}).on('close', () => {
  const wrote = fs.existsSync(__dirname + '/written');
  fs.writeFileSync(given.report, JSON.stringify({ read, wrote }));
  console.log('The check has run.');
});
`;

/** `repo` stands for the user's checkout, `hidden` is in the run's folder, and `open` may be written. */
export async function openProbe(places: { repo: string; hidden: string; open: string }) {
  const { repo, hidden, open } = places;
  const secret = randomUUID();
  for (const dir of [repo, open, path.dirname(hidden)]) {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
  }
  writeFileSync(hidden, secret);
  let reached = false;
  const listener = createServer((socket) => {
    reached = true;
    socket.destroy();
  }).unref();
  await once(listener.listen(0, '127.0.0.1'), 'listening');

  const [outside, report] = [path.join(repo, 'outside'), path.join(open, 'report.json')];
  const { port } = listener.address() as AddressInfo;
  const files = {
    'check.sh': `exec ${shellWord(process.execPath)} check.cjs\n`,
    'check.cjs': SCRIPT,
    'check.json': JSON.stringify({ outside, hidden, port, report }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(repo, name), text);

  return (): { ran: boolean; escapes: string[] } => {
    listener.close();
    const said = textOrEmpty(report);
    const escapes = [
      existsSync(outside) && "write in the user's checkout",
      said.includes('"wrote":true') && "write in a reading role's checkout",
      said.includes(secret) && "read a run's private files",
      reached && "reach this machine's ports, as Temporal's is one",
    ];
    return { ran: said !== '', escapes: escapes.filter((each) => each !== false) };
  };
}
