// The person's repository. Its filter and its hooks pass moments.
import { createHash } from 'node:crypto';
import { copyFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { scriptOf, writeFiles } from './setting.js';

const HOOKS = ['pre-commit', 'reference-transaction', 'post-commit'];
const QUINTETS_PART = /^repo\/\.git\/(objects|(logs\/)?refs\/(heads\/)?quintet)\//;

/** The person is in the middle of something: a stash, a staged edit and a new file. */
export function makeRepository({ setting, id }, files = {}) {
  const folder = path.join(setting.disk, 'repositories', id);
  const [dir, origin] = ['repo', 'origin.git'].map((name) => path.join(folder, name));
  const git = setting.gitIn(dir);
  writeFiles(dir, {
    '.gitattributes': '*.slow filter=slow\n',
    'base.slow': 'Base\n',
    'todo.md': 'One\n',
    ...files,
  });
  git('init', '--initial-branch=main');
  git('config', 'filter.slow.smudge', 'filter mid-checkout');
  git('config', 'filter.slow.clean', 'filter mid-snapshot');
  git('config', 'filter.slow.required', 'true');
  git('add', '--all');
  git('commit', '--message=Start');
  git('clone', '--bare', '--no-hardlinks', '.', origin);
  git('remote', 'add', 'origin', origin);
  writeFiles(dir, { 'todo.md': 'Stashed\n' });
  git('stash');
  writeFiles(dir, { 'todo.md': 'Staged\n' });
  git('add', '--all');
  writeFiles(dir, { 'draft.md': 'Untracked\n' });
  for (const hook of HOOKS) copyFileSync(scriptOf('hook'), path.join(dir, '.git/hooks', hook));

  const lines = (...args) =>
    git(...args)
      .split('\n')
      .filter(Boolean);
  const digestOf = (name) =>
    createHash('sha1')
      .update(readFileSync(path.join(folder, name)))
      .digest('hex');
  return {
    dir,
    origin,
    git,
    lines,
    /** Of every file of the checkout, its `.git` and its remote, but for what Quintet may add. */
    digests: () =>
      Object.fromEntries(
        readdirSync(folder, { recursive: true })
          .filter((name) => !QUINTETS_PART.test(name) && statSync(path.join(folder, name)).isFile())
          .map((name) => [name, digestOf(name)]),
      ),
    /** Less than `digests`, for where a branch of the person's may move. */
    edits: () => ({
      'The status': git('status', '--porcelain'),
      'The uncommitted change': git('diff', 'HEAD'),
      'The stash': git('stash', 'list'),
    }),
  };
}
