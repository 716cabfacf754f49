import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { makeRepo } from '../support/repo.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { CLI, standing, World } from '../support/world.js';

test('what fails on a full disk waits for room, however it words its failure', async () => {
  const world = new World();
  const [disk, marks] = [scratchDir(), scratchDir()];
  const [repo, ballast] = [path.join(disk, 'repo'), path.join(disk, 'ballast')];
  const fillsOnce = (name: string, first = '') =>
    `#!/bin/sh\nmkdir '${marks}/${name}' || exit 0\n${first}\ncat /dev/zero > '${ballast}' 2> /dev/null\n`;
  // With the commit there already, the next write is a ref's, for which git names no cause.
  const copyCommit = `git cat-file commit HEAD | git --git-dir='${repo}/.git' hash-object -t commit -w --stdin`;
  const original = writeFiles(makeRepo(), {
    '.git/hooks/pre-commit': fillsOnce('pre'),
    '.git/hooks/post-commit': fillsOnce('post', copyCommit),
  });
  const { agent, config } = world.arrange({ repo: original });

  // The disk is mounted for this command alone, and for the services that it starts.
  const mounted = ['--dev-bind', '/', '/', '--size', String(2 ** 23), '--tmpfs', disk];
  const copying = ['sh', '-c', 'cp -a "$1" "$2" && shift 2 && exec "$@"', 'sh', original, repo];
  const run = ['run', 'Add a file', '--yes', '--json', '--detach', '--config', config];
  const { stdout } = await execa(
    'bwrap',
    [...mounted, ...copying, process.execPath, CLI, ...run, '--repo', repo],
    { env: world.env, extendEnv: false },
  );
  const { id } = JSON.parse(stdout);
  const { workerPid } = await world.client.machine.up();

  for (const cause of ['git commit', "couldn't write"]) {
    const { gates, error } = await world.client.wait(id);
    expect([error, gates]).toMatchObject([
      null,
      [{ kind: 'disk', text: expect.stringMatching(`${repo}.*${cause}`) }],
    ]);
    rmSync(`/proc/${workerPid}/root${ballast}`);
    await world.client.answer(id, gates[0]!.id, 'retry');
  }
  expect(standing(await world.client.wait(id))).toBe('done');
  expect(agent.roles()).toEqual(['explorer', 'planner', 'implementer', 'reviewer']);
});
