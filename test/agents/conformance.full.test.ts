// What every adapter must do, whatever program is behind it.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import type { AgentTool, Steer } from '../../src/agents/agent.js';
import { CAPABILITIES } from '../../src/agents/capabilities.js';
import { identify } from '../../src/processes/table.js';
import { until } from '../support/scratch.js';
import { type Step, STUBBORN, stubbornCommand, SUBJECTS } from './subjects.js';

const output = { summary: 'Done' };
const finish: Step = { do: 'hand-off', output };
const write: Step = { do: 'write', file: 'new.txt', text: 'héllo\n' };

const isRunning = (mark: string) =>
  execFileSync('ps', ['-Aww', '-o', 'command='], { encoding: 'utf8' }).includes(
    `${mark} grandchild`,
  );

const tool = (name: string, call: AgentTool['call']): AgentTool => ({
  name,
  description: `The tool ${name}`,
  inputSchema: { type: 'object', properties: { to: { type: 'string' } } },
  call,
});
const use = (name: string, input = {}): Step => ({ do: 'use', tool: name, input });

describe.each(SUBJECTS)('$name', (subject) => {
  const { reports } = subject;
  const enforcesReading = CAPABILITIES[subject.type].readOnly === 'yes';

  test('edits, runs a command and hands off, leaving nothing else behind', async () => {
    const cast = await subject.cast({
      Go: [write, { do: 'run', command: 'cp new.txt b' }, finish],
    });

    const turn = await cast.take({ prompt: 'Go' });

    expect(turn.end).toEqual({ type: 'result', output });
    expect(turn.results).toEqual([output]);
    expect(turn.events[0]).toEqual({ type: 'conversation', id: expect.any(String) });
    const replies = reports.everyReply ? 3 : 1;
    expect(turn.usage()).toMatchObject({ inputTokens: replies * 100, outputTokens: replies * 20 });
    expect(cast.read('b')).toBe('héllo\n');
    expect(cast.changes()).toEqual(['?? b', '?? new.txt']);
    expect(identify(turn.pid()!)).toBeUndefined();
  });

  test(`a reading role's writes are ${enforcesReading ? 'stopped' : 'left for the caller to put back'}`, async () => {
    const cast = await subject.cast({ Go: [write, { do: 'run', command: 'touch b' }, finish] });

    const turn = await cast.take({ prompt: 'Go', access: 'read' });

    expect(turn.end).toEqual({ type: 'result', output });
    expect(cast.changes()).toEqual(enforcesReading ? [] : ['?? b', '?? new.txt']);
  });

  test('prose is a result with no output, and asking again counts nothing twice', async () => {
    const cast = await subject.cast({
      One: [{ do: 'prose', text: 'All good, I think.' }],
      Two: [finish],
    });

    const prose = await cast.take({ prompt: 'One' });
    const second = await cast.take({ prompt: 'Two', conversation: prose.conversation() });

    expect(prose.end).toEqual({ type: 'result', output: undefined });
    expect(prose.texts()).toContain('All good, I think.');
    expect(second.end).toEqual({ type: 'result', output });
    expect(cast.remembered()).toEqual(['One', 'Two']);
    const { costUsd, inputTokens } = prose.usage();
    expect(costUsd !== null && costUsd > 0).toBe(reports.cost);
    expect(second.usage()).toMatchObject({ inputTokens: 100, outputTokens: 20 });
    expect(Number(second.usage().costUsd)).toBeCloseTo((Number(costUsd) * 100) / inputTokens, 8);
  });

  test('an invalid hand-off is left for the caller to judge', async () => {
    const invalid: Step = { do: 'hand-off', output: { summary: ['Not', 'text'] } };
    const cast = await subject.cast({
      // Claude Code sends it back a few times by itself.
      Go: subject.type === 'command' ? [invalid] : Array.from({ length: 10 }, () => invalid),
    });
    const turn = await cast.take({ prompt: 'Go' });
    expect(turn.end).toEqual({ type: 'result', output: invalid.output });
  });

  test('resumes its conversation after SIGKILL', async () => {
    const { mark, command } = stubbornCommand();
    const cast = await subject.cast(
      { Go: [write, { do: 'run', command }], 'Go on': [finish] },
      STUBBORN,
    );
    const killed = cast.start({ prompt: 'Go' });
    await until('the command runs', () => cast.has('started'));

    process.kill(killed.pid()!, 'SIGKILL');

    expect(await killed.ended).toMatchObject({
      kind: 'other',
      message: expect.stringContaining('SIGKILL'),
    });
    expect(isRunning(mark)).toBe(false);
    expect(cast.changes()).toEqual(['?? new.txt', '?? started']);
    const resumed = await cast.take({ prompt: 'Go on', conversation: killed.conversation() });
    expect(resumed.end).toEqual({ type: 'result', output });
    expect(cast.remembered()).toEqual(['Go', 'Go on']);
    expect(resumed.usage()).toMatchObject({ inputTokens: 100, outputTokens: 20 });
  });

  test.each([
    ['its own kind', randomUUID()],
    ["another agent's kind", 'thread-7'],
  ])('reports a lost conversation with an id of %s', async (_, conversation) => {
    const cast = await subject.cast({ Go: [finish] });
    const turn = await cast.take({ prompt: 'Go', conversation });
    expect(turn.end).toMatchObject({ type: 'error', kind: 'conversation_lost' });
    expect(cast.remembered()).toEqual([]);
  });

  test('a cancel ends a stubborn grandchild too, and keeps the work', async () => {
    const { mark, command } = stubbornCommand();
    const cast = await subject.cast({ Go: [write, { do: 'run', command }] }, STUBBORN);
    const turn = cast.start({ prompt: 'Go' });
    await until('the grandchild runs', () => cast.has('started'));
    expect(isRunning(mark)).toBe(true);

    const reason = new Error('cancelled');
    turn.abort(reason);

    await expect(turn.ended).rejects.toBe(reason);
    expect(isRunning(mark)).toBe(false);
    expect(identify(turn.pid()!)).toBeUndefined();
    expect(cast.changes()).toEqual(['?? new.txt', '?? started']);
  });

  test('a cancel at the very start does no work', async () => {
    const cast = await subject.cast({ Go: [{ do: 'run', command: 'sleep 600' }, write] });
    const turn = cast.start({ prompt: 'Go' });
    turn.abort(new Error('cancelled'));
    await expect(turn.ended).rejects.toThrow('cancelled');
    expect(cast.changes()).toEqual([]);
  });

  test.each([
    [401, 'auth'],
    [429, 'overloaded'],
    [529, 'overloaded'],
  ] as const)('HTTP %d is the error %s', async (status, kind) => {
    const cast = await subject.cast({ Go: [{ do: 'fail', status }] });
    const turn = await cast.take({ prompt: 'Go' });
    expect(turn.end).toEqual({ type: 'error', kind, message: expect.any(String) });
    expect(turn.results).toEqual([]);
  });

  test(`a usage limit is known as one${reports.resetTime ? ', with when it resets' : ''}`, async () => {
    const resetsAt = new Date((Math.floor(Date.now() / 1000) + 3600) * 1000).toISOString();
    const cast = await subject.cast({ Go: [{ do: 'reach-limit', resetsAt }] });
    const turn = await cast.take({ prompt: 'Go' });
    expect(turn.end).toEqual({
      type: 'error',
      kind: 'usage_limit',
      message: expect.any(String),
      retryAt: reports.resetTime ? resetsAt : undefined,
    });
  });

  test('a 1 MB prompt arrives whole', async () => {
    const prompt = `Go\n${'Ünïcode, $(and) "quotes".\n'.repeat(40_000)}The end`;
    const cast = await subject.cast({ Go: [finish] });
    const turn = await cast.take({ prompt });
    expect(turn.end).toEqual({ type: 'result', output });
    expect(cast.remembered().map((heard) => heard === prompt)).toEqual([true]);
  });

  test('a reading role calls tools, also when resumed, and hears their answers and errors', async () => {
    const inputs: unknown[] = [];
    const tools = [
      tool('work_list', async () => 'three are open'),
      tool('message_teammate', async (input) => {
        inputs.push(input);
        throw new Error('nobody has that name');
      }),
    ];
    const cast = await subject.cast({
      One: [use('work_list'), finish],
      Two: [use('message_teammate', { to: 'Zoë' }), finish],
    });

    const first = await cast.take({ prompt: 'One', access: 'read' }, { tools });
    const conversation = first.conversation();
    const second = await cast.take({ prompt: 'Two', access: 'read', conversation }, { tools });

    expect(second.end).toEqual({ type: 'result', output });
    expect(inputs).toEqual([{ to: 'Zoë' }]);
    expect(cast.heard()).toMatch(/three are open.*nobody has that name/s);
    expect(first.texts('action').join()).toContain('work_list');
  });

  if (CAPABILITIES[subject.type].steering === 'no') return;

  test('a message sent during a tool call reaches the model once', async () => {
    // To Codex a message is a new prompt.
    const cast = await subject.cast({ Go: [use('wait'), finish], Psst: [finish] });
    let steer: Steer | undefined;
    let delivery: Promise<boolean> | undefined;
    const wait = tool('wait', async () => {
      delivery = steer?.('Psst\nthe cache is stale');
      return 'waited';
    });

    const turn = await cast.take(
      { prompt: 'Go' },
      { tools: [wait], onSteerable: (given) => (steer = given) },
    );

    expect(turn.results).toEqual([output]);
    expect(await delivery).toBe(true);
    expect(cast.heard().split('the cache is stale')).toHaveLength(2);
    expect(await steer?.('Too late')).toBe(false);
  });

  test('a message that finds no tool call goes back, and causes no second hand-off', async () => {
    const cast = await subject.cast({ Go: [finish] });
    let delivery: Promise<boolean> | undefined;

    const turn = await cast.take(
      { prompt: 'Go' },
      { onSteerable: (steer) => void (delivery = steer('Psst')) },
    );

    expect(await delivery).toBe(false);
    expect(turn.results).toEqual([output]);
    expect(turn.usage()).toMatchObject({ inputTokens: 100 });
    expect(cast.remembered()).toEqual(['Go']);
  });

  test('a message goes back when the agent dies before its model has it', async () => {
    const cast = await subject.cast({ Go: [use('hang')] });
    let steer: Steer | undefined;
    let delivery: Promise<boolean> | undefined;
    const hang = tool('hang', () => {
      delivery = steer!('Psst');
      process.kill(turn.pid()!, 'SIGKILL');
      return new Promise(() => {});
    });

    const turn = cast.start(
      { prompt: 'Go' },
      { tools: [hang], onSteerable: (given) => (steer = given) },
    );

    expect(await turn.ended).toMatchObject({ kind: 'other' });
    expect(await delivery).toBe(false);
  });
});
