import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { changedFiles, makeRepo } from '../support/repo.js';
import { atEnd, scratchDir, until, writeFiles } from '../support/scratch.js';
import { CLI, standing, World } from '../support/world.js';

// Bubblewrap mounts the small disks.
const onLinux = process.platform === 'linux' ? describe : describe.skip;

const quintet = `'${process.execPath}' '${CLI}'`;
const id = 'cramped';
const runIn = (repo: string, config: string) =>
  `${quintet} run 'Add a file' --yes --detach --id ${id} --config '${config}' --repo '${repo}'`;

/** Only this shell and the services that it starts see the disks. */
function withSmallDisks({ env }: World, dirs: string[], script: string) {
  const mounts = dirs.flatMap((dir) => ['--size', String(2 ** 23), '--tmpfs', dir]);
  return execa('bwrap', ['--dev-bind', '/', '/', ...mounts, 'sh', '-c', script], {
    env,
    extendEnv: false,
  });
}

async function asWorkerSees({ client }: World, file: string) {
  return `/proc/${(await client.machine.up()).workerPid}/root${file}`;
}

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
    // The base's own set-up comes first, beside the explorer, and opens no gate.
    const onlyInWork = 'case "$PWD" in */verify/*) exit 0 ;; esac';
    const setup = `${onlyInWork}\n${fillsOnce('setup', temporary, 'echo Installing')}`;
    // These write in the user's repository.
    const sandbox = { mode: 'off' };
    const { agent, config } = world.arrange({ repo: original, config: { setup, sandbox } });

    // The run's TMPDIR is not the worker's.
    await withSmallDisks(
      world,
      [disk, temporary],
      `cp -a '${original}' '${repo}' && ${quintet} up && TMPDIR='${temporary}' ${runIn(repo, config)}`,
    );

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
      rmSync(await asWorkerSees(world, `${full}/ballast`));
      await world.client.answer(id, gates[0]!.id, 'retry');
    }
    const status = await world.client.wait(id);
    expect(standing(status)).toBe('done');
    expect(agent.roles()).toEqual(['explorer', 'planner', 'implementer', 'reviewer']);
    const copy = path.join(scratchDir(), 'repo');
    await execa('cp', ['-a', await asWorkerSees(world, repo), copy]);
    expect(changedFiles(copy, status.commit)).toEqual(['README.md', 'change.txt', 'mine.txt']);
  });

  test('a conversation and an answer are saved, and outlive the worker', async () => {
    const world = new World();
    const runs = path.join(world.home, 'runs');
    mkdirSync(runs, { recursive: true, mode: 0o700 });
    const ballast = path.join(runs, 'ballast');
    const fill = `cat /dev/zero >> '${ballast}' 2> /dev/null`;
    const sh = `echo one > change.txt; ${fill}; echo '{"type":"conversation","id":"told-late"}'`;
    const { agent, repo, config } = world.arrange({
      script: { implementer: [{ sh, holdUntil: 'go', later: fill }, {}] },
    });
    const shell = withSmallDisks(
      world,
      [runs],
      `${runIn(repo, config)} > /dev/null && echo started && read line && ${quintet} up`,
    );
    atEnd(() => shell.stdin.destroy());
    await Promise.race([once(shell.stdout, 'data'), shell]);
    await agent.called('implementer');
    const receipt = await asWorkerSees(world, path.join(runs, id, 'turns', '3.json'));
    await until('it is on record', () => readFileSync(receipt, 'utf8').includes('told-late'));
    agent.release('go');
    const waiting = await world.client.wait(id);
    // The room that the turn frees may let it end, and then the review and the checks both wait.
    expect(standing(waiting)).toMatch(/^disk(,disk)?$/);

    await world.kill('worker');
    shell.stdin.end('\n');
    await shell;
    rmSync(await asWorkerSees(world, ballast));
    // The second of those gates may open later than the first.
    let status = waiting;
    for (let answered = 0; answered < 2 && status.gates[0]?.kind === 'disk'; answered++) {
      await world.client.answer(id, status.gates[0].id, 'retry');
      status = await world.client.wait(id);
    }
    expect(standing(status)).toBe('done');
    expect(agent.roles()).toEqual(['explorer', 'planner', 'implementer', 'reviewer']);
    expect(changedFiles(repo, status.commit)).toEqual(['change.txt']);
  });
});
