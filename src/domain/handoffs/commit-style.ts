import { printable } from '../text.js';

export type CommitStyle =
  | { kind: 'conventional'; because: string }
  | { kind: 'written'; file: string; rules: string }
  | { kind: 'habit'; examples: string[] };

export interface StyleEvidence {
  /** The commitlint or commitizen configuration, if there is one. */
  linter: string | null;
  /** Documents that may state a convention, the most authoritative first. */
  documents: { file: string; text: string }[];
  /** Recent subjects, without merges. */
  subjects: string[];
}

const CONVENTIONAL = /^[a-z]+(\([^)]+\))?!?: \S/;
const USUAL_TYPE = /^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)[(!:]/;
const ABOUT_MESSAGES =
  /commit (message|subject|title|convention|guideline|style|format)|conventional commits?|^#+ +commits\b/im;
/** Releases and updates of dependencies, which show nothing of how the project's people write. */
const BY_A_TOOL = /^v?\d+\.\d+\S*$|^\w+\(deps(-dev)?\): /;
const SHAPES = [USUAL_TYPE, /^[\w./-]+: /, /^\[.+?\]/, /^[A-Z]+-\d+/, /^\p{Lu}/u, /^\p{Ll}/u, /^/];
const FEWEST_FOR_A_HABIT = 3;
const SHARE_FOR_A_HABIT = 0.6;

function writtenRules(text: string): string | null {
  const paragraphs = text.split(/\r?\n\s*\n/);
  const first = paragraphs.findIndex((paragraph) => ABOUT_MESSAGES.test(paragraph));
  if (first === -1) return null;
  const following = paragraphs.slice(first + 1, first + 6);
  const nextSection = following.findIndex((paragraph) => paragraph.startsWith('#'));
  const section = nextSection === -1 ? following : following.slice(0, nextSection);
  return [paragraphs[first], ...section].join('\n\n').slice(0, 2000);
}

/** A forge adds the number when it merges. In an example, it invites an invented one. */
const asExample = (subject: string) => subject.replaceAll(/ ?\([#!]\d+\)/g, '').slice(0, 120);

export function commitStyleOf({ linter, documents, subjects: recent }: StyleEvidence): CommitStyle {
  if (linter) return { kind: 'conventional', because: `the repository has ${linter}` };

  for (const { file, text } of documents) {
    const rules = writtenRules(text);
    if (rules) return { kind: 'written', file, rules };
  }

  const subjects = recent.filter((subject) => !BY_A_TOOL.test(subject));
  const shapeOf = (subject: string) => SHAPES.find((shape) => shape.test(subject));
  for (const shape of SHAPES) {
    const alike = subjects.filter((subject) => shapeOf(subject) === shape);
    if (alike.length < Math.max(FEWEST_FOR_A_HABIT, subjects.length * SHARE_FOR_A_HABIT)) continue;
    return shape === USUAL_TYPE
      ? { kind: 'conventional', because: 'the log uses it' }
      : { kind: 'habit', examples: [...new Set(alike.map(asExample))].slice(0, 8) };
  }
  return { kind: 'conventional', because: 'the repository shows no other convention' };
}

export function breaksStyle(message: string, style: CommitStyle): boolean {
  return style.kind === 'conventional' && !CONVENTIONAL.test(message);
}

/** The message to commit. A missing type is not worth stopping a finished run for. */
export function finalMessage(message: string, style: CommitStyle): string {
  const clean = printable(message).trim();
  return breaksStyle(clean, style)
    ? `chore: ${clean.replace(/^\p{Lu}(?!\p{Lu})/u, (letter) => letter.toLowerCase())}`
    : clean;
}
