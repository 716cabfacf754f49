// The only commands that a reading role may run where no sandbox would stop a write.

// A word is bare characters and quoted parts, none of which the shell expands or acts on.
const WORD = String.raw`(?:[\p{L}\p{N}_./:=@%+,~^-]|'[^'\n]*'|"[^"$\x60\\!\n]*")+`;
const WORDS = new RegExp(`^${WORD}(?: +${WORD})*$`, 'u');
const HISTORY = /^git +(--no-pager +)?(log|show|diff|blame)( |$)/;

// These write a file, run a program, or read a file that git does not track.
const UNSAFE_OPTIONS = ['output', 'ext-diff', 'no-index', 'contents', 'ignore-revs-file', 'help'];
// Given a path outside the checkout, `git diff` compares any two files.
const OUTSIDE = /^[/~]|(^|\/)\.\.(\/|$)/;

function isUnsafe(word: string): boolean {
  const option = /^--([^=]+)/.exec(word)?.[1];
  // Git takes any unambiguous start of an option's name.
  if (option) return UNSAFE_OPTIONS.some((name) => name.startsWith(option));
  return OUTSIDE.test(word) || /^-\w+(\/|\.\.\/)/.test(word);
}

/** Whether a shell line is one `git log`, `show`, `diff` or `blame` that only reads the checkout. */
export function readsHistory(line: string): boolean {
  const command = line.trim();
  if (!HISTORY.test(command) || !WORDS.test(command)) return false;
  const words = command.match(new RegExp(WORD, 'gu')) ?? [];
  return !words.some((word) => isUnsafe(word.replaceAll(/['"]/g, '')));
}
