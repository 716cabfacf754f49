// What every adapter must do, whatever program is behind it.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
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

describe.each(SUBJECTS)('$name', (subject) => {
  test('edits, runs a command and hands off, leaving nothing else behind', async () => {
    const cast = await subject.cast({
      Go: [write, { do: 'run', command: 'cp new.txt b' }, finish],
    });

    const turn = await cast.take({ prompt: 'Go' });

    expect(turn.end).toEqual({ type: 'result', output });
    expect(turn.results).toEqual([output]);
    expect(turn.events[0]).toEqual({ type: 'conversation', id: expect.any(String) });
    expect(turn.usage()).toMatchObject({ inputTokens: 300, outputTokens: 60 });
    expect(cast.read('b')).toBe('héllo\n');
    expect(cast.changes()).toEqual(['?? b', '?? new.txt']);
    expect(identify(turn.pid()!)).toBeUndefined();
  });

  test(`a reading role's writes are ${subject.enforcesReading ? 'stopped' : 'left for the caller to put back'}`, async () => {
    const cast = await subject.cast({ Go: [write, { do: 'run', command: 'touch b' }, finish] });

    const turn = await cast.take({ prompt: 'Go', access: 'read' });

    expect(turn.end).toEqual({ type: 'result', output });
    expect(cast.changes()).toEqual(subject.enforcesReading ? [] : ['?? b', '?? new.txt']);
  });

  test('prose is a result with no output, and asking again counts nothing twice', async () => {
    const cast = await subject.cast({
      One: [finish],
      Two: [{ do: 'prose', text: 'All good, I think.' }],
      Three: [finish],
    });

    const first = await cast.take({ prompt: 'One' });
    const prose = await cast.take({ prompt: 'Two', conversation: first.conversation() });
    const again = await cast.take({ prompt: 'Three', conversation: prose.conversation() });

    expect(prose.end).toEqual({ type: 'result', output: undefined });
    expect(prose.texts()).toContain('All good, I think.');
    expect(again.end).toEqual({ type: 'result', output });
    expect(cast.remembered()).toEqual(['One', 'Two', 'Three']);
    const { costUsd } = first.usage();
    expect(costUsd).toBeGreaterThan(0);
    expect(again.usage()).toEqual({ ...first.usage(), costUsd: expect.closeTo(costUsd!, 8) });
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

  test('a usage limit says when it resets', async () => {
    const resetsAt = new Date((Math.floor(Date.now() / 1000) + 3600) * 1000).toISOString();
    const cast = await subject.cast({ Go: [{ do: 'reach-limit', resetsAt }] });
    const turn = await cast.take({ prompt: 'Go' });
    expect(turn.end).toMatchObject({ type: 'error', kind: 'usage_limit', retryAt: resetsAt });
  });

  test('a 1 MB prompt arrives whole', async () => {
    const prompt = `Go\n${'Ünïcode, $(and) "quotes".\n'.repeat(40_000)}The end`;
    const cast = await subject.cast({ Go: [finish] });
    const turn = await cast.take({ prompt });
    expect(turn.end).toEqual({ type: 'result', output });
    expect(cast.remembered().map((heard) => heard === prompt)).toEqual([true]);
  });
});
