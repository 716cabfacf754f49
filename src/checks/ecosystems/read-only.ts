import { simpleCommands } from '../definitions/shell.js';

const WATCHES_OR_WRITES = [
  /(^| )--(watch|watchAll|watch-all|fix|write|apply|apply-unsafe|updateSnapshot)(=true)?( |$)(?!false\b)/,
  /\b(tsc|mocha|vitest|prettier|gofmt|goimports)\b.* -w( |$)/,
  /\b(prettier|gofmt|goimports)\b.* -(lw|wl)( |$)/,
  // These write unless they are told to check.
  /(^|[ /])(dprint fmt|oxfmt|black|isort|ruff format|(cargo|deno|go) fmt)(?!.* (--check|--diff|--list-different))( |$)/,
  /\b(jest|vitest)\b.* (-u|--update)( |$)/,
  /\b(vitest (watch|dev)|nodemon|cargo watch)( |$)/,
];

/** Whether commands end by themselves and leave the sources alone, as a check must. */
export function isReadOnly(commands: string[][]): boolean {
  return commands
    .filter(([program]) => program !== 'echo')
    .every((words) => !WATCHES_OR_WRITES.some((pattern) => pattern.test(words.join(' '))));
}

const WATCH_OPTION = / --watch(All|-all)?(=true)?(?= |$)/g;

/** What makes a script that is one watching runner run once: more arguments, or another command. */
export function withoutWatching(
  script: string,
): { args: string } | { command: string } | undefined {
  const [words, ...others] = simpleCommands(script);
  if (!words || others.length > 0) return undefined;
  const line = words.join(' ');
  const once = line
    .replace(WATCH_OPTION, '')
    .replace(/\bvitest (watch|dev)\b/, 'vitest')
    .replace(/ -w(?= |$)/, '');
  if (!isReadOnly([once.split(' ')]) || words.includes('--')) return undefined;
  if (/\b(jest|react-scripts test)\b/.test(line)) {
    const options = line.match(WATCH_OPTION) ?? [];
    return {
      args: options.map((option) => `${option.trim().replace('=true', '')}=false`).join(' '),
    };
  }
  if (/\bvitest\b/.test(line)) return { args: '--run' };
  if (/\bmocha\b/.test(line)) return { args: '--no-watch' };
  // Node takes no option after a file's name.
  return /^node( .+)? --test\b/.test(line)
    ? { command: script.replace(WATCH_OPTION, '') }
    : undefined;
}
