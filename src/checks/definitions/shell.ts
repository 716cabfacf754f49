// Enough of the shell's grammar to see which programs a line starts. Nothing here is ever run.
const TOKEN = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([\w.]+\)|\\.|[^\s;&|()`"'\\])+|[;&|()`\n]/g;
const SEPARATOR = /^[;&|()`\n]$/;
const STEP = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[<>]&|[^;&\n"'\\])+/g;

const joined = (text: string) => text.replace(/\\\r?\n/g, ' ').replace(/^\s*#.*/gm, '');

/** The parts of a shell text that run one after another, as they are written. */
export function stepsOf(text: string): string[] {
  return (joined(text).match(STEP) ?? []).map((step) => step.trim()).filter(Boolean);
}

/** The simple commands of a shell text, each as its words without their quotes. */
export function simpleCommands(text: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of joined(text).matchAll(TOKEN)) {
    if (SEPARATOR.test(token)) commands.push([]);
    else commands.at(-1)?.push(token.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'/g, '$1$2'));
  }
  return commands.filter((words) => words.length > 0);
}

/** The value of an option, written as `--name value` or `--name=value`. */
export function optionValue(words: string[], names: string[]): string | undefined {
  const parts = words.flatMap((word) => (word.startsWith('--') ? word.split('=') : word));
  return parts.find((_, index) => names.includes(parts[index - 1] ?? ''));
}
