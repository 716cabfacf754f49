import { makefilesIn, readMakefiles, rulesFor } from '../definitions/makefile.js';
import { trace } from '../definitions/trace.js';
import { CHECK_KINDS, type CheckKind, type Project } from './project.js';
import { isReadOnly } from './read-only.js';

const TARGETS: Record<CheckKind, string[]> = {
  test: ['test', 'tests', 'check'],
  lint: ['lint'],
  typecheck: ['typecheck', 'type-check'],
};

/** The make targets that are checks and do not repeat one of `others`. */
export function makeProject(root: string, dir: string, others: Project[]): Project | undefined {
  const [file] = makefilesIn(root, dir);
  if (!file) return undefined;
  const statements = readMakefiles(root, file).flatMap((makefile) => makefile.statements);

  const checkFor = (kind: CheckKind) => {
    const target = TARGETS[kind].find((name) => rulesFor(statements, name).length > 0);
    if (!target) return undefined;
    const run = `make -k ${target}`;
    const { commands } = trace(root, dir, run);
    const repeats = ({ checks, runBy }: Project) =>
      checks[kind] && commands.some((words) => runBy?.test(words.join(' ')));
    return isReadOnly(commands) && !others.some(repeats) ? run : undefined;
  };
  const checks = Object.fromEntries(CHECK_KINDS.map((kind) => [kind, checkFor(kind)]));
  return Object.values(checks).some(Boolean) ? { tool: 'make', checks } : undefined;
}
