// The files of a commit, read from git and never from a checkout, which an agent can change.
import { copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { EQUIPMENT_LIMITS } from '../domain/equipment/limits.js';
import { entries, type Git } from '../git/git.js';
import type { Repository } from '../git/repository.js';

const { posix } = path;
const LINK = '120000';
const MOST_LINKS = 8;

/** `real` differs from `name` when a link is on the way. */
export interface TreeFile {
  name: string;
  real: string;
  size: number;
}

const leaves = (file: string) => /^(\/|\.\.(\/|$))/.test(file);

/** Git with an index of its own that holds `commit`, and with `dir` for its files. */
export async function gitWriting(repo: Repository, commit: string, dir: string): Promise<Git> {
  mkdirSync(dir, { recursive: true });
  const config = { 'core.sparseCheckout': 'false', 'core.splitIndex': 'false' };
  const git = repo.gitOn(dir, config).with({ env: { GIT_INDEX_FILE: `${dir}.index` } });
  await git(['read-tree', commit]);
  return git;
}

export class BaseFiles {
  /** Every folder, the root as `.`. */
  readonly folders = new Set(['.']);
  private readonly files = new Map<string, { isLink: boolean; blob: string; size: number }>();
  private readonly targets = new Map<string, string>();
  private writer: Promise<Git> | undefined;

  private constructor(
    private readonly repo: Repository,
    private readonly commit: string,
    /** Where copies go. It never holds a link. */
    readonly dir: string,
  ) {}

  static async open(repo: Repository, commit: string, dir: string): Promise<BaseFiles> {
    const base = new BaseFiles(repo, commit, dir);
    for (const entry of entries(await repo.git(['ls-tree', '-r', '-t', '-l', '-z', commit]))) {
      const [, mode, type, blob = '', size, name = ''] =
        /^(\d+) (\w+) (\w+) +(\S+)\t(.*)$/s.exec(entry) ?? [];
      if (type === 'tree') base.folders.add(name);
      if (type === 'blob') {
        base.files.set(name, { isLink: mode === LINK, blob, size: Number(size) });
      }
    }
    return base;
  }

  has(name: string): boolean {
    return this.files.has(name);
  }

  /** Undefined when there is no such file, or a link leads out of the commit. */
  async file(name: string): Promise<TreeFile | undefined> {
    const real = await this.followLinks(name);
    const size = real === undefined ? undefined : this.files.get(real)?.size;
    return real === undefined || size === undefined ? undefined : { name, real, size };
  }

  /** At any depth. It stops looking once it has more than `most`. */
  async filesUnder(folder: string, most: number, seen = new Set<string>()): Promise<TreeFile[]> {
    const real = await this.followLinks(folder);
    if (real === undefined || !this.folders.has(real) || seen.has(real)) return [];
    seen.add(real);
    const found: TreeFile[] = [];
    for (const [file, { isLink, size }] of this.files) {
      if (!file.startsWith(`${real}/`)) continue;
      if (found.length > most) break;
      const name = folder + file.slice(real.length);
      const target = isLink ? await this.file(name) : { name, real: file, size };
      found.push(...(target ? [target] : await this.filesUnder(name, most, seen)));
    }
    return found;
  }

  /** Through the user's filters, as for encrypted files. One that a filter refuses is left out. */
  async copy(files: TreeFile[]): Promise<void> {
    const lacking = files.filter(({ real }) => !existsSync(this.at(real)));
    if (lacking.length > 0) {
      const git = await (this.writer ??= gitWriting(this.repo, this.commit, this.dir));
      const input = lacking.map(({ real }) => `${real}\0`).join('');
      await git(['checkout-index', '--force', '-z', '--stdin'], { input, allow: [1, 128] });
    }
    for (const { name, real } of files) {
      if (name === real || !existsSync(this.at(real))) continue;
      mkdirSync(path.dirname(this.at(name)), { recursive: true });
      copyFileSync(this.at(real), this.at(name));
    }
  }

  /** Undefined when it is too large, or git cannot give it. */
  async read(file: TreeFile): Promise<Buffer | undefined> {
    if (file.size > EQUIPMENT_LIMITS.fileBytes) return undefined;
    await this.copy([file]);
    return existsSync(this.at(file.real)) ? readFileSync(this.at(file.real)) : undefined;
  }

  at(name: string): string {
    return path.join(this.dir, name);
  }

  private async followLinks(name: string, left = MOST_LINKS): Promise<string | undefined> {
    const plain = posix.normalize(name).replace(/\/$/, '');
    if (leaves(name) || leaves(plain)) return undefined;
    const steps = plain.split('/');
    for (let count = 1; count <= steps.length; count++) {
      const link = steps.slice(0, count).join('/');
      const entry = this.files.get(link);
      if (!entry?.isLink) continue;
      const target = this.targets.get(link) ?? (await this.repo.readText(entry.blob));
      this.targets.set(link, target);
      if (left === 0 || posix.isAbsolute(target)) return undefined;
      const next = posix.join(posix.dirname(link), target, ...steps.slice(count));
      return this.followLinks(next, left - 1);
    }
    return plain;
  }
}
