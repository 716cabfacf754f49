// How a process is started in a sandbox, for those who start processes. sandbox/ implements it.
import type { Environment } from '../domain/environment.js';
import type { Denial } from '../domain/sandbox/denial.js';

export interface Launch {
  command: [string, ...string[]];
  cwd: string;
  env: Environment;
}

/** Paths, ports and sockets that one process may use, in addition to its policy. */
export interface Openings {
  read?: string[];
  write?: string[];
  ports?: number[];
  sockets?: string[];
}

/** The launch, wrapped in a sandbox. */
export interface Confined extends Launch {
  /** Takes what the process says, which is where most denials show. */
  watch(text: string): void;
  /** What has been denied so far. */
  denials(): Denial[];
  /** False when the sandbox itself failed, so that the command never ran. */
  hasStarted(): boolean;
  /** Call it once the process has ended. */
  close(): void;
}

export type Confine = (launch: Launch, openings?: Openings) => Promise<Confined>;

export function opened(confine: Confine, more: Openings): Confine {
  return (launch, given = {}) =>
    confine(launch, {
      read: [...(more.read ?? []), ...(given.read ?? [])],
      write: [...(more.write ?? []), ...(given.write ?? [])],
      ports: [...(more.ports ?? []), ...(given.ports ?? [])],
      sockets: [...(more.sockets ?? []), ...(given.sockets ?? [])],
    });
}
