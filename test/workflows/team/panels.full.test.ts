import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { commitFiles, git, makeRepo, userState } from '../../support/repo.js';
import { scratchDir, until, writeFiles } from '../../support/scratch.js';
import type { Step } from '../../support/script.js';
import { standing, subIssue, World } from '../../support/world.js';

const world = new World();
const { client } = world;

const assigns = (...titles: string[]): Step => ({
  raw: { assignments: titles.map((title) => ({ title, brief: `Look into ${title}.` })) },
});
const concludes = (...items: object[]): Step => ({ raw: { summary: 'The answer.', items } });
const message = (to: string, text: string): [string, object] => ['message_teammate', { to, text }];
const reportOf = async (id: string) => (await client.show(id)).report!;

describe('a research panel', () => {
  const found = (claim: string) => ({
    summary: `On ${claim}.`,
    findings: [{ claim, sources: ['README.md:1'] }],
    tradeoffs: [`Cost of ${claim}`],
    openQuestions: ['Why?'],
  });

  test('works at once in one checkout, changes nothing, and ends in a report', async () => {
    const { repo, config, agent } = world.arrange({
      script: {
        lead: [
          assigns('one'),
          assigns('speed', 'size'),
          concludes({ ids: ['researcher-1/1'], stands: true, text: 'It is fast.' }),
        ],
        'researcher-1/panelist': [{ holdUntil: 'both', raw: found('speed') }],
        'researcher-2/panelist': [{ sh: 'touch scribble', release: 'both', raw: found('size') }],
      },
    });
    const [before, out] = [userState(repo), path.join(scratchDir(), 'report.md')];
    const args = [
      'research',
      'Which store?',
      '--researchers=2',
      '--delegate',
      '--config',
      config,
      '--out',
      out,
      '--json',
    ];
    const { exitCode, stdout } = await world.cli(args, { cwd: repo });

    const status = JSON.parse(stdout);
    expect([exitCode, status.state, status.commit]).toEqual([0, 'done', null]);
    expect(status.report).toMatch(
      /^# Research: Which store\?[^]*It is fast[^]*README.md:1[^]*not weighed[^]*size[^]*Cost of speed[^]*Why\?/,
    );
    expect(readFileSync(out, 'utf8')).toBe(status.report);
    expect((await world.cli(['show', status.id])).stdout).toContain('It is fast.');
    expect(new Set(agent.calls().map(({ cwd, access }) => `${cwd} ${access}`))).toEqual(
      new Set([`${status.worktree} read`]),
    );
    expect(status.warnings).toEqual([expect.stringMatching(/scribble.*put back/)]);
    expect(userState(repo)).toEqual(before);
    expect(git(repo, 'branch', '--list', 'quintet/*')).toBe('');
  });

  test('a quiet member is prompted, then replaced, then reported missing', async () => {
    const { id, status, agent } = await world.run({
      request: { panel: { template: 'research', size: 2 } },
      config: { limits: { idle: '3s', backoff: '10ms' } },
      script: {
        lead: [assigns('speed', 'size'), concludes()],
        'researcher-1/panelist': [{ raw: found('speed') }],
        'researcher-2/panelist': [{ holdUntil: 'never' }, { noResult: true }],
      },
    });
    expect(status.subIssues.map(({ state }) => state)).toEqual(['done', 'failed']);
    expect(agent.calls('researcher-2/panelist').map((call) => call.conversation)).toEqual([
      null,
      'panelist-1',
      null,
    ]);
    expect(agent.prompt('researcher-2/panelist', 2)).toContain('Look into size.');
    expect(await reportOf(id)).toMatch(
      /## Missing\s+- researcher-2 \(size\) handed off nothing[^]*speed \(researcher-1/,
    );
  });

  test('opens a plan gate when asked, and resumes after a cancel', async () => {
    const { id, status, agent, answer, wait } = await world.run({
      request: { panel: { template: 'research', size: 1 }, planApproval: 'human', yes: false },
      script: {
        lead: [assigns('speed'), assigns('size'), concludes()],
        '*/panelist': [{ holdUntil: 'never' }, { raw: found('size') }],
      },
    });
    expect(status.gates).toMatchObject([
      { id: 'plan-1', text: expect.stringContaining('Look into speed') },
    ]);
    expect((await answer('revise', 'Size matters')).gates).toMatchObject([{ id: 'plan-2' }]);
    await client.approve(id);
    await agent.called('researcher-1/panelist');
    await client.cancel(id);
    await client.resume(id);
    expect(standing(await wait())).toBe('done');
    expect(agent.calls('researcher-1/panelist')[1]).toMatchObject({ conversation: 'panelist-1' });
  });
});

