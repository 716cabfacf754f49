// How far a finished run's branch has come on its way to the branch that it is meant for.

export interface Delivery {
  /** `waiting` needs a person. `synced` is only ever the answer to a `sync`. */
  state: 'queued' | 'waiting' | 'landed' | 'synced' | 'watching' | 'merged' | 'closed';
  /** The branch that it is for. */
  onto: string;
  /** What happens now, what the person must do, or what was done. */
  text: string;
  /** While it is queued: what was asked for, and when. The queue takes the earliest first. */
  goal?: 'land' | 'sync';
  queuedAt?: string;
  /** The run that resolves what no longer fits, or is at work on the pull request. */
  run?: string;
  /** It waits because doubts, or an unverified result, have not been accepted. */
  needsAcceptance?: true;
  /** The last commit that was landed or synced, and whether every check vouches for it. */
  commit?: string;
  verified?: boolean;
  /** A person has taken it out of the queue. */
  withdrawn?: true;
  /** There was nothing to do. */
  already?: true;
  /** From a pull request's watcher: its URL, the follow-ups that it has started, and their cost. */
  pullRequest?: string;
  followUps?: number;
  costUsd?: number;
  warnings?: string[];
  /** At a watcher's `merge` gate: the run that judged the head which would be merged. */
  judgedBy?: string;
}

export const isWatched = (delivery?: Delivery | null) =>
  delivery?.pullRequest !== undefined && ['watching', 'waiting'].includes(delivery.state);

/** Whether the target has the change, by a landing or by a merge on the forge. */
export const hasArrived = (delivery?: Delivery | null) =>
  delivery?.state === 'landed' || delivery?.state === 'merged';

/** What a queue publishes of a branch, under `DELIVERY_MEMO` and the id of its first run. */
export interface PublishedDelivery extends Delivery {
  branch: string;
  at: string;
  /** The ids of the latest requests that it answers. */
  requests: string[];
}

export const DELIVERY_MEMO = 'delivery:';

/** How a branch stands to its target, when that has commits which it lacks. */
export interface Behind {
  onto: string;
  commits: number;
  /** The first of the files in which the two conflict. */
  conflicts: string[];
}
