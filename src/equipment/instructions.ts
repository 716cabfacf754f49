// The project's instructions for agents: what Claude Code and Codex would load, taken from one commit.
import { existsSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { contains } from '../domain/paths.js';
import { ancestry } from '../checks/files.js';
import { EQUIPMENT_LIMITS as LIMITS } from '../domain/equipment/limits.js';
import { covers } from '../domain/team/globs.js';
import { clip, oneLine } from '../domain/text.js';
import { leftOut, writtenText } from '../domain/written-text.js';
import { realPath } from '../store/files.js';
import type { BaseFiles, TreeFile } from './base-files.js';
import { frontMatter, globsIn, importsIn } from './markdown.js';

const { posix } = path;

export interface Instruction {
  file: string;
  text: string;
  /** The globs of the files that it is about. Absent when it is about all. */
  paths?: string[];
}

/** The user's checkout, for the files that are theirs alone. */
export interface UserCheckout {
  /** Its real path. */
  root: string;
  home: string;
  /** Whether git or the change under review has this file. It is then not the user's alone. */
  isShared(file: string): Promise<boolean>;
}

/** A file of the commit, or the real path of one of the user's. */
type Source = { tracked: TreeFile } | { name: string; own: string };

const OVERRIDE = 'AGENTS.override.md';
const LOCAL = 'CLAUDE.local.md';
const RULES = '.claude/rules';
/** A folder that holds settings, or other people's packages, and is no part of the project. */
const NO_SCOPE = /(^|\/)(\.claude|\.agents|\.codex|node_modules)(\/|$)/;

export const appliesTo = ({ paths }: Pick<Instruction, 'paths'>, file: string) =>
  paths?.some((glob) => covers(glob, file)) ?? true;

/** Those from the root down to `startDir` come first, and apply to everything. */
export function scopesIn(base: BaseFiles, startDir: string): { dir: string; paths?: string[] }[] {
  const always = ancestry(startDir).toReversed();
  const others = [...base.folders].filter((dir) => !always.includes(dir) && !NO_SCOPE.test(dir));
  return [...always.map((dir) => ({ dir })), ...others.map((dir) => ({ dir, paths: [`${dir}/`] }))];
}

class Loader {
  readonly found: Instruction[] = [];
  readonly warnings = new Set<string>();
  private readonly seen = new Set<string>();

  constructor(
    private readonly base: BaseFiles,
    private readonly user?: UserCheckout,
  ) {}

  async loadFolder(dir: string, paths?: string[]): Promise<void> {
    const at = (name: string) => posix.join(dir, name);
    const sources = [
      (await this.trackedOrOwn(at(OVERRIDE))) ?? (await this.tracked(at('AGENTS.md'))),
      await this.tracked(at('CLAUDE.md')),
      await this.tracked(at('.claude/CLAUDE.md')),
    ];
    for (const source of sources) await this.load(source, { paths });
    const rules = await this.base.filesUnder(at(RULES), LIMITS.instructionFiles);
    const markdown = rules.filter(({ name }) => name.endsWith('.md'));
    await this.base.copy(markdown.filter(({ size }) => size <= LIMITS.fileBytes));
    for (const tracked of markdown) await this.load({ tracked }, { paths, rulesOf: dir });
    await this.load(await this.trackedOrOwn(at(LOCAL)), { paths });
  }

  private async tracked(name: string): Promise<Source | undefined> {
    const tracked = await this.base.file(name);
    if (!tracked && this.base.has(name)) this.warn(name, 'it links to no file of the repository');
    return tracked && { tracked };
  }

  private async trackedOrOwn(name: string): Promise<Source | undefined> {
    const { user, base } = this;
    if (!user || base.has(name)) return this.tracked(name);
    const file = path.join(user.root, name);
    // A change can add a link too, so the name itself must be the user's.
    if (!existsSync(file) || (await user.isShared(name))) return undefined;
    return contains(user.root, realPath(path.dirname(file)))
      ? this.own(file, name, user)
      : undefined;
  }

  /** What the user names on their disk. A file that git has still comes from the commit. */
  private async own(file: string, name: string, user: UserCheckout): Promise<Source | undefined> {
    const real = realPath(file);
    for (const inside of [file, real].filter((each) => contains(user.root, each))) {
      const relative = path.relative(user.root, inside);
      if (this.base.has(relative) || (await user.isShared(relative))) return this.tracked(relative);
    }
    return existsSync(real) && statSync(real).isFile() ? { name, own: real } : undefined;
  }

  /**
   * A tracked file may import only tracked files. Otherwise a repository could put any of the
   * user's files in a prompt.
   */
  private async imported(from: Source, target: string): Promise<Source | undefined> {
    if ('tracked' in from) {
      const name = posix.join(posix.dirname(from.tracked.real), target);
      if (target.startsWith('~/') || name.startsWith('../')) {
        this.warn(
          `${target}, which ${from.tracked.name} imports,`,
          `it is outside the repository. Import it in your ${LOCAL}`,
        );
        return undefined;
      }
      return posix.isAbsolute(target) ? undefined : this.tracked(name);
    }
    const { user } = this;
    if (!user) return undefined;
    const expanded = target.replace(/^~(?=\/)/, () => user.home);
    return this.own(path.resolve(path.dirname(from.own), expanded), target, user);
  }

  private async textOf(source: Source, name: string): Promise<string | undefined> {
    const size = 'own' in source ? statSync(source.own).size : source.tracked.size;
    if (size > LIMITS.fileBytes) return this.warn(name, `it is over ${LIMITS.fileBytes} bytes`);
    const content =
      'own' in source ? readFileSync(source.own) : await this.base.read(source.tracked);
    if (!content) return this.warn(name, 'git cannot check it out');
    const text = writtenText(content);
    if (text === undefined) return this.warn(name);
    if (text.length > LIMITS.documentChars) {
      this.warn(`The end of ${name}`, `it is over ${LIMITS.documentChars} characters`);
    }
    return clip(text, LIMITS.documentChars);
  }

  /** `rulesOf` is the folder whose rule it is. */
  private async load(
    source: Source | undefined,
    { paths, rulesOf, depth = 0 }: { paths?: string[]; rulesOf?: string; depth?: number },
  ): Promise<void> {
    if (!source) return;
    const [file, real] =
      'own' in source ? [source.name, source.own] : [source.tracked.name, source.tracked.real];
    const keyFor = (globs?: string[]) => JSON.stringify([real, globs]);
    if (this.seen.has(keyFor()) || this.seen.has(keyFor(paths))) return;
    if (depth > LIMITS.importDepth) {
      return this.warn(file, `imports go ${LIMITS.importDepth} deep at most`);
    }
    if (this.seen.size >= LIMITS.instructionFiles) {
      return this.warn(
        'Some of the instructions',
        `they are over ${LIMITS.instructionFiles} files`,
      );
    }
    const whole = await this.textOf(source, file);
    const { fields, body } = rulesOf && whole ? frontMatter(whole) : { fields: {}, body: whole };
    const globs = globsIn('paths' in fields && fields.paths);
    const scope = globs.length > 0 ? globs.map((glob) => posix.join(rulesOf ?? '.', glob)) : paths;
    this.seen.add(keyFor(scope));
    if (!body?.trim()) return;
    const isCopy = this.found.some(
      (each) => each.text === body && (!each.paths || String(each.paths) === String(scope)),
    );
    if (!isCopy) this.found.push({ file, text: body, ...(scope && { paths: scope }) });
    for (const target of await importsIn(body)) {
      await this.load(await this.imported(source, target), { paths: scope, depth: depth + 1 });
    }
  }

  private warn(what: string, reason?: string): undefined {
    this.warnings.add(leftOut(oneLine(what), reason));
  }
}

export async function loadInstructions(base: BaseFiles, startDir: string, user?: UserCheckout) {
  const loader = new Loader(base, user);
  for (const { dir, paths } of scopesIn(base, startDir)) await loader.loadFolder(dir, paths);
  return { instructions: loader.found, warnings: [...loader.warnings] };
}