describe('a review panel', () => {
  const at = (line: number, problem: string) => ({
    path: 'new.txt',
    line,
    severity: 'major',
    problem,
    evidence: `Seen: ${problem}`,
    fix: 'Mend it.',
  });
  const review = (...findings: object[]): Step => ({ raw: { summary: 'Read it.', findings } });

  test('reads the uncommitted change untouched, checks lines, and drops nothing', async () => {
    const repo = writeFiles(makeRepo(), { 'new.txt': 'one\ntwo\n' });
    const before = userState(repo);
    const { id, agent } = await world.run({
      repo,
      request: { task: 'My change', panel: { template: 'review', size: 2 } },
      script: {
        'reviewer-1/panelist': [
          review(at(3, 'Off by one')),
          review(at(2, 'Off by one'), at(1, 'Too slow')),
        ],
        'reviewer-2/panelist': [
          review(at(2, 'Bad bound'), at(99, 'Imagined'), {
            ...at(1, 'Everywhere'),
            path: 'x'.repeat(300),
          }),
        ],
        lead: [
          concludes(
            { ids: ['reviewer-1/1', 'reviewer-2/1'], stands: true, text: 'One defect.' },
            { ids: ['reviewer-1/2'], stands: false, text: 'It runs once.' },
          ),
        ],
      },
    });
    expect(agent.prompt('reviewer-1/panelist')).toMatch(
      /correctness[^]*new.txt \(added\)[^]*\+two/,
    );
    expect(agent.prompt('reviewer-1/panelist', 1)).toContain('Finding 1 points at no line');
    expect(await reportOf(id)).toMatch(
      /One defect[^]*Off by one[^]*Bad bound[^]*## Disputed[^]*Too slow[^]*new.txt:99` \(no such line\)/,
    );
    expect(userState(repo)).toEqual(before);
  });

  test.each([
    { task: 'security, accessibility and failure paths' },
    { task: 'The new file', focus: 'security, accessibility, failure paths' },
  ])('takes its specialties from %j', async ({ task, focus }) => {
    const repo = writeFiles(makeRepo(), { 'new.txt': 'one\n' });
    const { id, agent } = await world.run({
      repo,
      request: { task, panel: { template: 'review', focus } },
      script: { '*/panelist': [review()], lead: [concludes()] },
    });
    expect((await world.client.status(id)).subIssues.map(({ title }) => title)).toEqual([
      'Review for security',
      'Review for accessibility',
      'Review for failure paths',
    ]);
    expect(agent.prompt('reviewer-2/panelist')).toContain('a review of: accessibility');
  });

  test.each(['security', 'main..security'])('judges %s', async (task) => {
    const repo = makeRepo();
    git(repo, 'switch', '--create', 'security');
    commitFiles(repo, { 'new.txt': 'one\n' });
    git(repo, 'switch', 'main');
    commitFiles(repo, { 'later.txt': '' });
    const panel = { template: 'review', size: 1 } as const;
    const { agent } = await world.run({
      repo,
      request: { task, panel },
      script: { '*/panelist': [review()], lead: [concludes()] },
    });
    expect(agent.prompt('reviewer-1/panelist').match(/^- \S+ \((added|deleted)\)/gm)).toEqual([
      '- new.txt (added)',
    ]);
    expect(agent.prompt('reviewer-1/panelist')).toContain('Review for correctness');
    await expect(world.start({ repo, request: { task: 'Anything', panel } })).rejects.toThrow(
      /nothing to review/,
    );
  });
});

