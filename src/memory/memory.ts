// Preferences that outlast a run. Agents only propose; nothing reaches a prompt until a person saves it.
import { existsSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { InputError } from '../domain/errors.js';
import { readJson, writeJson } from '../store/files.js';
import type { Home } from '../store/home.js';
import {
  fingerprint,
  idFrom,
  MAX_MEMORY_CHARS,
  MEMORY_SCOPES,
  type MemoryEntry,
  type MemoryScope,
} from './entry.js';
import { rank } from './rank.js';
import {
  makeFolder,
  namesIn,
  projectFolder,
  projectFolders,
  readFolder,
  type MemoryFolder,
  warningsFor,
  userFolder,
  writeEntry,
} from './folders.js';

export type { MemoryEntry, MemoryScope };

export type Proposal = Required<
  Pick<MemoryEntry, 'text' | 'quote' | 'scope' | 'repo' | 'runId' | 'role'>
>;

export const MAX_PROPOSALS = 200;
const MOST_RELEVANT = 10;

/** Derived from the words, so that two workers with the same proposal write the same file. */
function freeId(words: string, entries: MemoryEntry[]): string {
  const taken = new Set(entries.map((entry) => entry.id));
  let id = idFrom(words);
  while (taken.has(id)) id = idFrom(id);
  return id;
}

function checkedText(given: string, ifEmpty: string): string {
  const text = given.trim();
  if (!text) throw new InputError('A memory entry cannot be empty.', ifEmpty);
  if (text.length <= MAX_MEMORY_CHARS) return text;
  throw new InputError(
    `A memory entry may have ${MAX_MEMORY_CHARS} characters, and this one has ${text.length}.`,
    'Shorten it.',
  );
}

export class Memory {
  constructor(private readonly home: Home) {}

  /**
   * Returns the waiting proposal, also when it is made again. Undefined when it is saved or decided
   * already, or is past a limit: that must not fail a run.
   */
  propose({ text: given, quote, scope, repo, runId, role }: Proposal): MemoryEntry | undefined {
    const text = given.trim();
    if (!text || text.length > MAX_MEMORY_CHARS) return undefined;
    const entries = this.list();
    const fingerprints = MEMORY_SCOPES.map((each) => fingerprint({ text, scope: each, repo }));
    const same = entries.find((entry) => fingerprints.includes(fingerprint(entry)));
    if (same) return same.state === 'proposed' ? same : undefined;
    if (fingerprints.some((each) => existsSync(this.decisionFile(each)))) return undefined;
    if (entries.filter(({ state }) => state === 'proposed').length >= MAX_PROPOSALS) {
      return undefined;
    }

    const id = freeId(fingerprint({ text, scope, repo }), entries);
    const evidence = { quote: quote.slice(0, MAX_MEMORY_CHARS), runId, role };
    const proposal: MemoryEntry = { id, state: 'proposed', scope, text, repo, ...evidence };
    writeJson(this.proposalFile(id), proposal);
    return proposal;
  }

  /** Proposals, then saved entries: the user's and this project's, or every project's. */
  list(repo?: string): MemoryEntry[] {
    const saved = this.foldersFor(repo).flatMap(readFolder);
    const proposals = namesIn(this.home.path('memory', 'proposals'))
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => readJson<MemoryEntry>(this.home.path('memory', 'proposals', name)) ?? [])
      .filter((proposal) => !repo || proposal.scope === 'user' || proposal.repo === repo)
      // A save that was interrupted leaves both.
      .filter((proposal) => !saved.some(({ id }) => id === proposal.id));
    return [...proposals, ...saved];
  }

  /** Names each file that `list` leaves out, with how to fix it. */
  warnings(repo?: string): string[] {
    return this.foldersFor(repo).flatMap(warningsFor);
  }

  /** Saves a person's own words: for `repo` if there is one, or else for every project. */
  add(given: string, options: { scope?: MemoryScope; repo?: string } = {}): MemoryEntry {
    const text = checkedText(given, 'Give some text.');
    const { repo, scope = repo ? 'project' : 'user' } = options;
    const words = fingerprint({ text, scope, repo });
    const entries = this.list();
    const same = entries.find((entry) => fingerprint(entry) === words);
    if (same) return this.save(same.id, { scope, repo });
    const id = freeId(words, entries);
    writeEntry(path.join(this.folder(scope, repo), `${id}.md`), text);
    return this.find(id);
  }

  /** Saves a proposal, or moves a saved entry. `repo` is for one that has no project of its own. */
  save(id: string, options: { scope?: MemoryScope; repo?: string } = {}): MemoryEntry {
    const entry = this.find(id);
    const scope = options.scope ?? entry.scope;
    if (entry.file && scope === entry.scope) return entry;
    const file = path.join(this.folder(scope, entry.repo ?? options.repo), `${entry.id}.md`);
    if (entry.file) renameSync(entry.file, file);
    else writeEntry(file, entry.text);
    this.closeProposal(entry);
    return this.find(entry.id);
  }

  /** Rewords a proposal, which still waits, or a saved entry. */
  edit(id: string, given: string): MemoryEntry {
    const entry = this.find(id);
    const text = checkedText(given, 'Skip or forget it instead.');
    this.markDecided(entry);
    if (entry.file) writeEntry(entry.file, text);
    else writeJson(this.proposalFile(entry.id), { ...entry, text });
    return { ...entry, text };
  }

  /** Declines a proposal for good. */
  skip(id: string): MemoryEntry {
    const entry = this.find(id);
    if (entry.file) {
      throw new InputError(
        `${entry.id} is saved already.`,
        `Remove it with \`quintet memory forget ${entry.id}\`.`,
      );
    }
    this.closeProposal(entry);
    return entry;
  }

  /** Removes a saved entry or a proposal for good. */
  forget(id: string): MemoryEntry {
    const entry = this.find(id);
    this.closeProposal(entry);
    if (entry.file) rmSync(entry.file, { force: true });
    return entry;
  }

  /**
   * The ten saved entries that best fit `query`. One that shares no word with it may still apply
   * ("use British spelling"), so free places go to the project's newest, then the user's.
   */
  relevant(repo: string, query: string): string[] {
    const saved = this.foldersFor(repo).flatMap(readFolder);
    return rank([...new Set(saved.map(({ text }) => text))], query).slice(0, MOST_RELEVANT);
  }

  /** Makes and returns the folder where a person can add entries by hand. */
  folder(scope: MemoryScope, repo?: string): string {
    return makeFolder(this.folderFor(scope, repo));
  }

  private foldersFor(repo: string | undefined): MemoryFolder[] {
    const projects = repo ? [projectFolder(this.home, repo)] : projectFolders(this.home);
    return [...projects, userFolder(this.home)];
  }

  private folderFor(scope: MemoryScope, repo: string | undefined): MemoryFolder {
    if (!MEMORY_SCOPES.includes(scope)) {
      throw new InputError(`"${scope}" is not a scope.`, `Use ${MEMORY_SCOPES.join(' or ')}.`);
    }
    if (scope === 'user') return userFolder(this.home);
    if (repo) return projectFolder(this.home, repo);
    throw new InputError(
      'That entry belongs to no project.',
      'Run this inside the repository it is for.',
    );
  }

  private find(id: string): MemoryEntry {
    const [entry, twin] = this.list().filter((each) => each.id === id.trim().toLowerCase());
    if (!entry) {
      throw new InputError(`There is no memory entry "${id}".`, '`quintet memory` lists them.');
    }
    if (twin) throw new InputError(`${entry.file} and ${twin.file} have one id.`, 'Rename either.');
    return entry;
  }

  /** Records that a person has decided on an entry, and removes its proposal. */
  private closeProposal(entry: MemoryEntry): void {
    this.markDecided(entry);
    rmSync(this.proposalFile(entry.id), { force: true });
  }

  /** Keeps a hash only, so that forgotten words are really gone. */
  private markDecided(entry: MemoryEntry): void {
    writeJson(this.decisionFile(fingerprint(entry)), true);
  }

  private decisionFile(hash: string): string {
    return this.home.path('memory', 'decided', hash);
  }

  private proposalFile(id: string): string {
    return this.home.path('memory', 'proposals', `${id}.json`);
  }
}
