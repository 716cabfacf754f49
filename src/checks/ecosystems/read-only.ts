const WATCHES_OR_WRITES = [
  /(^| )--(watch|watchAll|watch-all|fix|write|apply|updateSnapshot)(=true)?( |$)(?!false\b)/,
  /\b(tsc|mocha|vitest|prettier|gofmt|goimports)\b.* -w( |$)/,
  /\b(jest|vitest)\b.* (-u|--update)( |$)/,
  /\b(vitest (watch|dev)|nodemon|cargo watch)( |$)/,
];

/** Whether commands end by themselves and leave the sources alone, as a check must. */
export function isReadOnly(commands: string[][]): boolean {
  return commands
    .filter(([program]) => program !== 'echo')
    .every((words) => !WATCHES_OR_WRITES.some((pattern) => pattern.test(words.join(' '))));
}
