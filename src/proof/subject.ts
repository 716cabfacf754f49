// The change that is being proved: its files at both ends, and which of them are tests.
import type { Checkpoint } from '../domain/run/spec.js';
import type { Git } from '../git/git.js';
import { withFilesFrom, withTexts } from '../git/snapshot/mixed-tree.js';
import { type FileChange, textIn } from './diff/change.js';
import { holdsOtherThings, withRunnerSettingsOf } from './diff/check-settings.js';
import { isProduct, type Side, sideOf } from './diff/sides.js';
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
    /** Files that the source imports, though their paths say docs, examples or tests. */
    private readonly shipped = new Set<string>(),
  ) {}

  sideOf(file: string): Side {
    const side = sideOf(file);
    if (this.support.has(file)) return side === 'case' ? side : 'support';
    return this.shipped.has(file) ? 'source' : side;
  }

  /** Whether users run this file, so that the tests should too. */
  isShipped(file: string): boolean {
    return this.sideOf(file) === 'source' && (isProduct(file) || this.shipped.has(file));
  }

  readonly isForTests = (file: string): boolean => ['case', 'support'].includes(this.sideOf(file));

  /** Undefined for a file that is missing, too large, not UTF-8, or a symbolic link. */
  async read(end: End, file: string): Promise<string | undefined> {
    const text = await textIn(this.git, this.ends[end].tree, file, PARSED.fileBytes);
    return text === undefined || /[\0\uFFFD]/.test(text) ? undefined : text;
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
    const [texts, copies] = [new Map<string, string>(), new Map<string, string>()];
    for (const { path, was, deleted } of this.changes) {
      if (!was || deleted || this.isForTests(path)) continue;
      const paths = { base: was, candidate: path };
      // The tests know a renamed file by its other name. Go and Rust would compile both.
      const isImported = was !== path && /\.(py|[cm]?[jt]sx?)$/.test(path);
      const copy = isImported ? await this.read(code, paths[code]) : undefined;
      if (copy !== undefined) copies.set(paths[tests], copy);
      const text = await this.mix([code, paths[code]], [tests, paths[tests]]);
      if (text !== undefined) texts.set(paths[code], text);
    }
    return { tree: await withTexts(git, tree, copies), texts };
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
