import { beforeAll, expect, test } from '@jest/globals';
import type { RunStatus } from '../../src/client/index.js';
import { loseHosts } from './lose-hosts.js';

// Three hosts have room for eighteen, so some runs also wait for a host.
const RUNS = 30;

let outcome: Awaited<ReturnType<typeof loseHosts>>;
beforeAll(async () => {
  outcome = await loseHosts(RUNS);
}, 800_000);

const callsOf = (id: string) => outcome.agent.calls().filter(({ runId }) => runId === id);
const moved = ({ id }: RunStatus) => outcome.stranded.has(id);

test('every run ends as one commit with the right tree, which the remote holds', () => {
  const { statuses, remote } = outcome;
  expect(statuses.map(({ state }) => state)).toEqual(Array.from({ length: RUNS }, () => 'done'));
  for (const { id, commit } of statuses) {
    const branch = `refs/quintet/${id}/branch`;
    expect(remote.git('log', '--format=%H %an', `main..${branch}`)).toBe(`${commit} Far Away`);
    expect(remote.git('diff', '--name-only', 'main', branch)).toBe('change.txt');
    expect(remote.git('show', `${branch}:change.txt`)).toBe(id);
  }
  expect(remote.git('for-each-ref', '--format=%(refname)', 'refs/heads')).toBe('refs/heads/main');
});

test('only the turns that were cut short are taken again, in a new conversation', () => {
  const { statuses, stranded } = outcome;
  expect(new Set(stranded.values()).size).toBe(2);
  for (const status of statuses) {
    const again = moved(status) ? ['implementer'] : [];
    const calls = callsOf(status.id);
    expect(calls.map(({ role }) => role)).toEqual([
      'explorer',
      'planner',
      'implementer',
      ...again,
      'reviewer',
    ]);
    if (!moved(status)) continue;
    expect(calls[3]).toMatchObject({
      conversation: null,
      prompt: expect.stringContaining('Write change.txt.'),
    });
    expect(calls[3]!.env.HOST_HOME).not.toBe(calls[2]!.env.HOST_HOME);
  }
});

test('the host that came back late changed nothing of the runs that had moved', () => {
  expect(outcome.refsAfterThaw).toBe(outcome.refsBeforeThaw);
  expect(outcome.refsBeforeThaw).toContain('/branch');
});
