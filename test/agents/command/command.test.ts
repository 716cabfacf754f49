import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, test } from '@jest/globals';
import { LINE_LIMIT } from '../../../src/agents/command/protocol.js';
import { identify } from '../../../src/processes/table.js';
import { scratchDir, scratchEnv, until } from '../../support/scratch.js';
import { createSetting, SCHEMA } from '../setting.js';

const RESULT = `echo '{"type":"result","output":1}'`;
const result = { type: 'result', output: 1 };

const shellAgent = (script: string) =>
  createSetting(
    { type: 'command', name: 'mine', command: ['./agent.sh', 'one $(word)'] },
    { FROM_THE_RUN: 'yes' },
    { 'agent.sh': `#!/bin/sh\n${script}\n` },
  );

describe('a command agent', () => {
  test("gets the request on stdin, in the checkout, with the run's environment alone", async () => {
    const { take, read, cwd } = shellAgent(
      `cat > request; echo "$1,$FROM_THE_RUN,$JEST_WORKER_ID" > rest; ${RESULT}`,
    );
    await take({ access: 'read', model: 'big', key: 'api' });
    expect(JSON.parse(read('request'))).toEqual({
      role: 'reviewer',
      runId: 'this',
      key: 'api',
      round: 1,
      cwd,
      access: 'read',
      model: 'big',
      conversation: null,
      prompt: 'Do the task.',
      schema: SCHEMA,
    });
    expect(read('rest')).toBe('one $(word),yes,\n');
  });

  test('reaches its tools and messages with curl and the token, until its turn ends', async () => {
    const { take, read } = shellAgent(String.raw`cat > request
url=$(sed 's/.*"url":"\([^"]*\)".*/\1/' request)
token=$(sed 's/.*"token":"\([^"]*\)".*/\1/' request)
post() { curl -s -w ' %{http_code}\n' -H "Authorization: Bearer $1" -d "$3" "$url/$2"; }
post wrong messages
post $token tools/echo '{"say":"hé"}'
post $token tools/echo '{'
head -c 1000001 /dev/zero | curl -s -w ' %{http_code}\n' -H "Authorization: Bearer $token" -X POST -T - "$url/tools/echo"
post $token tools/other
post $token messages
post $token messages
${RESULT}`);
    const declared = { name: 'echo', description: 'Echoes', inputSchema: { type: 'object' } };
    let delivery: Promise<boolean> | undefined;

    const turn = await take(
      {},
      {
        tools: [{ ...declared, call: async (input) => JSON.stringify(input) }],
        onSteerable: (steer) => void (delivery = steer('Psst')),
      },
    );

    expect(turn.texts().join('\n').split('\n')).toEqual([
      expect.stringMatching(/ 401$/),
      '{"say":"hé"} 200',
      expect.stringMatching(/not JSON.* 400$/),
      expect.stringMatching(/over 1000000 bytes.* 413$/),
      expect.stringMatching(/ 404$/),
      '{"messages":["Psst"]} 200',
      '{"messages":[]} 200',
    ]);
    expect(await delivery).toBe(true);
    const { tools, endpoint } = JSON.parse(read('request'));
    expect(tools).toEqual([declared]);
    await expect(fetch(endpoint.url)).rejects.toThrow('fetch failed');
  });

  test('may use a BOM and CRLF, leave out the last newline, and never read its request', async () => {
    const { take } = shellAgent(
      String.raw`printf '\357\273\277{"type":"conversation","id":"c"}\r\nplain\r\n{"type":"result","output":1}'`,
    );
    const turn = await take({ prompt: 'x'.repeat(1_000_000) });
    expect([turn.conversation(), turn.texts(), turn.end]).toEqual(['c', ['plain'], result]);
  });

  test('has its stderr logged and never obeyed', async () => {
    const turn = await shellAgent(`echo '{"type":"result","output":2}' >&2; ${RESULT}`).take();
    expect(turn.texts()).toEqual(['{"type":"result","output":2}']);
    expect(turn.results).toEqual([1]);
  });

  test('shows life with less than a line, and a result given as it is ended does not count', async () => {
    const turn = shellAgent(
      `bye() { echo; ${RESULT}; exit; }; trap bye TERM; printf .; sleep 600 & wait`,
    ).start();
    await until('it has shown life', () => turn.events.length > 0);
    expect(turn.events).toEqual([{ type: 'alive' }]);
    turn.abort(new Error('cancelled'));
    await expect(turn.ended).rejects.toThrow('cancelled');
    expect(turn.results).toEqual([]);
  });

  test('that never exits is ended after its first result, and later usage counts', async () => {
    const turn = await shellAgent(
      `${RESULT}; echo '{"type":"result","output":2}'; echo '{"type":"usage","inputTokens":5}'; sleep 600`,
    ).take();
    expect([turn.end, turn.results]).toEqual([result, [1]]);
    expect(turn.usage()).toEqual({ inputTokens: 5, outputTokens: 0, costUsd: null });
    expect(identify(turn.pid()!)).toBeUndefined();
  });

  test('that exits with no result is explained', async () => {
    const turn = await shellAgent(
      `echo '{"type":"reslt"}'; seq 100000 >&2; echo out of cheese >&2; exit 7`,
    ).take();
    expect(turn.end).toMatchObject({
      kind: 'other',
      message: expect.stringMatching(/exited with code 7.*out of cheese\nIgnored a line.*reslt/s),
    });
    expect(JSON.stringify(turn.end).length).toBeLessThan(4000);
  });

  test('that cannot be started is explained', async () => {
    const { take } = createSetting({ type: 'command', name: 'mine', command: ['./gone.sh'] });
    expect((await take()).end).toMatchObject({
      kind: 'other',
      message: expect.stringMatching(/Could not start .\/gone.sh.*ENOENT/),
    });
  });

  test('has a line past the limit logged, and is still heard', async () => {
    const turn = await shellAgent(`head -c ${LINE_LIMIT + 1} /dev/zero; echo; ${RESULT}`).take();
    expect(turn.texts()).toEqual([expect.stringContaining(`longer than ${LINE_LIMIT} characters`)]);
    expect(turn.end).toEqual(result);
  });

  test.each([
    ['lines', `yes ${'x'.repeat(200)} | head -c 500000000`],
    ['one line', 'head -c 500000000 /dev/zero'],
  ])('may print 500 MB as %s', async (_, flood) => {
    const script = fileURLToPath(new URL('fixtures/flood.mjs', import.meta.url));
    const args = [script, scratchDir(), `${flood}; echo; ${RESULT}`];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env: scratchEnv() });
    const { end, peakMb } = JSON.parse(stdout);
    expect(end).toEqual(result);
    expect(peakMb).toBeLessThan(300);
  });
});
