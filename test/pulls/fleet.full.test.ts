import { expect, test } from '@jest/globals';
import { does } from '../branch/support.js';
import { standInPeople } from '../forge/people.js';
import { StandIn } from '../forge/stand-in.js';
import { Cluster } from '../support/cluster.js';
import { commitFiles, git } from '../support/repo.js';
import { until } from '../support/scratch.js';
import { ScriptedAgent } from '../support/script.js';
import { deliverySays } from './support.js';

const hub = await StandIn.start();
const people = standInPeople(hub);
const cluster = new Cluster();

test('intake watches what it starts, and another host goes on when the first is gone', async () => {
  await cluster.start(hub.env);
  const { repo, bare, site } = hub.open();
  const agent = new ScriptedAgent({
    'f1/implementer': does('echo both > change.txt', 'Merge main'),
  });
  const settings = {
    agent: 'scripted',
    agents: { scripted: { type: 'command', command: agent.command } },
    checks: [{ name: 'test', run: 'true' }],
    github: { repo: 'acme/app' },
    forge: { poll: '1s' },
  };
  commitFiles(repo, { 'quintet.yaml': JSON.stringify(settings) });
  git(repo, 'push', 'origin', 'main');
  const issue = site.add({ title: 'Add a file', labels: ['quintet'] });

  const first = await cluster.host();
  const client = cluster.world.clientWith({ QUINTET_CHECKPOINTS: 'origin' });
  const request = { label: 'quintet', every: '24d', repo: `file://${bare}`, watch: true };
  await (await client.intakes()).add({ ...request, allow: ['push', 'pr', 'merge'] });
  await until('a run has started', async () => (await client.list()).length > 0);
  const id = 'acme-app-1';
  await client.wait(id);
  await client.approve(id);
  const { branch, commit } = await deliverySays(client, id, 'CI to report');

  await first.end('SIGTERM');
  await first.destroy();
  const tip = await people.push('main', { 'change.txt': 'Main\n' });
  await cluster.host();
  await until('the base is merged in', () => site.tipOf(branch) !== commit);
  const head = site.tipOf(branch);
  expect(git(bare, 'log', '-1', '--format=%P %an', head)).toBe(`${commit} ${tip} Far Away`);

  await people.setStatus(head, { name: 'ci', state: 'success' });
  await people.review(
    { owner: 'acme', repo: 'app', number: 2 },
    { by: 'maintainer', verdict: 'approved', body: '' },
  );
  await deliverySays(client, id, 'was merged');
  expect([issue.state, git(bare, 'show', 'main:change.txt')]).toEqual(['closed', 'both']);
}, 300_000);