test("in a debug team, one member's message changes another's result, across a worker kill", async () => {
  const clue = 'The cache is never even enabled';
  const tested = (verdict: string, more = {}) => ({
    summary: `It is ${verdict}.`,
    verdict,
    evidence: [{ supports: verdict === 'supported', observation: `Saw it ${verdict}` }],
    ...more,
  });
  // The second debugger believes in the cache, unless it has been told otherwise.
  const second = { output: tested('supported'), unless: clue, otherwise: tested('refuted') };
  const { id, agent, wait, story } = await world.start({
    request: { panel: { template: 'debug', size: 2 } },
    script: {
      lead: [
        assigns('A race', 'A stale cache'),
        concludes(
          { ids: ['debugger-1'], stands: true, text: 'The race.' },
          { ids: ['debugger-2'], stands: false, text: 'Not the cache.' },
        ),
      ],
      'debugger-1/panelist': [
        {
          sh: 'touch experiment; until [ -e $STAGE/second-started ]; do sleep 0.05; done',
          tools: [message('debugger-2', clue)],
          release: 'sent',
          holdUntil: 'never',
        },
        { sh: 'ls > $STAGE/kept', tools: [message('debugger-2', clue)], raw: tested('supported') },
        {
          raw: tested('supported', {
            disagreements: [{ with: 'debugger-2', about: 'It fails with no cache too' }],
          }),
        },
      ],
      'debugger-2/panelist': [{ release: 'second-started', ...second }, second],
    },
  });
  await until('the message is sent', () => existsSync(path.join(agent.stage, 'sent')));
  await until('the second has handed off', async () =>
    (await story()).includes('debugger-2: It is supported'),
  );
  await world.kill('worker');

  expect(standing(await wait())).toBe('done');
  expect(await reportOf(id)).toMatch(
    /The race[^]*For: Saw it supported[^]*Ruled out[^]*found it refuted[^]*Against, says debugger-1: It fails/,
  );
  expect(
    agent.calls('debugger-2/panelist').map(({ prompt }) => prompt.split(clue).length - 1),
  ).toEqual([0, 1]);
  expect(await story()).toContain(`debugger-1 to debugger-2: ${clue}`);
  expect(agent.read('kept')).toContain('experiment');
  const checkouts = ['debugger-1', 'debugger-2'].map(
    (key) => agent.calls(`${key}/panelist`)[0]!.cwd,
  );
  expect([new Set(checkouts).size, checkouts.filter(existsSync)]).toEqual([2, []]);
});

describe('messages', () => {
  test('reach a sibling in mid-turn, once, and the lead at its review', async () => {
    const tools: Step['tools'] = [
      ['work_list'],
      message('b', 'Use cents'),
      message('lead', 'Mind the docs'),
      message('z', 'Hi'),
      message('b', 'x'.repeat(4001)),
    ];
    const { repo, config, agent } = world.arrange({
      script: {
        planner: [
          {
            output: {
              subIssues: [subIssue({ key: 'a' }), subIssue({ key: 'b', acceptance: ['It bills'] })],
            },
          },
        ],
        'a/implementer': [
          {
            sh: 'mkdir a; touch a/file; until grep -q \'"implementer","runId":"cook.b"\' $STAGE/calls.jsonl; do sleep 0.05; done',
            tools,
          },
        ],
        'b/implementer': [{ listen: true }],
      },
    });
    const { exitCode } = await world.cli(
      ['team', 'cook', 'Bill', '--id=cook', '--yes', '--devs=2', '--config', config],
      { cwd: repo },
    );
    expect(exitCode).toBe(0);
    expect(agent.read('heard-a')).toMatch(
      /"owner":"b".*"status":"running".*It bills[^]*Sent[^]*Sent[^]*no teammate "z"[^]*4000/,
    );
    expect(agent.read('heard-b').match(/A message from a: Use cents/g)).toHaveLength(1);
    expect(agent.prompt('reviewer')).toContain('From a: Mind the docs');
  });

  test('cannot go back and forth for ever', async () => {
    const chatty = (to: string) =>
      Array.from({ length: 9 }, (_, turn) => ({
        tools: [message(to, `Reply ${turn}`)],
        raw: { summary: 'Hm.' },
      }));
    const { status, agent } = await world.run({
      request: { panel: { template: 'research', size: 2 } },
      script: {
        lead: [assigns('a', 'b'), concludes()],
        'researcher-1/panelist': chatty('researcher-2'),
        'researcher-2/panelist': chatty('researcher-1'),
      },
    });
    expect(standing(status)).toBe('done');
    expect(agent.read('heard-researcher-1') + agent.read('heard-researcher-2')).toContain(
      'back and forth 4 times',
    );
  });

  test('`tell` reaches an implementer in mid-turn, and then costs no further round', async () => {
    const { id, agent, wait } = await world.start({ script: { implementer: [{ listen: true }] } });
    await agent.called('implementer');
    await client.tell(id, 'Use tabs');
    expect(await wait()).toMatchObject({ state: 'done', round: 1 });
    expect(agent.read('heard-implementer')).toContain('from the person: Use tabs');
  });
});

test('a token budget stops an agent that reports no cost', async () => {
  const { status, agent } = await world.run({
    request: { budgetTokens: 100 },
    script: { explorer: [{ emit: [{ type: 'usage', inputTokens: 90, outputTokens: 10 }] }] },
  });
  expect(status.gates).toMatchObject([
    { kind: 'budget', text: expect.stringContaining('100 tokens') },
  ]);
  expect(agent.roles()).toEqual(['explorer']);
});
