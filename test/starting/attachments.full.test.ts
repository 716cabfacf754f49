// Attachments in whole runs.
import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { call, claudeEnv, handOff, startModelServer } from '../support/model-server.js';
import { changedFiles, git, makeRepo } from '../support/repo.js';
import { atEnd } from '../support/scratch.js';
import type { Call } from '../support/script.js';
import { standing, World } from '../support/world.js';
import { png, saved } from './support.js';

const world = World.shared();
const { client } = world;
const image = png();
const contentsFor = ({ attachments = [] }: Call) =>
  attachments.map(({ path }) => readFileSync(path));

test('they outlive their originals, reach sub-issues and follow-ups, and are not committed', async () => {
  const log = Buffer.from('one\r\ntwo\r\n');
  const repo = makeRepo({ '.gitattributes': '* text eol=lf\n' });
  const original = saved('crash.log', log, repo);
  const { id, agent, wait } = await world.run({
    repo,
    graph: [{ key: 'api' }],
    request: { attach: [original, { name: 'pasted', bytes: image }], yes: false },
  });
  rmSync(original);
  git(repo, 'gc', '--prune=now');
  await client.approve(id);
  const status = await wait();

  expect(changedFiles(repo, status.commit)).toEqual(['api/file']);
  expect(agent.calls('api/implementer')[0]!.attachments).toEqual([
    { name: 'crash.log', path: expect.any(String), mediaType: 'text/plain' },
    { name: 'pasted.png', path: expect.any(String), mediaType: 'image/png' },
  ]);
  for (const each of agent.calls()) {
    expect(contentsFor(each)).toEqual([log, image]);
    expect(each.prompt).toContain(each.attachments![1]!.path);
  }

  const more = png();
  saved('draft.txt', 'x', repo);
  const text = 'More, as in crash.log and draft.txt';
  const next = await client.followUp(id, { text, attach: [saved('pasted.png', more)] });
  expect(next.notices).toEqual([expect.stringContaining('draft.txt, which the branch lacks')]);
  expect(standing(await client.wait(next.status.id))).toBe('done');
  expect(contentsFor(agent.calls().at(-1)!)).toEqual([log, image, more]);
});

test('Claude Code is shown an image once in each conversation, and reads a file in its sandbox', async () => {
  const checklist = [1, 4, 5, 7].map((item) => ({ item, pass: true, note: 'Seen.' }));
  let reviews = 0;
  const server = await startModelServer(({ prompt, toolResults }) => {
    if (prompt.includes('You are the reviewer')) {
      // The first is sent back, so that the conversation has a second prompt.
      return handOff({ verdict: 'approved', summary: 's', checklist: reviews++ ? checklist : [] });
    }
    const file_path = /^- (.*crash\.log) \(/m.exec(prompt)![1];
    const steps = [{ id: 's1', status: 'done' }];
    return [
      call('Read', { file_path }),
      call('Bash', { command: `cat '${file_path}' > seen.txt; echo x >> '${file_path}'` }),
      handOff({ summary: 's', steps, commitMessage: 'fix: it' }),
    ][toolResults.length]!;
  });
  atEnd(() => server.close());

  const { status, repo } = await world.run(
    {
      config: { agent: 'claude', sandbox: {} },
      request: { quick: true, attach: [saved('crash.log', 'the trace'), saved('a.png', image)] },
    },
    world.clientWith(claudeEnv(server.url)),
  );

  expect(standing(status)).toBe('done');
  expect(git(repo, 'show', `${status.commit}:seen.txt`)).toBe('the trace');
  expect(server.requests[2]!.toolResults.map(({ text }) => text)).toEqual([
    expect.stringContaining('the trace'),
    expect.stringMatching(/read-only|not permitted/i),
  ]);
  expect(reviews).toBe(2);
  for (const { images } of server.requests) {
    expect(images).toEqual([`data:image/png;base64,${image.toString('base64')}`]);
  }
});

test("a panel's lead and every seat get them", async () => {
  const assignments = ['speed', 'size'].map((title) => ({ title, brief: 'Look.' }));
  const found = [{ raw: { summary: 's', findings: [] } }];
  const { status, agent } = await world.run({
    request: { panel: { template: 'research', size: 2 }, attach: [saved('a.png', image)] },
    script: {
      lead: [{ raw: { assignments } }, { raw: { summary: 's', items: [] } }],
      'researcher-1/panelist': found,
      'researcher-2/panelist': found,
    },
  });

  expect(standing(status)).toBe('done');
  expect(agent.calls().filter(({ role }) => role === 'panelist')).toHaveLength(2);
  for (const each of agent.calls()) expect(contentsFor(each)).toEqual([image]);
});
