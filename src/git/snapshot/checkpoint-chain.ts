// A run's checkpoints, each the parent of the next, under `refs/quintet/<id>/work`.
import type { Checkpoint, RunSpec } from '../../domain/run/spec.js';
import { type Repository, runRef } from '../repository.js';

/** The label of a checkpoint that the next one replaces. */
export const MID_TURN = 'A turn under way';

/**
 * `lasting` is the parent for the next checkpoint: the tip, or the tip's parent if the tip was
 * taken in mid-turn.
 */
type Tip = Checkpoint & { lasting: string };

export class CheckpointChain {
  readonly ref: string;
  private latest: Tip | undefined;

  constructor(
    private readonly repo: Repository,
    private readonly run: Pick<RunSpec, 'id' | 'base'>,
  ) {
    this.ref = runRef(run.id, 'work');
  }

  /** The last checkpoint, or the base before there is one. */
  async tip(): Promise<Tip> {
    if (this.latest) return this.latest;
    const found = await this.repo.commitAt(this.ref);
    const { commit, tree } = found ?? this.run.base;
    const lasting = found?.subject === MID_TURN ? found.parents : commit;
    return (this.latest = { commit, tree, lasting });
  }

  /** Saves asking git. */
  assumeTip(tip: Checkpoint): void {
    this.latest = { ...tip, lasting: tip.commit };
  }

  async append(tree: string, label: string): Promise<Checkpoint> {
    const { lasting } = await this.tip();
    const made = await this.repo.checkpoint(this.ref, tree, lasting, label);
    this.latest = { ...made, lasting: label === MID_TURN ? lasting : made.commit };
    return made;
  }
}
