// What an agent is told of its sandbox, so that it spends no turn on what it cannot do.
import { someOf } from '../../domain/text.js';
import { section } from '../markup.js';

export interface Reach {
  writesCheckout: boolean;
  /** Folders that the person has opened for writing. */
  opened: string[];
  hosts: string[];
  anyPublicHost: boolean;
  ports: number[];
  /** Whether its commands can start a server and call it. */
  canServe: boolean;
}

const LISTED = 30;

export function sandboxSection(reach: Reach): string {
  const { writesCheckout, opened, hosts, anyPublicHost, ports, canServe } = reach;
  const writable = [
    ...(writesCheckout ? ['the checkout'] : []),
    '$TMPDIR',
    "your tools' caches",
    ...opened,
  ];
  const reachable = [...hosts, ...(anyPublicHost ? ['any public host'] : [])];
  return section(
    'Your sandbox',
    `Your commands can write only in ${someOf(writable, LISTED)}. Credentials and other runs are hidden.`,
    reachable.length > 0
      ? `Through the proxy that their environment names, they can reach only these: ${someOf(reachable, LISTED)}.${writesCheckout ? " So to add a dependency, use the project's package manager, which also updates the lockfile." : ''}`
      : 'They can reach no other host, so they cannot download a package.',
    ports.length > 0
      ? `Of this machine's own ports they can reach only ${someOf(ports.map(String), LISTED)}.`
      : "They cannot reach this machine's own services.",
    !canServe && 'They cannot listen on a port either. Quintet runs such tests after your turn.',
    'A read-only file system, a refused connection or a name that does not resolve is the sandbox, and no fault of the code. Do not work around it. If the task needs more, say what in your hand-off: only the person can allow it, under `sandbox` in quintet.yaml.',
  );
}
