import { rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { changedFiles, makeRepo } from '../support/repo.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { CLI, standing, World } from '../support/world.js';

// Bubblewrap mounts the small disks.
const onLinux = process.platform === 'linux' ? describe : describe.skip;

onLinux('on a full disk', () => {
  test('what fails waits for room, however it words its failure', async () => {
    const world = new World();
    const [disk, temporary, marks] = [scratchDir(), scratchDir(), scratchDir()];
    const repo = path.join(disk, 'repo');
    const fillsOnce = (name: string, dir: string, first = '') =>
      `#!/bin/sh\nmkdir '${marks}/${name}' || exit 0\n${first}\ncat /dev/zero > '${dir}/ballast' 2> /dev/null`;
    // With the commit there already, the next write is a ref's, for which git names no cause.
    const copyCommit = `git cat-file commit HEAD | git --git-dir='${repo}/.git' hash-object -t commit -w --stdin`;
    const original = writeFiles(makeRepo(), {
      '.git/hooks/pre-commit': fillsOnce('pre', disk, 'echo Linting'),
      '.git/hooks/post-commit': fillsOnce('post', disk, copyCommit),
    });
    const setup = fillsOnce('setup', temporary, 'echo Installing');
    const { agent, config } = world.arrange({ repo: original, config: { setup } });

    // Only this shell and the services that it starts see the disks. The run's TMPDIR is not the worker's.
    const small = (dir: string) => ['--size', String(2 ** 23), '--tmpfs', dir];
    const quintet = `'${process.execPath}' '${CLI}'`;
    const script = `cp -a '${original}' '${repo}' && ${quintet} up && TMPDIR='${temporary}' ${quintet} "$@"`;
    const id = 'cramped';
    const run = [
      'run',
      'Add a file',
      '--yes',
      '--detach',
      '--id',
      id,
      '--config',
      config,
      '--repo',
      repo,
    ];
    await execa(
      'bwrap',
      [
        '--dev-bind',
        '/',
        '/',
        ...small(disk),
        ...small(temporary),
        'sh',
        '-c',
        script,
        'sh',
        ...run,
      ],
      { env: world.env, extendEnv: false },
    );
    const { workerPid } = await world.client.machine.up();
    const inside = (dir: string) => `/proc/${workerPid}/root${dir}`;

    for (const [full, cause] of [
      [temporary, 'failed: Installing'],
      [disk, 'git commit failed: Linting'],
      [disk, 'git update-ref failed'],
    ] as const) {
      const { gates, error } = await world.client.wait(id);
      expect([error, gates]).toMatchObject([
        null,
        [
          {
            kind: 'disk',
            text: expect.stringMatching(new RegExp(`room for ${full}.*${cause}`, 's')),
          },
        ],
      ]);
      if (full === temporary) {
        writeFiles(path.join(world.home, 'runs', id, 'work'), {
          'README.md': 'Mine',
          'mine.txt': '',
        });
      }
      rmSync(`${inside(full)}/ballast`);
      await world.client.answer(id, gates[0]!.id, 'retry');
    }
    const status = await world.client.wait(id);
    expect(standing(status)).toBe('done');
    expect(agent.roles()).toEqual(['explorer', 'planner', 'implementer', 'reviewer']);
    const copy = path.join(scratchDir(), 'repo');
    await execa('cp', ['-a', inside(repo), copy]);
    expect(changedFiles(copy, status.commit)).toEqual(['README.md', 'change.txt', 'mine.txt']);
  });
});
