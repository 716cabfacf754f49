// Package managers' settings that change what running a script means. Each is one top-level line.
export const SETTINGS_FILES = ['.npmrc', '.yarnrc', 'pnpm-workspace.yaml'];

const SETTING =
  /^[\s"']*(bail|script-?shell|shell-?emulator|node-?options|ignore-?scripts|if-?present|enable-?pre-?post-?scripts|workspaces?(\[\])?|include-?workspace-?root|userconfig|globalconfig)["']?(\s*[=:]|\s|$)/i;

export function scriptSettings(text: string): string[] {
  return text.split(/\r\n?|\n/).filter((line) => SETTING.test(line));
}

export function withSettings(text: string, pinned: string[]): string {
  if (scriptSettings(text).join('\n') === pinned.join('\n')) return text;
  const others = text.split(/\r\n?|\n/).filter((line) => !SETTING.test(line));
  return [...pinned, ...others].join('\n');
}
