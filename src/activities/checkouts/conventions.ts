// What a repository says about how to work in it, read from a checkout of the base commit.
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import type { StyleEvidence } from '../../domain/handoffs/commit-style.js';
import { clip } from '../../domain/text.js';
import { leftOut, writtenText } from '../../domain/written-text.js';

export interface Document {
  file: string;
  text: string;
}

const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'];
const CONTRIBUTING_FILES = ['', '.github/', '.gitea/', 'docs/'].flatMap((dir) =>
  ['md', 'rst', 'txt'].map((extension) => `${dir}CONTRIBUTING.${extension}`),
);
const LINTER_CONFIG = /^(\.commitlintrc|commitlint\.config\.|\.czrc$|\.?cz\.(toml|json|yaml)$)/;
const LINTER_SECTION = /"(commitlint|commitizen)"\s*:|^\[tool\.commitizen\]/m;
const DOCUMENT_CHARS = 40_000;

/** Those of `files` that exist. A link that leaves the checkout could name any file of the user's. */
function contentsOf(root: string, files: string[]) {
  const inside = realpathSync(root) + path.sep;
  return files.flatMap((file) => {
    const where = path.join(root, file);
    if (!statSync(where, { throwIfNoEntry: false })?.isFile()) return [];
    if (!realpathSync(where).startsWith(inside)) return [];
    return { file, text: writtenText(readFileSync(where)) };
  });
}

function read(root: string, files: string[]): Document[] {
  return contentsOf(root, files).filter((each): each is Document => each.text !== undefined);
}

/** From the root down to the folder in which the task was typed. */
function instructionFiles(startDir: string): string[] {
  const steps = startDir === '.' ? [] : startDir.split('/');
  const folders = ['', ...steps.map((_, index) => steps.slice(0, index + 1).join('/'))];
  return folders.flatMap((dir) => INSTRUCTION_FILES.map((name) => path.join(dir, name)));
}

/** A warning for each document that cannot be read. */
export function unreadConventions(root: string, startDir: string): string[] {
  return contentsOf(root, [...instructionFiles(startDir), ...CONTRIBUTING_FILES]).flatMap(
    ({ file, text }) => (text === undefined ? leftOut(file) : []),
  );
}

export function readInstructions(root: string, startDir: string): Document[] {
  return read(root, instructionFiles(startDir))
    .filter(
      ({ text }, index, all) => text.trim() && all.findIndex((d) => d.text === text) === index,
    )
    .map(({ file, text }) => ({ file, text: clip(text, DOCUMENT_CHARS) }));
}

export function readStyleEvidence(root: string, subjects: string[]): StyleEvidence {
  const manifest = read(root, ['package.json', 'pyproject.toml']).find(({ text }) =>
    LINTER_SECTION.test(text),
  );
  return {
    linter:
      readdirSync(root).find((name) => LINTER_CONFIG.test(name)) ??
      (manifest ? `commit message rules in ${manifest.file}` : null),
    documents: read(root, [...INSTRUCTION_FILES, ...CONTRIBUTING_FILES]),
    subjects,
  };
}
