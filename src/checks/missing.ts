// What a command needs and this machine lacks, as far as that can be told without running it.
import path from 'node:path';
import type { Command } from '../domain/verdicts/check.js';
import type { Environment } from '../domain/environment.js';
import { askProgram, findOnPath } from '../processes/programs.js';
import { simpleCommands } from './definitions/shell.js';

const OF_THE_SHELL =
  /^(cd|command|eval|exec|exit|export|set|source|trap|type|ulimit|umask|unset|if|for|while|until|case)$/;
const FIND_MODULE =
  'import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))';

/** Says which program, or which module of `python -m`, the command would fail to start with. */
export async function missingFor({ run, dir }: Command, root: string, env: Environment) {
  const [[program = '', option, module = ''] = []] = simpleCommands(run);
  if (!/^\w[\w.-]*$/.test(program) || OF_THE_SHELL.test(program)) return undefined;
  const found = findOnPath(program, env);
  if (!found) return `${program} is not on PATH`;
  if (!/^python[\d.]*$/.test(program) || option !== '-m') return undefined;
  const cwd = path.join(root, dir);
  const answer = await askProgram(found, ['-B', '-c', FIND_MODULE, module], { cwd, env });
  return answer === undefined ? `${found} has no module ${module}` : undefined;
}
