import { existsSync, readFileSync, renameSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Cluster } from '../support/cluster.js';
import { commitFiles, git } from '../support/repo.js';
import { scratchDir, until } from '../support/scratch.js';
import { ScriptedAgent } from '../support/script.js';
import { standing } from '../support/world.js';
import { StandIn } from './stand-in.js';

const hub = await StandIn.start();
const cluster = new Cluster();

test('intake on a URL finds a worker that may, and a run speaks though its remote is down', async () => {
  await cluster.start(hub.env);
  const { repo, bare, site } = hub.open();
  const told = `${scratchDir()}/told`;
  const settings = {
    agent: 'scripted',
    agents: { scripted: { type: 'command', command: new ScriptedAgent({}).command } },
    checks: [{ name: 'test', run: 'true' }],
    github: { repo: 'acme/app' },
    limits: { backoff: '1ms' },
    notify: { command: `echo "$QUINTET_GATE" >> ${told}` },
  };
  commitFiles(repo, { 'quintet.yaml': JSON.stringify(settings) });
  git(repo, 'push', 'origin', 'main');
  const issue = site.add({ title: 'Add a file', labels: ['quintet'] });

  // The one look meets a worker that must refuse it. Neither worker has a git identity.
  await cluster.host(['--repos', 'example.invalid/other']);
  const client = cluster.world.clientWith({ QUINTET_CHECKPOINTS: 'origin' });
  const request = { label: 'quintet', every: '24d', repo: `file://${bare}` };
  await (await client.intakes()).add({ ...request, allow: ['comment', 'push', 'pr'] });
  await cluster.host();
  await until('a run has started', async () => (await client.list()).length > 0);
  expect(standing(await client.wait('acme-app-1'))).toBe('plan');
  await until('the gate is reported', () => issue.comments.length === 2 && existsSync(told));

  renameSync(bare, `${bare}.away`);
  await client.approve('acme-app-1');
  expect(standing(await client.wait('acme-app-1'))).toBe('host');
  await until('the person is told', () => readFileSync(told, 'utf8').includes('host-1'));
  await until('the issue is told', () => issue.comments.length === 3);

  renameSync(`${bare}.away`, bare);
  await client.answer('acme-app-1', 'host-1', 'retry');
  const status = await client.wait('acme-app-1');
  expect([standing(status), ...status.warnings]).toEqual(['done']);
  expect(git(bare, 'log', '-1', '--format=%H %an', status.branch)).toBe(
    `${status.commit} Far Away`,
  );
  expect(site.pulls).toMatchObject([{ pull: { base: 'main', draft: true } }]);
  expect(issue.comments).toHaveLength(4);
  await expect(client.land([status.id])).rejects.toThrow('has no branch of yours. Fetch it: git');
});
