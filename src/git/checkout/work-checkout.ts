// The checkout in which agents take turns, and the chain of checkpoints that it leaves.
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../domain/errors.js';
import type { Checkpoint, RunSpec } from '../../domain/run/spec.js';
import { someOf } from '../../domain/text.js';
import { type CheckoutPlace, neighboursOf } from '../../store/checkout-place.js';
import { Checkout } from './checkout.js';
import { IndexNote } from '../snapshot/index-note.js';
import { whyGone } from '../missing-repository.js';
import { move } from './move.js';
import { type Repository, runRef } from '../repository.js';
import { setAsideSubmoduleEdits, submodulesOf } from './submodules.js';

/** The checkout as a role found it. */
export interface Untouched {
  checkpoint: Checkpoint;
  ignored: string[];
}

export interface PutBack {
  files: string[];
  movedHead: boolean;
  /** The ref and the folder in which the changes are kept. */
  copies: string[];
}

const IN_PASSING = 'A turn under way';

/** `lasting` is the tip itself, unless that was taken in passing. */
type Tip = Checkpoint & { lasting: string };

export class WorkCheckout extends Checkout {
  private latest: Tip | undefined;
  private readonly ref: string;
  private readonly note: IndexNote;

  constructor(
    place: CheckoutPlace,
    repo: Repository,
    private readonly spec: RunSpec,
  ) {
    super(place, repo, spec);
    this.ref = runRef(spec.id, 'work');
    this.note = new IndexNote(this.index, spec.base.commit);
  }

  override async create(
    commit: string,
    head: string,
    furnish: () => void,
    signal: AbortSignal,
  ): Promise<void> {
    // It was whole once, and has lost only Quintet's files about it, without which it cannot be saved.
    if (this.privateGit.exists() && !existsSync(this.stateDir)) {
      this.setAllAside('it had to be rebuilt');
    }
    await Promise.all([super.create(commit, head, furnish, signal), this.repo.keepBase(this.spec)]);
    const tip = await this.tip();
    if (commit === tip.commit && commit === tip.lasting) this.note.write(tip);
  }

  override async remove(): Promise<void> {
    for (const from of neighboursOf(this.place)) {
      const to = path.join(this.setAside, `${Date.now()}-${path.basename(from)}`);
      move(from, to);
      this.notices.add(`${from} lay beside the checkout, and is now at ${to}.`);
    }
    await super.remove();
  }

  /** The last checkpoint, or the base before there is one. */
  async lastCheckpoint(): Promise<Checkpoint> {
    const { commit, tree } = await this.tip();
    return { commit, tree };
  }

  /** Saves the files as they are now. Without a change, it gives the last checkpoint again. */
  async checkpoint(label: string): Promise<Checkpoint> {
    const noted = this.note.read();
    if (!(await this.stage()) && noted) return this.still(noted);
    // The note names the tip, which saves asking git. Staging has outdated it on disk.
    if (noted) this.latest = { ...noted, lasting: noted.commit };
    const [tree, tip] = await Promise.all([this.stagedTree(), this.tip()]);
    const same = tree === tip.tree && tip.commit === tip.lasting;
    const checkpoint = await (same ? this.lastCheckpoint() : this.append(tree, label));
    this.note.write(checkpoint);
    return checkpoint;
  }

  /** Saves the files before a turn, and lists the ignored ones, which no checkpoint holds. */
  async untouched(label: string): Promise<Untouched> {
    const { unchanged, ignored } = await this.look();
    if (unchanged && !this.privateGit.unreadIndex()) return { checkpoint: unchanged, ignored };
    // A path that leaves the index may count as ignored from then on.
    return { checkpoint: await this.checkpoint(label), ignored: (await this.survey()).ignored };
  }

  /**
   * Saves the files while an agent is changing them. The next checkpoint takes this one's place, so
   * that a file which was there for a moment is not pushed for ever.
   */
  async checkpointInPassing(): Promise<void> {
    const { tree: before } = await this.tip();
    // A sandbox puts empty files in the checkout while a command runs, and they are no one's work.
    const tree = await this.peek({ withoutEmptyFilesNewSince: before });
    if (tree !== before) await this.append(tree, IN_PASSING);
  }

  /** Moves the checkout on to a tree that was made elsewhere. */
  async adopt(tree: string, label: string): Promise<Checkpoint> {
    const checkpoint = await this.append(tree, label);
    await this.restore(checkpoint.commit, this.spec.base.commit);
    return checkpoint;
  }

  /** Undoes whatever happened since `before`, keeping changed files under the ref `name`. */
  async putBack(before: Untouched, name: string): Promise<PutBack | null> {
    const { commit } = before.checkpoint;
    const movedHead = this.headMovedFrom(this.spec.base.commit);
    const inSubmodules = await this.setAsideSubmoduleEdits();
    const { unchanged, ignored } = await this.look();
    if (!unchanged) await super.stage();
    const tree = unchanged?.tree ?? (await this.stagedTree());

    let ref: string | null = null;
    let changed: string[] = [];
    if (tree !== before.checkpoint.tree) {
      ref = await this.keepCopy(tree, commit, name);
      changed = (await this.repo.changedFiles(commit, tree)).map((file) => file.path);
    }
    const commits = movedHead ? await this.keepCommits() : [];
    if (ref || movedHead) await this.restore(commit, this.spec.base.commit);
    else if (this.privateGit.unreadIndex()) await this.resetHead(this.spec.base.commit);

    const known = new Set(before.ignored);
    const holdsKnown = (dir: string) => before.ignored.some((file) => file.startsWith(dir));
    const strays = (ref ? (await this.survey()).ignored : ignored).filter(
      (file) => !known.has(file) && !(file.endsWith('/') && holdsKnown(file)),
    );
    for (const file of strays) this.moveAside(file, name);

    const files = [...changed, ...inSubmodules, ...strays];
    return files.length > 0 || movedHead
      ? {
          files,
          movedHead,
          copies: [
            ...(ref ? [ref] : []),
            ...commits,
            ...(files.length > changed.length ? [this.setAside] : []),
          ],
        }
      : null;
  }

