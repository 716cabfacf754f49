import { InputError } from '../../domain/errors.js';

export const CHECK_KINDS = ['test', 'lint', 'typecheck', 'format'] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

/** What one ecosystem finds in a folder. */
export interface Project {
  /** Qualifies the names of its checks when another ecosystem has the same kind. */
  tool: string;
  setup?: string;
  /** Where the set-up runs, when that is a folder above: the root of its workspaces. */
  setupDir?: string;
  checks: Partial<Record<CheckKind, string>>;
  /** A command for tests that cannot be a check, because it watches or rewrites files. */
  passedOver?: string;
  /** Matches a command that runs the same checks, such as a make recipe. */
  runBy?: RegExp;
}

export function unreadable(file: string, format: string): InputError {
  return new InputError(
    `${file} is not valid ${format} at the base commit.`,
    'Commit a fix, or give "setup" and "checks" in quintet.yaml.',
  );
}
