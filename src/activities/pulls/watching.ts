// What the activities of a pull request's watcher work with.
import type { BranchRun } from '../../domain/follow-up/inheritance.js';
import type { RunInput } from '../../domain/run/state.js';
import type { RunStatus } from '../../domain/run/status.js';
import type { ConnectedRun } from '../../forge/forge.js';
import type { Home } from '../../store/home.js';
import type { RunEnvironment } from '../run/environment.js';
import type { WithRemote } from './commits.js';

/** Quintet's runs, as Temporal has them. */
export interface Runs {
  /** `wasUsed` knows of ids that the server has forgotten, and that this host may never have seen. */
  onBranch(
    first: string,
    wasUsed?: (id: string) => boolean,
  ): Promise<{ runs: BranchRun[]; nextId: string }>;
  find(id: string): Promise<BranchRun | undefined>;
  status(id: string): Promise<RunStatus>;
  /** With all its state, which a worker has to replay. */
  read(id: string): Promise<RunInput>;
}

export interface Watching extends ConnectedRun, RunEnvironment, WithRemote {
  home: Home;
  runs: Runs;
}
