// What a run's agents get besides their prompt. It holds names only: a definition may hold a secret.
import type { Role } from '../run/turns/role.js';

export interface Grants {
  /** Of the user's own. The project's need no grant. */
  skills: string[] | 'all';
  mcp: string[];
  web: boolean;
}

export interface EquipmentSpec {
  /** Where the project's instructions come from, when the run's base holds work that is not yet accepted. */
  commit?: string;
  roles?: Partial<Record<Role, Grants>>;
  /** The user's own file that `--config` named. */
  ownConfig?: string;
  /** Present when the user trusts the repository. `config` is its file, from its root. */
  trusted?: { config: string };
}
