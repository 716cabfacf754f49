// The checkout in which agents take turns. Its files become checkpoints, and nothing in it is
// removed before it has been saved.
import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, lstatSync, rmSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../domain/errors.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import { someOf } from '../../domain/text.js';
import { neighboursOf } from '../../store/checkout-place.js';
import { whyGone } from '../missing-repository.js';
import { CheckoutIndex } from '../snapshot/checkout-index.js';
import { CheckpointChain, MID_TURN } from '../snapshot/checkpoint-chain.js';
import { removeEntries } from '../snapshot/index-entries.js';
import { IndexNote } from '../snapshot/index-note.js';
import { Checkout } from './checkout.js';
import { keepCommits, reportKeptRefs } from './kept-refs.js';
import { move } from './move.js';
import { takeStaged, undoRewrites } from './staging.js';
import { setAsideSubmoduleEdits, submodulesOf } from './submodules.js';
import { withConfinedGit } from './confined-git.js';

/** The checkout as a role found it. */
export interface Untouched {
  checkpoint: Checkpoint;
  ignored: string[];
}

export class WorkCheckout extends Checkout {
  private readonly chain = new CheckpointChain(this.repo, this.run);
  private readonly note = new IndexNote(this.index.file, this.run.base.commit);

  override async create(commit: string, head: string, copyIn: () => void, signal: AbortSignal) {
    // The checkout exists, but its state folder is gone. It cannot be saved without that, so it is
    // set aside.
    if (this.privateGit.exists() && !existsSync(this.stateDir)) {
      this.setAllAside('it had to be rebuilt');
    }
    await Promise.all([super.create(commit, head, copyIn, signal), this.repo.keepBase(this.run)]);
    const tip = await this.chain.tip();
    if (commit === tip.commit && commit === tip.lasting) this.note.write(tip);
  }

  /** The base, before there is one. */
  async lastCheckpoint(): Promise<Checkpoint> {
    const { commit, tree } = await this.chain.tip();
    return { commit, tree };
  }

  /** Saves the files as they are now. Without a change, it gives the last checkpoint again. */
  async checkpoint(label: string): Promise<Checkpoint> {
    const noted = this.note.read();
    // Git may have refreshed the index's timestamps, so the note is written again.
    if (!(await this.stage()) && noted) return this.note.write(noted);
    if (noted) this.chain.assumeTip(noted);
    const [tree, tip] = await Promise.all([this.stagedTree(), this.chain.tip()]);
    const same = tree === tip.tree && tip.commit === tip.lasting;
    return this.note.write(await (same ? this.lastCheckpoint() : this.append(tree, label)));
  }

  /** `unchanged` is the last checkpoint, if there is known to be no change since. */
  async status(): Promise<{ unchanged?: Checkpoint; ignored: string[] }> {
    const noted = this.note.read();
    const { modified, untracked, ignored } = await this.index.status();
    const same = noted && !modified && untracked.length === 0;
    return { unchanged: same ? this.note.write(noted) : undefined, ignored };
  }

  /** Saves the files before a turn, and lists the ignored ones, which no checkpoint holds. */
  async untouched(label: string): Promise<Untouched> {
    const { unchanged, ignored } = await this.status();
    if (unchanged && !this.privateGit.unreadIndex()) return { checkpoint: unchanged, ignored };
    const checkpoint = await this.checkpoint(label);
    // A path that leaves the index may count as ignored from then on.
    return { checkpoint, ignored: (await this.index.status()).ignored };
  }

  /** The tree of the files. It is safe to take while an agent or an activity is at work. */
  async peek({ withoutEmptyFilesNewSince: since }: { withoutEmptyFilesNewSince?: string } = {}) {
    const { file, git } = this.index;
    const draft = new CheckoutIndex(`${file}.${randomUUID()}`, git, this.run.copy);
    cpSync(file, draft.file, { preserveTimestamps: true });
    try {
      await this.stage(draft);
      const tree = await this.stagedTree(draft);
      const empty = (since ? await this.repo.changedPaths(since, tree, 'added') : []).filter(
        (each) => !lstatSync(path.join(this.dir, each), { throwIfNoEntry: false })?.size,
      );
      await removeEntries(draft.git, empty);
      return empty.length === 0 ? tree : await this.stagedTree(draft);
    } finally {
      rmSync(draft.file, { force: true });
    }
  }

