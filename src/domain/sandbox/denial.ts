// What a sandbox kept from a process, in words for an agent and for a person.
import { someOf } from '../text.js';

export interface Denial {
  /** The key of `sandbox` in quintet.yaml that is about it. */
  kind: 'write' | 'read' | 'hosts' | 'ports';
  /** A path, a host or a port. Empty when the process did not name it. */
  target: string;
  /** What to list under that key. Absent for what is Quintet's own, or unknown. */
  allow?: string;
}

function describe({ kind, target }: Denial): string {
  switch (kind) {
    case 'write':
      return `writing ${target || 'outside the checkout'}`;
    case 'read':
      return `reading ${target}`;
    case 'hosts':
      return `reaching ${target || 'the network'}`;
    case 'ports':
      return `reaching port ${target} of this machine`;
  }
}

export const describeDenials = (denials: Denial[]) =>
  `the sandbox denied ${someOf(denials.map(describe))}`;

const PLAIN_IN_YAML = /^[\w~/][\w./-]*$/;

/** The line of quintet.yaml that would allow them. Empty when none would. */
export function allowingLine(denials: Denial[]): string {
  const lists = new Map<string, Set<string>>();
  for (const { kind, allow } of denials) {
    if (allow === undefined) continue;
    const item = PLAIN_IN_YAML.test(allow) && allow !== '~' ? allow : JSON.stringify(allow);
    lists.set(kind, (lists.get(kind) ?? new Set<string>()).add(item));
  }
  const entries = [...lists].map(([kind, items]) => `${kind}: [${[...items].join(', ')}]`);
  return entries.length > 0 ? `sandbox: { ${entries.join(', ')} }` : '';
}

/** Whole sentences. Empty when there is no denial. */
export function explainDenials(denials: Denial[] = []): string {
  if (denials.length === 0) return '';
  const line = allowingLine(denials);
  const mend = line && ` The person can allow it for later runs, in quintet.yaml: ${line}`;
  return `T${describeDenials(denials).slice(1)}.${mend}`;
}
