import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { CheckpointRemote } from '../../src/git/remote/checkpoint-remote.js';
import { ensureMirror, mirrorAt, updateMirror } from '../../src/git/remote/mirror.js';
import { makeRemote } from '../support/cluster.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

const shared = makeRemote();

async function host(name: string) {
  const repo = mirrorAt(path.join(scratchDir(), 'mirror.git'), scratchEnv());
  await ensureMirror(repo, shared.url);
  await updateMirror(repo);
  const [remote, dir] = [new CheckpointRemote(repo, shared.url, 'run'), scratchDir()];
  const base = (await repo.commitAt('refs/remotes/origin/main'))!;
  return {
    remote,
    dir,
    async save(step: string): Promise<boolean> {
      for (const ref of ['refs/quintet/run/work', 'refs/heads/quintet/run']) {
        await repo.checkpoint(ref, base.tree, base.commit, `${name}: ${step}`);
      }
      writeFiles(dir, { 'lease.json': `${name}: ${step}` });
      return remote.push(await remote.record(dir, ['lease.json']));
    },
  };
}

test('once another host has taken a run, the one before can move none of its refs', async () => {
  const [early, next] = [await host('early'), await host('next')];
  expect(await early.save('one')).toBe(true);
  await next.remote.fetch();
  await next.remote.adopt(next.dir);
  expect(readFileSync(path.join(next.dir, 'lease.json'), 'utf8')).toBe('early: one');
  expect(await next.save('two')).toBe(true);

  expect(await early.save('three')).toBe(false);
  await early.remote.fetch();
  expect(await early.save('four')).toBe(false);
  expect(
    shared.git('for-each-ref', '--format=%(refname:lstrip=3) %(subject)', 'refs/quintet'),
  ).toBe('branch next: two\nstate State\nwork next: two');
});
