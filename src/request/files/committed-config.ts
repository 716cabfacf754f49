// The set-up and the checks that a commit's own quintet.yaml names.
import { isDeepStrictEqual } from 'node:util';
import type { Repository } from '../../git/repository.js';
import { commandsIn, parseConfig } from './config-file.js';
import { CONFIG_FILE } from './config-names.js';

type Commands = ReturnType<typeof commandsIn>;

/** Those that differ at `to`, as they are there. The others may have come from a flag or another file. */
export async function commandsChangedBetween(
  repo: Repository,
  from: string,
  to: string,
): Promise<Partial<Commands>> {
  if ((await repo.git(['diff', '--name-only', from, to, '--', `:/${CONFIG_FILE}`])) === '') {
    return {};
  }
  const commandsAt = async (commit: string) => {
    const name = `${commit}:${CONFIG_FILE}`;
    return commandsIn(
      parseConfig(await repo.git(['cat-file', 'blob', name], { allow: [128] }), name),
    );
  };
  const [before, now] = await Promise.all([commandsAt(from), commandsAt(to)]);
  return {
    ...(!isDeepStrictEqual(before.setup, now.setup) && { setup: now.setup }),
    ...(!isDeepStrictEqual(before.checks, now.checks) && { checks: now.checks }),
  };
}
