import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { extract } from 'tar';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { CLI, World } from '../support/world.js';

const world = new World();

test('the packed files run the demo, with only the declared dependencies beside them', async () => {
  const [root, dir] = [path.dirname(path.dirname(CLI)), scratchDir()];
  const options = { env: world.env, extendEnv: false };
  const packed = await execa(
    'npm',
    ['pack', '--ignore-scripts', '--silent', '--pack-destination', dir],
    { ...options, cwd: root },
  );
  await extract({ file: path.join(dir, packed.stdout), cwd: dir });

  // Linked, not installed, because tests use no network.
  const { dependencies } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
  for (const name of Object.keys(dependencies)) {
    const link = path.join(dir, 'node_modules', name);
    writeFiles(path.dirname(link), { '.keep': '' });
    symlinkSync(path.join(root, 'node_modules', name), link);
  }

  const bundle = path.join(dir, 'package/dist/cli-bundle');
  expect(readdirSync(bundle)).toEqual(['main.js', 'secret-rules.cjs', 'xdg-open']);
  const quintet = async (command: string) => {
    const args = ['package/bin/quintet.js', command, '--json'];
    return JSON.parse((await execa(process.execPath, args, { ...options, cwd: dir })).stdout);
  };
  expect(await quintet('demo')).toMatchObject({ state: 'done', round: 2 });

  // Code that V8 rejects is replaced, and then used.
  await quintet('list');
  const cache = path.join(
    bundle,
    readdirSync(bundle).find((name) => name.includes('list'))!,
  );
  writeFileSync(cache, 'foreign');
  expect(await quintet('list')).toHaveLength(1);
  const kept = readFileSync(cache);
  expect(kept.length).toBeGreaterThan(10_000);
  expect(await quintet('list')).toHaveLength(1);
  expect(readFileSync(cache).equals(kept)).toBe(true);
});