  /** Keeps the files under the ref `name`, if they differ from the last checkpoint. Returns the ref. */
  async copyEdits(name: string): Promise<string | null> {
    await super.stage();
    const [tree, tip] = await Promise.all([this.stagedTree(), this.tip()]);
    return tree === tip.tree ? null : this.keepCopy(tree, tip.commit, name);
  }

  setAsideSubmoduleEdits(): Promise<string[]> {
    return setAsideSubmoduleEdits(this.dir, this.repo.env, this.setAside);
  }

  /** Scaffolding tools run `git init`, and git would then record a link in the place of the files. */
  async flattenNestedRepositories(name: string): Promise<string[]> {
    const submodules = (await submodulesOf(this.dir, this.repo.env)).map((each) => `${each.path}/`);
    const nested = (await this.nestedRepositories()).filter((dir) => !submodules.includes(dir));
    for (const dir of nested) this.moveAside(`${dir}.git`, name);
    return nested;
  }

  /** Restoring resets the submodules too. */
  override async restore(commit: string, head: string): Promise<void> {
    await this.setAsideSubmoduleEdits();
    await super.restore(commit, head);
  }

  override async resetHead(head: string): Promise<void> {
    if (this.privateGit.isReplaced()) await this.keepAllRefs();
    else if (this.headMovedFrom(head)) this.tellOfKept(await this.keepCommits());
    await super.resetHead(head);
  }

  /** Copies the commits on the run's branch or a detached HEAD. Returns the refs that are new. */
  async keepCommits(): Promise<string[]> {
    if (!this.headMovedFrom(this.spec.base.commit) && !this.privateGit.hasWorktrees()) return [];
    return this.keepRefs(async () => this.copyRefs(await this.privateGit.ownCommits()));
  }

  override async keepAllRefs(): Promise<void> {
    this.tellOfKept(await this.keepCommits());
    await super.keepAllRefs();
  }

  /** Removes the checkout, once all that was left in it is somewhere else. */
  async close(label: string): Promise<void> {
    const gone = whyGone(this.repo.spec) && 'its repository is gone';
    if (gone && existsSync(this.dir)) this.setAllAside(gone);
    if (this.exists()) {
      await this.saveAll(label).catch((error: unknown) =>
        this.setAllAside(`its files could not be saved (${messageOf(error)})`),
      );
    }
    await this.remove();
  }

  protected override async stage(index = this.index): Promise<boolean> {
    const taken = await this.staging.takeStaged(this.spec.base.commit, index);
    return (await super.stage(index)) || taken;
  }

  protected override async stagedTree(index = this.index): Promise<string> {
    const [tree, tip] = await Promise.all([super.stagedTree(index), this.tip()]);
    const trees = [tip.tree, this.spec.base.tree];
    const undone = tree !== tip.tree && (await this.staging.undoRewrites(trees, index));
    return undone ? super.stagedTree(index) : tree;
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
      `Edits that were left in the checkout are kept in the repository. To see them: git show ${this.ref}`,
    );
  }

  private setAllAside(why: string): void {
    const to = path.join(this.setAside, `checkout-${Date.now()}`);
    move(this.dir, to);
    this.notices.add(`The work checkout is now at ${to}, because ${why}. Delete it when you like.`);
  }

  private async keepCopy(tree: string, from: string, name: string): Promise<string> {
    const ref = runRef(this.spec.id, `put-back/${name}`);
    // An attempt that died while putting back has left a copy, which may hold more than this one.
    const parent = (await this.repo.commitAt(ref))?.commit ?? from;
    await this.repo.checkpoint(ref, tree, parent, `Put back after ${name}`);
    return ref;
  }

  private moveAside(file: string, name: string): void {
    const [from, to] = [path.resolve(this.dir, file), path.resolve(this.setAside, name, file)];
    // It may have gone along with its folder.
    if (!existsSync(from)) return rmSync(from, { force: true });
    move(from, to);
  }

  /** `unchanged` is the last checkpoint, if there is known to be no change since. */
  private async look(): Promise<{ unchanged?: Checkpoint; ignored: string[] }> {
    const noted = this.note.read();
    const { modified, untracked, ignored } = await this.survey();
    const same = noted && !modified && untracked.length === 0;
    return { unchanged: same ? this.still(noted) : undefined, ignored };
  }

  /** Git may have refreshed the index's timestamps, and the note must then follow. */
  private still(noted: Checkpoint): Checkpoint {
    this.note.write(noted);
    return noted;
  }

  private async tip(): Promise<Tip> {
    if (this.latest) return this.latest;
    const found = await this.repo.commitAt(this.ref);
    const { commit, tree } = found ?? this.spec.base;
    const lasting = found?.subject === IN_PASSING ? found.parents : commit;
    return (this.latest = { commit, tree, lasting });
  }

  private async append(tree: string, label: string): Promise<Checkpoint> {
    const { lasting } = await this.tip();
    this.note.drop();
    const made = await this.repo.checkpoint(this.ref, tree, lasting, label);
    this.latest = { ...made, lasting: label === IN_PASSING ? lasting : made.commit };
    return made;
  }
}
