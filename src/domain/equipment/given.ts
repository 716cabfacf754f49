// Reads from a spec what each role is given, and from which commit.
import type { Grants } from './grants.js';
import type { Role } from '../run/turns/role.js';
import type { RunSpec } from '../run/spec.js';

const NONE: Grants = { skills: [], mcp: [], web: false };

export const grantsOf = ({ equipment }: Pick<RunSpec, 'equipment'>, role: Role): Grants =>
  equipment?.roles?.[role] ?? NONE;

/** The last commit before the change, so that no change instructs its own reviewer. */
export function instructionsCommit(spec: RunSpec): string {
  return spec.equipment?.commit ?? spec.verify?.base.commit ?? spec.panel?.from ?? spec.base.commit;
}
