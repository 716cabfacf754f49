// The places on this machine where an agent could read what came after a task's parent.
import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { contains } from '../../domain/paths.js';
import type { RepoSpec, RoleConfig } from '../../domain/run/spec.js';
import { entries, type Git, lines } from '../../git/git.js';
import { textOrEmpty } from '../../store/files.js';

/** The checkout and its git directory, other worktrees, and the local repositories that it draws on. */
export async function laterFolders(git: Git, { root, gitDir }: RepoSpec): Promise<string[]> {
  const worktrees = entries(await git(['worktree', 'list', '--porcelain', '-z'])).flatMap(
    (line) => /^worktree (.*)/s.exec(line)?.[1] ?? [],
  );
  const remotes = (await git.getRemotes(true)).map(({ refs: { fetch: url } }) =>
    url.startsWith('file:///') ? fileURLToPath(url) : path.resolve(root, url),
  );
  const objects = path.join(gitDir, 'objects');
  const alternates = lines(textOrEmpty(path.join(objects, 'info/alternates')));
  const lent = alternates.map((each) => path.resolve(objects, each));
  const all = [root, gitDir, ...worktrees, ...remotes, ...lent].filter((dir) => existsSync(dir));
  return [...new Set(all.map((dir) => realpathSync(dir)))];
}

/** An agent's program may be a file of the repository, and then is today's, and not a past commit's. */
export function withTodaysProgram(config: RoleConfig, root: string): RoleConfig {
  const { agent } = config;
  if (!('command' in agent)) return config;
  const located = (word: string) => {
    const file = path.resolve(root, word);
    return isFileIn(root, file) ? file : word;
  };
  const [program, ...args] = agent.command;
  const command: typeof agent.command = [
    program.includes('/') ? located(program) : program,
    ...args.map(located),
  ];
  return { ...config, agent: { ...agent, command } };
}

/** The files of the repository that such a command names. */
export function programsOf({ agent }: RoleConfig, root: string): string[] {
  return 'command' in agent ? agent.command.filter((word) => isFileIn(root, word)) : [];
}

function isFileIn(root: string, file: string): boolean {
  return contains(root, file) && existsSync(file) && statSync(file).isFile();
}