  /**
   * Saves the files while an agent is changing them. The next checkpoint takes this one's place, so
   * that a file which was there for a moment is not pushed for ever.
   */
  async checkpointMidTurn(): Promise<void> {
    const { tree: before } = await this.chain.tip();
    // A sandbox puts empty files in the checkout while a command runs, and they are no one's work.
    const tree = await this.peek({ withoutEmptyFilesNewSince: before });
    if (tree !== before) await this.append(tree, MID_TURN);
  }

  /** Moves the checkout on to a tree that was made elsewhere. */
  async adopt(tree: string, label: string): Promise<Checkpoint> {
    const checkpoint = await this.append(tree, label);
    await this.restore(checkpoint.commit, this.run.base.commit);
    return checkpoint;
  }

  /** The tree of what is staged, with the old blob for each file that git alone would change. */
  async stagedTree(index = this.index): Promise<string> {
    const [tree, tip] = await Promise.all([index.git(['write-tree']), this.chain.tip()]);
    const trees = [tip.tree, this.run.base.tree];
    const undone = tree !== tip.tree && (await undoRewrites(this, trees, index));
    return undone ? index.git(['write-tree']) : tree;
  }

  setAsideSubmoduleEdits(): Promise<string[]> {
    return withConfinedGit(this, (env) => setAsideSubmoduleEdits(this.dir, env, this.setAside));
  }

  /** Scaffolding tools run `git init`, and git would then record a link in the place of the files. */
  async flattenNestedRepositories(name: string): Promise<string[]> {
    const submodules = (await submodulesOf(this.dir, this.repo.env)).map((each) => `${each.path}/`);
    const nested = (await this.index.nestedRepositories()).filter((at) => !submodules.includes(at));
    for (const dir of nested) this.moveAside(`${dir}.git`, name);
    return nested;
  }

  moveAside(file: string, name: string): void {
    const [from, to] = [path.resolve(this.dir, file), path.resolve(this.setAside, name, file)];
    // It may have gone along with its folder.
    if (!existsSync(from)) return rmSync(from, { force: true });
    move(from, to);
  }

  /** Restoring resets the submodules too. */
  override async restore(commit: string, head: string): Promise<void> {
    await this.setAsideSubmoduleEdits();
    await super.restore(commit, head);
  }

  override async resetHead(head: string): Promise<void> {
    if (this.privateGit.isReplaced()) await this.keepAllRefs();
    else if (this.privateGit.hasMovedFrom(head)) reportKeptRefs(this, await keepCommits(this));
    await super.resetHead(head);
  }

  override async keepAllRefs(): Promise<void> {
    reportKeptRefs(this, await keepCommits(this));
    await super.keepAllRefs();
  }

  override async remove(): Promise<void> {
    for (const from of neighboursOf(this.place)) {
      const to = move(from, path.join(this.setAside, `${Date.now()}-${path.basename(from)}`));
      this.notices.add(`${from} lay beside the checkout, and is now at ${to}.`);
    }
    await super.remove();
  }

  /** Removes the checkout, once all that was left in it is somewhere else. */
  async close(label: string): Promise<void> {
    if (whyGone(this.repo.spec) && existsSync(this.dir)) this.setAllAside('its repository is gone');
    if (this.exists()) {
      await this.saveAll(label).catch((error: unknown) =>
        this.setAllAside(`its files could not be saved (${messageOf(error)})`),
      );
    }
    await this.remove();
  }

  private async saveAll(label: string): Promise<void> {
    const apart = [
      ...(await this.setAsideSubmoduleEdits()),
      ...(await this.flattenNestedRepositories('closing')),
    ];
    if (apart.length > 0) {
      this.notices.add(
        `What no checkpoint can hold of the repositories in ${someOf(apart, 5)} is in ${this.setAside}.`,
      );
    }
    // The note cannot know of a repository that has been cloned anew.
    this.note.drop();
    const before = await this.lastCheckpoint();
    if ((await this.checkpoint(label)).tree === before.tree) return;
    this.notices.add(
      `Edits that were left in the checkout are kept in the repository. To see them: git show ${this.chain.ref}`,
    );
  }

  private setAllAside(why: string): void {
    const to = move(this.dir, path.join(this.setAside, `checkout-${Date.now()}`));
    this.notices.add(`The work checkout is now at ${to}, because ${why}. Delete it when you like.`);
  }

  private async stage(index = this.index): Promise<boolean> {
    const taken = await takeStaged(this, index, this.run.base.commit);
    return (await index.stageAll()) || taken;
  }

  private append(tree: string, label: string): Promise<Checkpoint> {
    this.note.drop();
    return this.chain.append(tree, label);
  }
}
