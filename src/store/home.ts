import { hash } from 'node:crypto';
import path from 'node:path';
import envPaths from 'env-paths';
import type { RepoSpec } from '../domain/run/spec.js';

/** Where Quintet keeps all its local state. */
export class Home {
  readonly root: string;

  constructor(root: string) {
    this.root = path.resolve(root);
  }

  static from(env: Record<string, string | undefined>): Home {
    return new Home(env.QUINTET_HOME || envPaths('quintet', { suffix: '' }).data);
  }

  path(...parts: string[]): string {
    return path.join(this.root, ...parts);
  }

  /** Records of supervised processes. */
  get processes(): string {
    return this.path('processes');
  }

  /** Set-ups that can be reused: a folder for each, whose time of last change is that of its last use. */
  get setups(): string {
    return this.path('setups');
  }

  mirror(url: string): string {
    const name = hash('sha256', url).slice(0, 16);
    return this.path('mirrors', `${name}.git`);
  }

  /** A repository as this home has it: one that is known by its URL is a mirror here. */
  locate(repo: RepoSpec): RepoSpec {
    if (!repo.remote) return repo;
    const mirror = this.mirror(repo.remote.url);
    return { ...repo, root: mirror, gitDir: mirror };
  }

  run(id: string, ...parts: string[]): string {
    return this.path('runs', id, ...parts);
  }
}
