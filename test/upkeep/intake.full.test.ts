import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import which from 'which';
import { StandIn } from '../forge/stand-in.js';
import { commitFiles, git } from '../support/repo.js';
import { scratchDir, until, writeFiles } from '../support/scratch.js';
import { ScriptedAgent } from '../support/script.js';
import { standing, World } from '../support/world.js';

const hub = await StandIn.start();
const world = new World();
const { client } = world;
const { repo, bare, site } = hub.open();

test('a mirror stays while intake is starting a run in it', async () => {
  writeFiles(world.env.HOME!, { '.gitconfig': '[user]\nname = Test\nemail = user@example.com\n' });
  const settings = {
    agent: 'scripted',
    agents: { scripted: { type: 'command', command: new ScriptedAgent({}).command } },
    checks: [{ name: 'test', run: 'true' }],
    github: { repo: 'acme/app' },
  };
  commitFiles(repo, { 'quintet.yaml': JSON.stringify(settings) });
  git(repo, 'push', 'origin', 'main');
  const url = pathToFileURL(bare).href;

  // The worker gets this shell's PATH, and so a git whose fetches wait while `hold` exists.
  const bin = scratchDir();
  const held = `case "$*" in *fetch*) while [ -e ${bin}/hold ]; do touch ${bin}/held; sleep 0.1; done;; esac`;
  writeFiles(bin, { git: `#!/bin/sh\n${held}\nexec '${which.sync('git')}' "$@"\n` });
  const shell = world.clientWith({ ...hub.env, PATH: `${bin}:${world.env.PATH}` });
  await client.machine.up();
  await (await shell.intakes()).add({ label: 'quintet', every: '1s', repo: url });
  writeFiles(bin, { hold: '' });
  site.add({ title: 'Add a file', labels: ['quintet'] });
  await until('it fetches', () => existsSync(path.join(bin, 'held')));

  const { kept } = await client.gc().finally(() => rmSync(path.join(bin, 'hold')));
  const name = path.basename(client.machine.home.mirror(url));
  expect(kept).toContainEqual(expect.objectContaining({ name, hold: 'unfinished' }));
  await until('the run has started', async () => (await client.list()).length > 0);
  expect(standing(await client.wait('acme-app-1'))).toBe('plan');
});

test('intake does not start the issue of a run that has been forgotten', async () => {
  await client.reject('acme-app-1');
  await until('it is forgotten', async () => {
    await client.gc({ records: true });
    return (await client.list()).length === 0;
  });

  site.add({ title: 'Add another file', labels: ['quintet'] });
  await until('a run has started', async () => (await client.list()).length > 0);
  expect((await client.list()).map(({ id }) => id)).toEqual(['acme-app-2']);
});
