import { execFileSync, execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { scratchDir, scratchEnv, writeFiles } from './scratch.js';

const env = scratchEnv({ GIT_OPTIONAL_LOCKS: '0' });

export function git(dir: string, ...args: string[]): string {
  return execFileSync('git', args, { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function commitFiles(dir: string, files: Record<string, string>, message = 'Start'): string {
  git(writeFiles(dir, files), 'add', '--all');
  git(dir, 'commit', '--allow-empty', '--message', message);
  return git(dir, 'rev-parse', 'HEAD');
}

/** A repository with one commit, and an identity of its own. */
export function makeRepo(files: Record<string, string> = {}, name = 'repo'): string {
  const dir = writeFiles(path.join(scratchDir(), name), { 'README.md': '# Sample\n', ...files });
  // In one shell, because a process is slow to start from one as large as Jest's.
  const steps = [
    'git init --initial-branch=main',
    'git config user.name "Test User"',
    'git config user.email user@example.com',
    'git add --all',
    'git -c maintenance.auto=false commit --message Start',
  ];
  execSync(steps.join(' && '), { cwd: dir, env, stdio: 'pipe' });
  return dir;
}

/** Everything about a checkout that Quintet promises not to touch. */
export function userState(dir: string) {
  const digest = (name: string) => {
    const file = path.resolve(dir, git(dir, 'rev-parse', '--git-path', name));
    return existsSync(file) && createHash('sha1').update(readFileSync(file)).digest('hex');
  };
  return {
    index: digest('index'),
    config: digest('config'),
    head: digest('HEAD'),
    status: git(dir, 'status', '--porcelain', '--ignored'),
    diff: git(dir, 'diff'),
    refs: git(dir, 'for-each-ref')
      .split('\n')
      .filter((line) => !/refs\/(heads\/)?quintet\//.test(line)),
  };
}

export function changedFiles(repo: string, commit: string | null): string[] {
  return git(repo, 'diff-tree', '-r', '-z', '--name-only', '--no-commit-id', commit!)
    .split('\0')
    .filter(Boolean);
}
