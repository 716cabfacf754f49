// The adapters' pure parts.
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { describeCall } from '../../src/agents/claude/progress.js';
import { readsHistory } from '../../src/agents/claude/git-command.js';
import { lineSplitter } from '../../src/processes/lines.js';
import { readProtocol } from '../../src/agents/command/protocol.js';

test('lines are the same however the text is cut into chunks', () => {
  const chunk = fc.string({ unit: fc.constantFrom('a', 'é', '\r', '\n') });
  fc.assert(
    fc.property(fc.array(chunk), fc.integer({ min: 1, max: 6 }), (chunks, limit) => {
      const splitter = lineSplitter(limit);
      const whole = chunks.join('').split(/\r?\n/).slice(0, -1);
      expect(chunks.flatMap((text) => splitter.push(text))).toEqual(
        whole.map((text) => ({ text: text.slice(0, limit), cut: text.length > limit })),
      );
    }),
  );
});

describe('a line of a command agent', () => {
  const read = (text: string) => readProtocol({ text, cut: false });

  test('carries any output unchanged', () => {
    fc.assert(
      fc.property(fc.json(), (json) => {
        const output = JSON.parse(json);
        expect(read(`{"type":"result","output":${json}}`)).toEqual({ type: 'result', output });
      }),
    );
  });

  test.each(['', 'hello', '[1]', '{ a: 1 }', '{"level":30,"of":{"type":"x"}}'])(
    '%j is plain',
    (text) => {
      expect(read(text)).toEqual({ type: 'plain', text });
    },
  );

  test.each([
    ['{"type":"result","output":{', 'not JSON'],
    ['{"type":"done"}', 'type: '],
    ['{"type":"conversation","id":7}', 'id: '],
    ['{"type":"usage","inputTokens":-1}', 'inputTokens: '],
    ['{"type":"usage","costUsd":1e999}', 'costUsd: '],
    ['{"type":"error","kind":"tired","message":""}', 'kind: '],
    ['{"type":"error","kind":"usage_limit","message":"","retryAt":"soon"}', 'retryAt: '],
  ])('%s is malformed', (text, reason) => {
    expect(read(text)).toEqual({ type: 'malformed', text: expect.stringContaining(`(${reason}`) });
  });
});

describe("a reader's command without a sandbox", () => {
  test.each([
    'git log',
    'git --no-pager log --oneline -n 5 main..HEAD -- src/größe.ts',
    `git log --format='%h $x | %s' -S"two words"`,
    'git show HEAD~2^:src/a.ts',
    'git diff --stat --no-ext-diff a...b',
    'git blame -L 10,20 -- "a file.ts"',
  ])('may be %s', (line) => expect(readsHistory(line)).toBe(true));

  test.each([
    'git commit',
    'git difftool',
    'git -c core.pager=sh log',
    'git log --output=a',
    "git log --out'put' a",
    'git diff --ext-diff',
    'git diff a ../env.json',
    'git diff a /elsewhere',
    'git blame --cont a b',
    'git blame -S../env.json a',
    'git log "$(touch a)"',
    'git log *',
  ])('may not be %s', (line) => expect(readsHistory(line)).toBe(false));

  test('has nothing unquoted that the shell acts on', () => {
    const word = fc.stringMatching(/^[a-z ]*$/);
    const special = fc.constantFrom(...';&|<>`$(){}*?\\\n#'.split(''));
    fc.assert(
      fc.property(word, special, word, (a, mark, b) => !readsHistory(`git log ${a}${mark}${b}x`)),
    );
  });
});

test('an action is one short line, with paths relative to the checkout', () => {
  expect(describeCall('Bash', { command: 'cat /w/a\n  ls /work' }, '/w')).toBe(
    'Run cat a ls /work',
  );
  fc.assert(
    fc.property(fc.string({ unit: 'binary-ascii', size: 'large' }), (command) => {
      expect(describeCall('Bash', { command }, '/w')).toMatch(/^Run.{0,197}$/);
    }),
  );
});
