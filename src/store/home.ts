import path from 'node:path';
import envPaths from 'env-paths';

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

  run(id: string, ...parts: string[]): string {
    return this.path('runs', id, ...parts);
  }
}
