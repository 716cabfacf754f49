import { makefilesIn, readMakefiles } from '../definitions/makefile.js';
import { trace } from '../definitions/trace.js';
import { namedAs } from './names.js';
import { CHECK_KINDS, type CheckKind, type Project } from './project.js';
import { isReadOnly } from './read-only.js';

/** The make targets that are checks and do not repeat one of `others`. */
export function makeProject(root: string, dir: string, others: Project[]): Project | undefined {
  const [file] = makefilesIn(root, dir);
  if (!file) return undefined;
  const statements = readMakefiles(root, file).flatMap((makefile) => makefile.statements);

  const targets = statements
    .flatMap(({ kind, names }) => (kind === 'rule' ? names : []))
    .filter((name) => /^[\w-]+$/.test(name));

  let passedOver: string | undefined;
  const checkFor = (kind: CheckKind) => {
    const [target] =
      kind === 'test'
        ? ['test', 'tests', 'check'].filter((name) => targets.includes(name))
        : namedAs(kind, targets);
    if (!target) return undefined;
    const run = `make -k ${target}`;
    const { commands } = trace(root, dir, run);
    const repeats = ({ checks, runBy }: Project) =>
      checks[kind] && commands.some((words) => runBy?.test(words.join(' ')));
    if (others.some(repeats)) return undefined;
    if (isReadOnly(commands)) return run;
    if (kind === 'test') passedOver = run;
    return undefined;
  };
  const checks = Object.fromEntries(CHECK_KINDS.map((kind) => [kind, checkFor(kind)]));
  return passedOver || Object.values(checks).some(Boolean)
    ? { tool: 'make', checks, passedOver }
    : undefined;
}
