// The paths that no snapshot of a checkout takes: those that the user ignores everywhere, and what
// was copied in or set up.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { textOrEmpty, writeWhole } from '../../store/files.js';
import type { Repository } from '../repository.js';

const literalPattern = (file: string) => `/${file.replaceAll(/[\\*?[\] ]/g, String.raw`\$&`)}`;

export class Excludes {
  /** All the patterns, for `core.excludesFile`. */
  readonly file: string;
  private readonly installedFile: string;

  constructor(stateDir: string) {
    this.file = path.join(stateDir, 'excludes');
    this.installedFile = path.join(stateDir, 'furnishings');
  }

  /** Git takes one excludes file, so ours starts as a copy of the user's. */
  async inherit({ git, env, spec }: Repository, settings: [key: string, value: string][]) {
    const configured =
      settings.some(([key]) => key === 'core.excludesfile') &&
      (await git(['config', '--path', 'core.excludesFile'], { allow: [1] }));
    const configHome = env.XDG_CONFIG_HOME || path.join(env.HOME ?? '/', '.config');
    const files = [
      configured ? path.resolve(spec.root, configured) : path.join(configHome, 'git/ignore'),
      path.join(spec.gitDir, 'info/exclude'),
    ];
    writeFileSync(this.file, files.map(textOrEmpty).join('\n'));
  }

  /** Keeps these paths out of every snapshot, whatever becomes of `.gitignore`. */
  add(files: string[]): void {
    for (const list of [this.file, this.installedFile]) {
      const known = new Set(textOrEmpty(list).split('\n'));
      const added = files.map(literalPattern).filter((line) => !known.has(line));
      if (added.length > 0) writeWhole(list, `${textOrEmpty(list)}\n${added.join('\n')}\n`);
    }
  }

  /** The patterns of what was copied in or set up. */
  installed(): string[] {
    return textOrEmpty(this.installedFile).split('\n').filter(Boolean);
  }

  /** Those of the files that were copied in or set up, or lie in such a folder. */
  installedAmong(files: string[]): string[] {
    const patterns = new Set(this.installed().map((line) => line.replace(/\/$/, '')));
    const matches = (file: string): boolean =>
      file !== '.' && (patterns.has(literalPattern(file)) || matches(path.dirname(file)));
    return files.filter(matches);
  }
}
