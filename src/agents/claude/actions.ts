import path from 'node:path';
import { oneLine } from '../../domain/text.js';
import type { ToolInput } from './permissions.js';
import { TOOL_PREFIX } from './teamwork.js';

/** One line for a person on what a tool call does. */
export function describeCall(tool: string, input: ToolInput, checkout: string): string {
  const field = (name: string) => (typeof input[name] === 'string' ? input[name] : '');
  const relative = (text: string) =>
    text === checkout ? '.' : text.replaceAll(checkout + path.sep, '');
  const where = field('path') && ` in ${relative(field('path'))}`;

  const lines: Record<string, string> = {
    Bash: `Run ${relative(field('command'))}`,
    Grep: `Search for ${field('pattern')}${where}`,
    Glob: `Find ${relative(field('pattern'))}${where}`,
    StructuredOutput: 'Hand off',
  };
  return oneLine(lines[tool] ?? `${tool.replace(TOOL_PREFIX, '')} ${relative(field('file_path'))}`);
}
