// The change that is being proved: its files at both ends, and which of them are tests.
import type { Checkpoint } from '../domain/run/spec.js';
import type { Git } from '../git/git.js';
import { withFilesFrom } from '../git/snapshot/mixed-tree.js';
import type { FileChange } from './diff/change.js';
import { holdsOtherThings, withRunnerSettingsOf } from './diff/check-settings.js';
import { type Side, sideOf } from './diff/sides.js';
import { withTestsOf } from './syntax/embedded-tests.js';
import { languageOf, parse, type SourceFile } from './syntax/parse.js';

export type End = 'base' | 'candidate';

/** A tree, with other texts for some of its files. */
export interface Variant {
  tree: string;
  texts: Map<string, string>;
}

/** With these, the syntax trees of a change of any size take some tens of megabytes. */
const PARSED = { fileBytes: 500_000, bytes: 4_000_000, files: 300 };

export class Subject {
  /** Files that were due to be parsed, and were not. */
  readonly unparsed = new Set<string>();
  private readonly parsed = new Map<string, SourceFile | undefined>();
  private parsedBytes = 0;

  constructor(
    readonly git: Git,
    readonly ends: Record<End, Checkpoint>,
    readonly changes: FileChange[],
    /** Files that serve the tests, though their paths do not say so. */
    private readonly support: Set<string>,
  ) {}

  sideOf(file: string): Side {
    const side = sideOf(file);
    return side !== 'case' && this.support.has(file) ? 'support' : side;
  }

  readonly isForTests = (file: string): boolean => ['case', 'support'].includes(this.sideOf(file));

  /** Undefined for a file that is missing, too large, or not UTF-8. */
  async read(end: End, file: string): Promise<string | undefined> {
    const name = `${this.ends[end].tree}:${file}`;
    const size = await this.git(['cat-file', '-s', name], { allow: [128] });
    if (!size || Number(size) > PARSED.fileBytes) return undefined;
    const text = await this.git(['cat-file', 'blob', name], { allow: [128] });
    return /[\0\uFFFD]/.test(text) ? undefined : `${text}\n`;
  }

  async parse(end: End, file: string): Promise<SourceFile | undefined> {
    const key = `${end}:${file}`;
    if (!languageOf(file) || this.parsed.has(key)) return this.parsed.get(key);
    const hasRoom = this.parsed.size < PARSED.files && this.parsedBytes < PARSED.bytes;
    const text = hasRoom ? await this.read(end, file) : undefined;
    if (text === undefined) this.unparsed.add(file);
    this.parsedBytes += text?.length ?? 0;
    this.parsed.set(key, text === undefined ? undefined : parse(file, text));
    return this.parsed.get(key);
  }

  /** The code of one end, with the tests, helpers, fixtures and runner's settings of the other. */
  async withOtherTests(code: End): Promise<Variant> {
    const tests = code === 'base' ? 'candidate' : 'base';
    const { ends, git } = this;
    const tree = await withFilesFrom(git, ends[code].tree, ends[tests].tree, this.isForTests);
    const texts = new Map<string, string>();
    for (const { path, was, deleted } of this.changes) {
      if (!was || deleted || this.isForTests(path)) continue;
      const paths = { base: was, candidate: path };
      const text = await this.mix([code, paths[code]], [tests, paths[tests]]);
      if (text !== undefined) texts.set(paths[code], text);
    }
    return { tree, texts };
  }

  private async mix(host: [End, string], donor: [End, string]): Promise<string | undefined> {
    const [, file] = host;
    if (holdsOtherThings(file)) {
      const [own, given] = [await this.read(...host), await this.read(...donor)];
      return own && given && withRunnerSettingsOf(file, own, given);
    }
    if (!/\.(py|rs)$/.test(file)) return undefined;
    const [own, given] = [await this.parse(...host), await this.parse(...donor)];
    return own && given && withTestsOf(own, given);
  }
}
