import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { scriptOf } from '../../src/local/login/script.js';
import { inspectServices } from '../../src/local/services.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { World } from '../support/world.js';

test("after a login's script, a run goes on with the environment that it had", async () => {
  // In place of the real one, so that no systemd of the developer's hears of this.
  const bin = writeFiles(scratchDir(), { systemctl: '#!/bin/sh\necho LoadState=loaded\n' });
  const world = new World(
    { PATH: `${bin}:${scratchEnv().PATH}` },
    path.join(scratchDir(), '100% mine'),
  );
  const { home } = world.client.machine;
  const { repo, config } = world.arrange({
    config: { checks: [{ name: 'test', run: 'test "$SERVICE_KEY" = secret-0123' }] },
  });
  const asked = ['run', 'A task', '--id', 'kept', '--repo', repo, '--config', config];
  expect((await world.cli(asked, { env: { SERVICE_KEY: 'secret-0123' } })).exitCode).toBe(3);

  const up = await world.cli(['up', '--at-login', '--json'], {
    env: { SERVICE_KEY: 'secret-0123' },
  });
  const { file } = JSON.parse(up.stdout).atLogin;
  const script = readFileSync(scriptOf(home), 'utf8');
  expect(readFileSync(file, 'utf8') + script).not.toContain('secret-0123');
  expect((await world.cli(['down'])).stdout).toContain('starts again at your next login');

  writeFileSync(scriptOf(home), `${script}# Of an older build\n`);
  await execa('/bin/sh', [scriptOf(home)], { env: {}, extendEnv: false });
  expect(inspectServices(home)).toMatchObject({ server: 'up', worker: 'up' });
  expect(readFileSync(scriptOf(home), 'utf8')).toBe(script);
  await world.cli(['approve', 'kept']);
  const { stdout } = await world.cli(['wait', 'kept', '--json']);
  expect(JSON.parse(stdout).result).toMatchObject({ verified: true });

  await world.cli(['down', '--no-at-login']);
  expect(existsSync(file)).toBe(false);
  expect(inspectServices(home)).toMatchObject({ server: 'stopped', worker: 'stopped' });
});
