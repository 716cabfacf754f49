// The real Codex binary against a scripted model server.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { failureOf } from '../../../src/agents/codex/failure.js';
import { codexEnv } from '../../support/agent-programs.js';
import { call, DUMMY_KEY, type Reply, say, startModelServer } from '../../support/model-server.js';
import { atEnd, scratchDir, until, writeFiles } from '../../support/scratch.js';
import { createSetting, RUN_SECRET } from '../setting.js';

const done = say('{"summary":"Done"}');
const shell = (cmd: string) => call('exec_command', { cmd, yield_time_ms: 30_000 });

async function codex(replies: Reply[], config: object = {}, files: Record<string, string> = {}) {
  const server = await startModelServer(
    ({ prompt, toolResults }) =>
      (prompt === 'Psst' ? undefined : replies[toolResults.length]) ?? done,
  );
  atEnd(() => server.close());
  const spec = { type: 'codex', name: 'codex' } as const;
  const setting = createSetting(spec, codexEnv(server.url, config), files);
  const said = () => server.requests.at(-1)!.toolResults.map(({ text }) => text);
  return { ...setting, server, said };
}

describe('Codex', () => {
  test("starts nobody's MCP servers, and leaves the user's configuration alone", async () => {
    const marks = scratchDir();
    const touch = (name: string) => ({ command: 'touch', args: [path.join(marks, name)] });
    const { take, env, server } = await codex(
      [shell('true')],
      { mcp_servers: { mine: touch('user') }, notify: ['touch', path.join(marks, 'notify')] },
      {
        '.codex/config.toml': `developer_instructions = "OF THE REPOSITORY"
[mcp_servers.theirs]\ncommand = "touch"\nargs = ["${marks}/repository"]\n`,
      },
    );
    const config = () => readFileSync(path.join(env.CODEX_HOME!, 'config.toml'), 'utf8');
    const before = config();

    expect((await take()).end).toMatchObject({ type: 'result' });

    expect(readdirSync(marks)).toEqual([]);
    expect(server.requests[0]!.system).not.toContain('OF THE REPOSITORY');
    expect(config()).toBe(before);
  });

  test("the implementer's shell has no key, and writes only where it should", async () => {
    const [allowed, outside] = [scratchDir(), scratchDir()];
    const { take, said, cwd } = await codex(
      [
        shell('env'),
        shell(`touch ${outside}/a; touch ${allowed}/a .git/a "$GOCACHE" && echo git is open`),
        shell('ls "$GOCACHE" && echo cache is open'),
      ],
      {
        sandbox_mode: 'danger-full-access',
        sandbox_workspace_write: { writable_roots: [allowed] },
      },
    );

    const turn = await take();

    expect(said()[0]).toContain('HOME=');
    expect(said()[0]).not.toContain(DUMMY_KEY);
    expect(said()[1]).not.toContain('git is open');
    expect(said()[2]).toContain('cache is open');
    expect([readdirSync(allowed), readdirSync(outside)]).toEqual([['a'], []]);
    expect(readdirSync(cwd).toSorted()).toEqual(['.git', 'readme.txt']);
    expect(turn.texts('action')[0]).toBe('Run env');
  });

  test("a reader's shell sees its checkout and notes, and nothing else of any run", async () => {
    const { take, said, changes } = await codex([
      shell(
        'cat readme.txt ../notes/task.md ../env.json ../../other/env.json; git log; touch a 2>&1',
      ),
      shell(
        `node -e "net.createServer().listen(0, '127.0.0.1', () => process.exit(console.log('up')))"`,
      ),
    ]);

    await take({ access: 'read' });

    expect(said()[0]).toMatch(/first words.*the long task.*The first commit.*Read-only/s);
    expect(said()[0]).not.toContain(RUN_SECRET);
    expect(said()[1]).toMatch(/^up$/m);
    expect(changes()).toEqual([]);
  });

  test("a resumed conversation takes the new turn's model, folder and access", async () => {
    const { take, server, said, changes } = await codex([shell('pwd; touch a')]);
    const first = await take({ cwd: scratchDir() });
    const elsewhere = writeFiles(scratchDir(), { b: '' });

    await take({
      conversation: first.conversation(),
      cwd: elsewhere,
      access: 'read',
      model: 'gpt-5.4',
    });

    expect(server.requests.at(-1)!.model).toBe('gpt-5.4');
    expect(said()[0]).toContain(elsewhere);
    expect([readdirSync(elsewhere), changes()]).toEqual([['b'], []]);
  });

  test('a message sent before a command is delivered after it', async () => {
    const { start, has, cwd, server } = await codex([
      shell('touch started; until [ -e go ]; do sleep 0.05; done'),
    ]);
    let delivery: Promise<boolean> | undefined;
    const turn = start({}, { onSteerable: (steer) => void (delivery = steer('Psst')) });
    await until('the command runs', () => has('started'));
    const seen = turn.events.length;
    await until('it shows life in a silent command', () => turn.events.length > seen + 1);
    writeFiles(cwd, { go: '' });

    expect(await turn.ended).toMatchObject({ type: 'result' });
    expect(await delivery).toBe(true);
    expect(server.requests[1]!.prompts).toEqual(['Do the task.', 'Psst']);
  });

  test('a missing key needs a person, and a server that is down does not', async () => {
    const { take, env, server } = await codex([]);
    await server.close();
    expect((await take()).end).toMatchObject({ kind: 'overloaded' });
    delete env.SCRIPTED_API_KEY;
    const message = expect.stringContaining('SCRIPTED_API_KEY');
    expect((await take()).end).toMatchObject({ kind: 'auth', message });
  });

  test('a limit resets when the last window that is used up does', () => {
    const error = { message: '', codexErrorInfo: 'usageLimitExceeded' };
    const resetWith = (usedPercent: number) =>
      failureOf(error, {
        primary: { usedPercent: 100, resetsAt: 60 },
        secondary: { usedPercent, resetsAt: 120 },
      });
    expect(resetWith(40)).toMatchObject({ retryAt: '1970-01-01T00:01:00.000Z' });
    expect(resetWith(100)).toMatchObject({ retryAt: '1970-01-01T00:02:00.000Z' });
  });
});
