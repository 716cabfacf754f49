// The client's messages name options as the CLI spells them. A page has fields instead.

/** Each option that a form has, with its field's name and label. */
const FIELDS = new Map<string, [name: string, label: string]>([
  ['--repo', ['repo', 'Repository']],
  ['--checkpoints', ['checkpoints', 'Checkpoints']],
  ['--base', ['base', 'Base']],
  ['--agent', ['agent', 'Agent']],
  ['--budget', ['budget', 'Budget in USD']],
  ['--budget-tokens', ['budgetTokens', 'Budget in tokens']],
  ['--attempts', ['attempts', 'Attempts']],
  ['--stop-if', ['stopIf', 'Stop conditions']],
  ['--attach', ['attach', 'Attachments']],
  ['--quick', ['kind', 'Quick']],
  ['--split', ['kind', 'Split']],
  ['--onto', ['onto', 'Onto']],
  ['--amend', ['amend', 'Fold it into the last commit']],
]);

/** What stays as it is: the person's own words in quotes, and a whole command to paste. */
const KEPT = String.raw`"[^"\n]*"|(?<=: |\x60|^ +)(?:quintet|git) [^\n\x60]*`;
/** A mend that only a shell has: `, or --config FILE` and `(--answer q1=TEXT)`. */
const ASIDE = String.raw`,? or (?:[a-z]+ ){0,3}--config(?: FILE)?| \(--answer [^)]*\)`;
const OPTION = new RegExp(String.raw`${KEPT}|(${ASIDE})|(?<![\w-])(--[a-z][a-z-]*)`, 'gm');

/** A message with each option named as its field is, and the first such field. */
export function inFormWords(message: string): { text: string; field?: string } {
  let field: string | undefined;
  const text = message.replaceAll(OPTION, (match, aside?: string, option?: string) => {
    if (aside) return '';
    const [name, label] = FIELDS.get(option ?? '') ?? [];
    field ??= name;
    return label ? `“${label}”` : match;
  });
  return { text, field };
}
