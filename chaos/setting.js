// A home, a repository and an environment that belong to one crash test alone.
import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import which from 'which';
import { Quintet } from '../dist/client/index.js';
import { findTemporal } from '../dist/local/server/temporal-binary.js';

const LARGEST_DISK_TO_FILL = 2 ** 30;
const HOOKS = ['pre-commit', 'reference-transaction', 'post-commit'];
const GRAPH = [{ key: 'a' }, { key: 'b' }, { key: 'c', after: ['a'] }];

const here = (name) => path.join(import.meta.dirname, name);
const folderIn = (parent) => realpathSync(mkdtempSync(path.join(parent, 'quintet-chaos-')));

function writeFiles(dir, files) {
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(dir, name), text);
}

/** The user is in the middle of something: a stash, a staged edit, a new file, and a stale lock. */
function makeRepo({ dir, repo, git }) {
  mkdirSync(repo);
  writeFiles(repo, {
    '.gitattributes': '*.slow filter=slow\n',
    'base.slow': 'Base\n',
    'todo.md': 'One\n',
  });
  for (const bare of ['origin.git', 'witness.git']) git('init', '--bare', path.join(dir, bare));
  git('init', '--initial-branch=main');
  git('remote', 'add', 'origin', path.join(dir, 'origin.git'));
  git('config', 'filter.slow.smudge', 'filter mid-checkout');
  git('config', 'filter.slow.clean', 'filter mid-snapshot');
  git('config', 'filter.slow.required', 'true');
  git('add', '--all');
  git('commit', '--message=Start');
  writeFiles(repo, { 'todo.md': 'Stashed\n' });
  git('stash');
  writeFiles(repo, { 'todo.md': 'Staged\n' });
  git('add', '--all');
  writeFiles(repo, { 'draft.md': 'Untracked\n', '.git/index.lock': '' });
  for (const hook of HOOKS) {
    copyFileSync(here('scripts/hook.sh'), path.join(repo, '.git/hooks', hook));
  }
}

/** With `smallDisk`, the home and the repository are on it, and the evidence is not. */
export async function makeSetting({ smallDisk }) {
  if (smallDisk) {
    const { blocks, bsize } = statfsSync(smallDisk);
    if (blocks * bsize > LARGEST_DISK_TO_FILL) {
      throw new Error(
        `${smallDisk} would be filled, and is on a disk of over 1 GB. Mount a small one.`,
      );
    }
  }
  const dir = folderIn(os.tmpdir());
  const disk = smallDisk ? folderIn(smallDisk) : dir;
  const [bin, home, repo] = [
    path.join(dir, 'bin'),
    path.join(disk, 'home'),
    path.join(disk, 'repo'),
  ];
  const env = {
    PATH: [bin, path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter),
    HOME: dir,
    GIT_CONFIG_NOSYSTEM: '1',
    QUINTET_HOME: home,
    QUINTET_TEMPORAL_BIN: await findTemporal({ env: process.env }),
    CHAOS_GIT: await which('git'),
  };
  const git = (...args) =>
    execFileSync(env.CHAOS_GIT, args, { cwd: repo, env, encoding: 'utf8', stdio: 'pipe' }).trim();

  mkdirSync(bin);
  for (const name of ['moment', 'git', 'filter', 'tree', 'check']) {
    copyFileSync(here(`scripts/${name}.sh`), path.join(bin, name));
  }
  const subIssues = GRAPH.map((each) => ({ title: each.key, owns: [`${each.key}/**`], ...each }));
  writeFiles(dir, {
    '.gitconfig': '[user]\nname = Chaos\nemail = chaos@example.com\n',
    'graph.json': JSON.stringify({ title: 'Three parts', subIssues }),
  });
  makeRepo({ dir, repo, git });
  return {
    dir,
    disk,
    home,
    repo,
    env,
    git,
    /** It starts nothing by reading, so that a dead server stays dead until `up`. */
    client: new Quintet({ env, passive: true }),
    stageOf: ({ id }) => path.join(dir, id),
    remove() {
      for (const each of [disk, dir]) rmSync(each, { recursive: true, force: true });
    },
  };
}

/** Lays out a run's stage: the folder through which its processes and the driver talk. */
export function arrange(setting, scenario, agent = here('agent.js')) {
  const { id, kind, template, traps } = scenario;
  const stage = setting.stageOf(scenario);
  for (const name of ['traps', 'passed', 'sprung']) {
    mkdirSync(path.join(stage, name), { recursive: true });
  }
  const config = {
    agent: 'chaos',
    agents: { chaos: { type: 'command', command: [process.execPath, agent, stage] } },
    checks: [{ name: 'test', run: `check '${stage}'` }],
    // The driver strikes processes by the ids that they report, which a sandbox would make its own.
    sandbox: { mode: 'off' },
    limits: { backoff: '100ms', freeDisk: '1MB' },
  };
  writeFiles(stage, {
    'scenario.json': JSON.stringify(scenario),
    'quintet.yaml': JSON.stringify(config),
    ...Object.fromEntries(Object.keys(traps).map((name) => [`traps/${name}`, ''])),
  });
  return {
    client: new Quintet({ env: { ...setting.env, CHAOS_RUN: stage } }),
    request: {
      id,
      task: 'Add notes',
      repo: setting.repo,
      config: path.join(stage, 'quintet.yaml'),
      ...(kind === 'graph' && { graph: path.join(setting.dir, 'graph.json'), confirmClose: true }),
      ...(kind === 'panel' && { panel: { template, size: 2 }, planApproval: 'human' }),
    },
  };
}
