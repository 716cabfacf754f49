// What a repository says about how to commit in it, read from a checkout of the base commit.
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import type { StyleEvidence } from '../../domain/handoffs/commit-style.js';
import { leftOut, writtenText } from '../../domain/written-text.js';

interface Document {
  file: string;
  text: string;
}

const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'];
const CONTRIBUTING_FILES = ['', '.github/', '.gitea/', 'docs/'].flatMap((dir) =>
  ['md', 'rst', 'txt'].map((extension) => `${dir}CONTRIBUTING.${extension}`),
);
export const STYLE_GUIDES = [...INSTRUCTION_FILES, ...CONTRIBUTING_FILES];
const LINTER_CONFIG = /^(\.commitlintrc|commitlint\.config\.|\.czrc$|\.?cz\.(toml|json|yaml)$)/;
const LINTER_SECTION = /"(commitlint|commitizen)"\s*:|^\[tool\.commitizen\]/m;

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

/** A warning for each guide for contributors that cannot be read. */
export function unreadConventions(root: string): string[] {
  return contentsOf(root, CONTRIBUTING_FILES).flatMap(({ file, text }) =>
    text === undefined ? leftOut(file) : [],
  );
}

/** `guides` is the folder whose documents count. */
export function readStyleEvidence(root: string, guides: string, subjects: string[]): StyleEvidence {
  const manifest = read(root, ['package.json', 'pyproject.toml']).find(({ text }) =>
    LINTER_SECTION.test(text),
  );
  return {
    linter:
      readdirSync(root).find((name) => LINTER_CONFIG.test(name)) ??
      (manifest ? `commit message rules in ${manifest.file}` : null),
    documents: read(guides, STYLE_GUIDES),
    subjects,
  };
}
