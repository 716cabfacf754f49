// The port: a mechanism that holds one process to a policy.
import type { Launch } from '../processes/confine.js';
import type { Policy } from './policy.js';

/** Where the worker should accept what a confined process sends. */
export type Address = { path: string } | { host: string; port: 0 };

/** The worker's ends of a process's connections. All are closed when it ends. */
export interface Links {
  /** A private, empty folder with a short path. */
  dir: string;
  /** Serves the proxy that applies the policy's hosts. Returns the port, for a TCP address. */
  proxy(at: Address): Promise<number>;
  /** Passes connections on to a port of this machine's loopback. */
  forward(at: Address, port: number): Promise<void>;
}

export interface Sandbox {
  name: 'bubblewrap' | 'seatbelt';
  /** Whether each process has a loopback of its own. */
  ownLoopback: boolean;
  /** The result writes to the file `STARTED` in `links.dir`, and then runs the command. */
  wrap(launch: Launch, policy: Policy, links: Links): Promise<Launch>;
}

export const STARTED = 'started';
