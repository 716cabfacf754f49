// Holds processes to a policy, with whichever sandbox the machine has.
import { lstatSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Denial } from '../domain/sandbox/denial.js';
import type { Confine } from '../processes/confine.js';
import { lineSplitter } from '../processes/lines.js';
import { denialReader, mayShowDenial } from './denials.js';
import { openLinks } from './network/links.js';
import type { Policy } from './policy.js';
import { type Sandbox, STARTED } from './sandbox.js';

const LINE_CHARS = 2000;
const MOST_DENIALS = 5;
/** Each is checked against the disk, and a process can print them without end. */
const MOST_LINES = 500;

/**
 * Returns a test for whether the file was written. A process can remove or empty the file, but
 * cannot reset its ctime.
 */
function watchStart(file: string): () => boolean {
  const state = () => {
    const stat = lstatSync(file, { bigint: true, throwIfNoEntry: false });
    return [stat?.ino, stat?.size, stat?.ctimeNs].join();
  };
  writeFileSync(file, '');
  const before = state();
  return () => state() !== before;
}

export function confineWith(sandbox: Sandbox, usual: Policy): Confine {
  return async (launch, { read = [], write = [], ports = [], sockets = [] } = {}) => {
    const isClosed = (port: number) => usual.closed.some((closed) => closed.port === port);
    const policy: Policy = {
      ...usual,
      read: [...usual.read, ...read],
      write: [...usual.write, ...write],
      ports: [...usual.ports, ...ports].filter((port) => !isClosed(port)),
      sockets: [...usual.sockets, ...sockets],
    };
    const found = new Map<string, Denial>();
    const note = (denial: Denial) => {
      if (found.size < MOST_DENIALS) {
        found.set(`${denial.kind} ${denial.allow ?? denial.target}`, denial);
      }
    };
    const links = openLinks(policy, launch.env, note);
    const splitter = lineSplitter(LINE_CHARS);
    const suspects = new Set<string>();
    const keep = (lines: { text: string }[]) => {
      for (const { text } of lines) {
        if (suspects.size < MOST_LINES && mayShowDenial(text)) suspects.add(text);
      }
    };
    try {
      const hasStarted = watchStart(path.join(links.dir, STARTED));
      return {
        ...(await sandbox.wrap(launch, policy, links)),
        watch: (text) => keep(splitter.push(text)),
        denials() {
          keep(splitter.end());
          if (suspects.size > 0) {
            [...suspects].flatMap(denialReader(policy, launch.env.HOME ?? '/root')).forEach(note);
          }
          const all = [...found.values()];
          const named = all.filter(({ target }) => target);
          return named.length > 0 ? named : all;
        },
        hasStarted,
        close: () => links.close(),
      };
    } catch (error) {
      links.close();
      throw error;
    }
  };
}
