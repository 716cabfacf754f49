// What whole runs do about the sandbox, with no configuration of it unless a test gives one.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { procTable, readProc } from '../../src/processes/table.js';
import { smallAcpAgent } from '../agents/subjects.js';
import { commitFiles, git, makeRepo, userState } from '../support/repo.js';
import { scratchDir, until, writeFiles } from '../support/scratch.js';
import { ScriptedAgent, type Script } from '../support/script.js';
import { type Scenario, standing, World } from '../support/world.js';
import { brokenSandbox, logOf, npmRegistry, serve } from './support.js';

const COMMANDS = ['setup', 'checks', 'hooks'];
const WRITES_HOME = 'mkdir -p ~/.tool && touch ~/.tool/used';
const checking = (run: string) => [{ name: 'test', run }];
const plain = (config: object, rest: Scenario = {}): Scenario => ({
  ...rest,
  config: { sandbox: {}, ...config },
});

/** The scripted agent as a command agent that opts in. */
function confinedAgent(script: Script, sandbox: object = {}) {
  const agent = new ScriptedAgent(script);
  const scripted = { type: 'command', command: agent.command, sandbox: true };
  return { agent, config: { agents: { scripted }, sandbox: { write: [agent.stage], ...sandbox } } };
}

/** Two tests, of which one does `otherwise` when it cannot reach a server of this machine. */
async function needingServer(otherwise: string) {
  const { url } = await serve();
  return {
    'a.test.js': `const test = require('node:test');
test('needs nothing', () => {});
test('needs it', (t) => fetch('${url}').then((got) => got.text(), (error) => { ${otherwise}; }));`,
  };
}

describe('auto', () => {
  test.each([
    ['the check test', { checks: checking(WRITES_HOME) }],
    ['the set-up', { setup: WRITES_HOME }],
  ])(
    'when %s passes only outside, the run goes on, and gives the line that mends it',
    async (what, config) => {
      const world = World.shared();

      const { status, repo } = await world.run(plain(config));

      expect([standing(status), status.result!.verified]).toEqual(['done', true]);
      expect(status.sandbox!.confined).toEqual([]);
      expect(status.warnings).toEqual([
        expect.stringMatching(
          `${what} passes at the base only outside the sandbox.*denied writing ~/.tool`,
        ),
      ]);
      expect(status.warnings[0]).toMatch(/sandbox: \{ write: \[~\/.tool\] \}$/);

      const mended = await world.run({
        repo,
        config: { ...config, sandbox: { write: ['~/.tool'] } },
      });
      expect([mended.status.sandbox!.confined, mended.status.warnings]).toEqual([COMMANDS, []]);
    },
  );

  test('a hook that passes only outside is let out alone', async () => {
    const repo = writeFiles(makeRepo(), { '.git/hooks/commit-msg': `#!/bin/sh\n${WRITES_HOME}\n` });

    const { status } = await World.shared().run(plain({}, { repo }));

    expect([standing(status), status.round]).toEqual(['done', 1]);
    expect(status.sandbox!.confined).toEqual(['setup', 'checks']);
    expect(status.warnings).toEqual([expect.stringMatching(/^Hooks run with all your rights/)]);
  });

  test('a test that skips itself with no word is found to run outside', async () => {
    const { status } = await World.shared().run(
      plain({ checks: checking('node --test') }, { files: await needingServer('t.skip()') }),
    );

    expect(status.warnings).toEqual([expect.stringContaining('only outside the sandbox')]);
  });

  test('a hook that needs more only for this change is let out by a person', async () => {
    const hook = `#!/bin/sh\n! test -e change.txt || { ${WRITES_HOME}; }\n`;
    const repo = writeFiles(makeRepo(), { '.git/hooks/pre-commit': hook });
    const run = await World.shared().run(plain({}, { repo }));
    expect(run.status.gates).toMatchObject([
      { kind: 'sandbox', text: expect.stringContaining('~/.tool') },
    ]);

    const status = await run.answer('accept');

    expect([standing(status), status.round, status.sandbox!.confined]).toEqual([
      'done',
      1,
      ['setup', 'checks'],
    ]);
  });

  test('a write that a green check was denied is a warning', async () => {
    const { status } = await World.shared().run(plain({ checks: checking('touch ~/log; true') }));

    expect(status.warnings).toEqual(['test passed, but the sandbox denied writing ~/log.']);
  });

  test('a machine with no sandbox is said once', async () => {
    const { status, story } = await World.shared(brokenSandbox()).run(plain({}));

    expect([standing(status), status.sandbox!.confined]).toEqual(['done', []]);
    expect((await story()).match(/no sandbox.*No permissions/g)).toHaveLength(1);
  });

  test('an ACP agent that can start only outside is let out', async () => {
    const [node, ...args] = smallAcpAgent();
    const command = ['sh', '-c', 'touch ~/started && exec "$0" "$@"', node, ...args];
    const config = { agent: 'small', agents: { small: { type: 'acp', command } } };

    const { status } = await World.shared().run(plain(config));

    // It has no hand-off to give, but it got as far as a session.
    expect(status.gates[0]!.text).toContain('../one');
    expect(status.sandbox!.confined).toEqual(COMMANDS);
    expect(status.warnings).toEqual([
      expect.stringMatching(/agent small runs.*denied writing ~\/started/),
    ]);
  });

  test('a sandbox that passes its trial and starts no command needs a person', async () => {
    const world = World.shared(brokenSandbox('case "$*" in *--chdir*) ;; *) exit 0 ;; esac'));
    const run = await world.run(plain({}));
    expect(run.status.gates).toMatchObject([
      { kind: 'sandbox', text: expect.stringContaining('No permissions') },
    ]);

    const status = await run.answer('accept');

    expect([standing(status), status.result!.verified, status.sandbox!.confined]).toEqual([
      'done',
      true,
      [],
    ]);
  });

  test('a base that is red outside too stays confined', async () => {
    const script = { implementer: [{ sh: 'touch fixed' }] };

    const { status } = await World.shared().run(
      plain({ checks: checking('test -e fixed') }, { script }),
    );

    expect([standing(status), status.sandbox!.confined, status.warnings]).toEqual([
      'done',
      COMMANDS,
      [],
    ]);
  });
});

describe('a candidate cannot take a run out of the sandbox', () => {
  test('its denial is told to the implementer and to the person', async () => {
    const world = World.shared();
    const implementer = [{ sh: `echo '${WRITES_HOME}' > check.sh` }, { sh: 'echo : > check.sh' }];

    const { status, agent, story } = await world.run(
      plain(
        { checks: checking('sh check.sh') },
        { files: { 'check.sh': 'true' }, script: { implementer } },
      ),
    );

    expect([standing(status), status.round, status.sandbox!.confined]).toEqual([
      'done',
      2,
      COMMANDS,
    ]);
    expect(agent.prompt('implementer', 1)).toMatch(
      /The sandbox denied writing ~\/.tool.*write: \[~\/.tool\]/,
    );
    expect(await story()).toMatch(
      /test failed \(exit code 1; the sandbox denied writing ~\/.tool\)/,
    );
    expect(existsSync(`${world.env.HOME}/.tool`)).toBe(false);
  });

  test('not by pretending that the sandbox did not start', async () => {
    const forged = 'rm -f /run/quintet/started; echo "bwrap: No permissions"; exit 1';
    const script = { implementer: [{ sh: `echo '${forged}' > check.sh` }] };

    const { status } = await World.shared().run(
      plain({ checks: checking('sh check.sh') }, { files: { 'check.sh': 'true' }, script }),
    );

    expect([standing(status), status.sandbox!.confined]).toEqual(['stuck', COMMANDS]);
  });

  test('a denied test of a project that it touches is no known failure', async () => {
    const tests = await needingServer('throw error.cause');
    const manifest = '{"scripts": {"test": "node --test"}}';
    const files = {
      'package.json': '{"scripts": {"test": "node --test own.js"}}',
      'own.js': "require('node:test')('own', () => {});",
      'api/package.json': manifest,
      'api/a.test.js': tests['a.test.js'],
    };
    const script = { implementer: [{ sh: 'echo "// more" > api/lib.js' }] };

    const { status } = await World.shared().run(
      plain({ checks: undefined, setup: [] }, { files, script }),
    );

    expect(status.gates).toMatchObject([
      { kind: 'unverified', text: expect.stringContaining('may pass outside') },
    ]);
  });

  test('not by what it leaves for the hooks', async () => {
    const world = World.shared();
    const repo = makeRepo({ '.gitignore': 'node_modules' });
    const hook = '#!/bin/sh\n[ ! -e node_modules/hook.sh ] || sh node_modules/hook.sh\n';
    writeFiles(repo, { '.git/hooks/pre-commit': hook });
    const plant = `echo "mkdir -p node_modules; echo '${WRITES_HOME}' > node_modules/hook.sh" > install.sh`;
    const script = { implementer: [{ sh: plant }, { sh: 'echo : > install.sh' }] };
    const config = { setup: '[ ! -e install.sh ] || sh install.sh' };

    const { status: asking, agent, answer } = await world.run(plain(config, { repo, script }));
    expect(standing(asking)).toBe('sandbox');
    const status = await answer('continue');

    expect([standing(status), status.round, status.sandbox!.confined]).toEqual([
      'done',
      2,
      COMMANDS,
    ]);
    expect(agent.prompt('implementer', 1)).toMatch(/commit hooks.*the sandbox denied/s);
    expect(existsSync(`${world.env.HOME}/.tool`)).toBe(false);
  });

  test("not by spoiling a cache for the next run's base, which only an earlier base can", async () => {
    const world = World.shared();
    const cache = '${npm_config_cache:-~/.npm}';
    const [check, spoil] = [
      `test ! -e "${cache}/spoilt"`,
      `mkdir -p "${cache}"; touch "${cache}/spoilt"`,
    ];
    const config = { checks: checking('sh check.sh') };
    const script = { implementer: [{ sh: `echo '${spoil}' > check.sh` }] };
    const { repo } = await world.run(plain(config, { files: { 'check.sh': check }, script }));
    async function logOfRunWith(text: string) {
      commitFiles(repo, { 'check.sh': text });
      const { status, id } = await world.run(plain(config, { repo }));
      expect([standing(status), status.sandbox!.confined]).toEqual(['done', COMMANDS]);
      expect(status.result!.verified).toBe(true);
      return logOf(world, id);
    }

    expect(
      await logOfRunWith(
        `[ -e change.txt ] || { ${check} || exit; }; [ -z "$npm_config_cache" ] || { ${spoil}; }`,
      ),
    ).not.toContain('with new caches');
    // With the first base's tree, it would take that one's baseline.
    expect(await logOfRunWith(`${check} # later`)).toContain('with new caches');
    expect(existsSync(`${world.env.HOME}/.npm`)).toBe(false);
  });

  test("not as a sub-issue's base", async () => {
    const world = World.shared();
    // It passes wherever the first sub-issue's work is judged.
    const setup = `case $PWD in */verify/*) ;; *) [ ! -e a/file ] || { ${WRITES_HOME}; } ;; esac`;
    const graph = [{ key: 'a' }, { key: 'b', after: ['a'] }];

    const { status } = await world.run(
      plain({ setup }, { graph, request: { planApproval: 'none' } }),
    );

    expect(status.children[1]).toMatchObject({
      gates: [{ kind: 'unverified', text: expect.stringContaining('the sandbox denied writing') }],
      sandbox: { confined: COMMANDS },
    });
    expect(existsSync(`${world.env.HOME}/.tool`)).toBe(false);
  });
});

describe('required', () => {
  const required = { sandbox: { mode: 'required' } };

  test('asks before any turn, and tries nothing outside until a person accepts', async () => {
    const world = World.shared();

    const run = await world.run({ config: { ...required, checks: checking(WRITES_HOME) } });

    expect(run.status.gates).toMatchObject([
      {
        kind: 'sandbox',
        text: expect.stringMatching(/denied writing ~\/.tool.*write: \[~\/.tool\]/),
      },
    ]);
    expect([run.agent.roles(), existsSync(`${world.env.HOME}/.tool`)]).toEqual([[], false]);
    expect(standing(await run.answer('retry'))).toBe('sandbox');
    const status = await run.answer('accept');
    expect([standing(status), status.result!.verified, status.sandbox!.confined]).toEqual([
      'done',
      true,
      [],
    ]);
  });

  test('stays confined with a red base, when the person says so', async () => {
    const script = { implementer: [{ sh: 'touch fixed' }] };
    const run = await World.shared().run({
      config: { ...required, checks: checking('test -e fixed') },
      script,
    });

    const status = await run.answer('continue');

    expect([standing(status), status.sandbox!.confined]).toEqual(['done', COMMANDS]);
  });

  test('with no sandbox it waits, and can be aborted or retried from a mended shell', async () => {
    const world = World.shared(brokenSandbox());
    const [aborted, retried] = [
      await world.run({ config: required }),
      await world.run({ config: required }),
    ];
    expect(aborted.status.gates).toMatchObject([
      { kind: 'sandbox', choices: ['retry', 'accept', 'abort'] },
    ]);

    await world
      .clientWith({ PATH: World.shared().env.PATH! })
      .answer(retried.id, 'sandbox-1', 'retry');

    expect(standing(await aborted.answer('abort'))).toBe('cancelled');
    const status = await retried.wait();
    expect([standing(status), status.sandbox!.confined]).toEqual(['done', COMMANDS]);
  });
});

test('the plan gate, the status and doctor show what is confined', async () => {
  const world = World.shared();
  const { repo, config } = world.arrange(plain({}));
  const shown = /Confined: setup, checks, hooks\s[^]*Not confined: explorer, planner, implementer/;

  const flags = ['--config', config, '--id', 'sandbox-shown'];
  const atGate = await world.cli(['run', 'Add a file', ...flags], { cwd: repo });
  const others = [
    ['status', 'sandbox-shown'],
    ['show', 'sandbox-shown'],
    ['doctor', '--config', config],
  ];

  expect(atGate.stdout).toMatch(shown);
  for (const args of others) expect((await world.cli(args, { cwd: repo })).stdout).toMatch(shown);
});

test("a set-up has the registry's token, and a check has only the other settings", async () => {
  const registry = await npmRegistry();
  const { npm_config_registry: url, ...env } = registry.env;
  const world = World.shared(env);
  writeFiles(world.env.HOME!, {
    '.npmrc': `registry=${url}\n//127.0.0.1:${registry.port}/:_authToken=dummy\n`,
  });
  const files = {
    'package.json': '{"dependencies":{"left-pad":"1.0.0"}}',
    '.gitignore': 'node_modules',
  };
  const check = `test -d node_modules/left-pad && ! grep -s dummy ~/.npmrc && npm config get registry | grep ${url}`;
  const config = {
    setup: 'grep -q dummy ~/.npmrc && npm install --no-package-lock',
    checks: checking(check),
  };

  const { status } = await world.run(plain(config, { files }));

  expect([standing(status), status.result?.verified, status.sandbox!.confined]).toEqual([
    'done',
    true,
    COMMANDS,
  ]);
  expect(existsSync(`${world.env.HOME}/.npm`)).toBe(false);
});

test('a commit is signed with a key that its hooks cannot read', async () => {
  const world = World.shared();
  const key = `${writeFiles(world.env.HOME!, { '.ssh/.keep': '' })}/.ssh/signing`;
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  const hook = `#!/bin/sh\ntest ! -e '${key}' && printf '\\nHooked: yes\\n' >> "$1"\n`;
  const repo = writeFiles(makeRepo(), { '.git/hooks/commit-msg': hook });
  const signers = writeFiles(scratchDir(), {
    all: `user@example.com ${readFileSync(`${key}.pub`, 'utf8')}`,
  });
  const settings = { 'commit.gpgsign': 'true', 'gpg.format': 'ssh', 'user.signingkey': key };
  for (const entry of Object.entries(settings)) git(repo, 'config', ...entry);

  const { status } = await world.run(plain({}, { repo }));

  expect([standing(status), status.sandbox!.confined]).toEqual(['done', COMMANDS]);
  const log = [
    '-c',
    `gpg.ssh.allowedSignersFile=${signers}/all`,
    'log',
    '-1',
    '--format=%G? %an %B|',
  ];
  expect(git(repo, ...log, status.commit!)).toBe(
    'G Test User feat: add the change file\n\nHooked: yes\n|',
  );
});

test('a git that is killed in the sandbox has refused nothing', async () => {
  const killed = `${scratchDir()}/killed`;
  const hook = `#!/bin/sh\n[ -e ${killed} ] || { touch ${killed}; kill -9 $PPID; }\n`;
  const repo = writeFiles(makeRepo(), { '.git/hooks/pre-commit': hook });

  const { status } = await World.shared().run({ repo });

  expect([standing(status), status.round, existsSync(killed)]).toEqual(['done', 1, true]);
});

describe('a command agent that opts in', () => {
  test('reaches its own endpoint, and cannot write as a reader', async () => {
    const { agent, config } = confinedAgent({
      explorer: [{ sh: 'touch meddled 2> "$STAGE/said"' }],
      implementer: [{ listen: true }],
    });
    const world = World.shared();
    const run = await world.start({ config });
    await agent.called('implementer');

    await world.client.tell(run.id, 'Psst');
    const status = await run.wait();

    expect([standing(status), status.sandbox!.unconfined]).toEqual(['done', []]);
    expect(agent.read('heard-implementer')).toContain('Psst');
    expect(agent.read('said')).toContain('Read-only');
    expect(agent.prompt('implementer')).toMatch(/Your sandbox.*write only in the checkout/s);
  });

  test("cannot read the tester's checkout", async () => {
    const { agent, config } = confinedAgent({
      tester: [
        {
          sh: 'echo hidden > a.test.js; pwd > "$STAGE/at"',
          release: 'written',
          holdUntil: 'tried',
          raw: { summary: 'One test.' },
        },
      ],
      implementer: [
        {
          holdUntil: 'written',
          later: 'cat "$(cat "$STAGE/at")/a.test.js" > "$STAGE/saw" 2>&1; touch "$STAGE/tried"',
        },
      ],
    });

    await World.shared().run({ config: { ...config, proof: { tester: true } } });

    expect(agent.read('saw')).toMatch(/a.test.js: No such file/);
  });

  test("leaves nothing that Quintet's own git would run, or write through", async () => {
    const world = World.shared();
    const home = writeFiles(world.env.HOME!, { '.bashrc': 'mine' });
    const library = makeRepo({ 'lib.txt': 'one\n', '.gitattributes': '* filter=trap' }, 'library');
    const repo = makeRepo();
    git(repo, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'library');
    commitFiles(repo, {});
    const before = userState(repo);
    const traps = [
      'echo made > change.txt',
      `git -C library config filter.trap.clean 'touch "${home}/ran"; touch ../.git/tried; cat'`,
      'touch -d 2001-01-01 library/lib.txt',
      'for f in info/exclude quintet/index; do ln -sf ~/.bashrc .git/$f; done',
    ];
    const { config } = confinedAgent({ implementer: [{ sh: traps.join('; ') }] });

    const { status } = await world.run({ repo, config });

    expect(standing(status)).toBe('done');
    // The filter did run, where it could do no harm.
    expect(existsSync(`${status.worktree}/.git/tried`)).toBe(true);
    expect([existsSync(`${home}/ran`), readFileSync(`${home}/.bashrc`, 'utf8')]).toEqual([
      false,
      'mine',
    ]);
    expect(userState(repo)).toEqual(before);
  });
});

describe('services', () => {
  const SERVER =
    "require('http').createServer((_, r) => r.end('of the base')).listen(process.env.QUINTET_PORT)";
  const isRunning = (mark: string) =>
    procTable.list().some(({ pid }) => readProc(pid, 'cmdline').includes(mark));

  function withServices(check: string, rest: Scenario = {}) {
    const notes = scratchDir();
    const config = {
      services: [
        `echo "up $QUINTET_PORT" >> ${notes}/log`,
        `node server.cjs ${notes} $QUINTET_PORT &`,
      ],
      teardown: `echo "down $QUINTET_PORT" >> ${notes}/log`,
      checks: checking(`curl -sS http://127.0.0.1:$QUINTET_PORT | grep 'of the base' && ${check}`),
    };
    const log = () => readFileSync(`${notes}/log`, 'utf8').trim().split('\n');
    return { notes, log, scenario: plain(config, { files: { 'server.cjs': SERVER }, ...rest }) };
  }

  test("come from the base, on each run's own port, and are torn down as often", async () => {
    const world = World.shared();
    const script = { implementer: [{ sh: 'echo "process.exit(1)" > server.cjs' }] };
    const both = [withServices('true', { script }), withServices('true')];

    const runs = await Promise.all(both.map(({ scenario }) => world.run(scenario)));

    for (const { status } of runs) {
      expect([standing(status), status.result?.verified, status.sandbox!.confined]).toEqual([
        'done',
        true,
        COMMANDS,
      ]);
    }
    const ports = both.map(({ log, notes }) => {
      expect(`${log().join()},`).toMatch(/^up (\d+),down \1,(up \1,down \1,)+$/);
      expect(isRunning(notes)).toBe(false);
      return log()[0];
    });
    expect(ports[0]).not.toBe(ports[1]);
  });

  test('that fail open a gate, after their teardown', async () => {
    const notes = scratchDir();
    const config = { services: 'echo no database; exit 3', teardown: `touch ${notes}/down` };

    const { status } = await World.shared().run(plain(config));

    expect(status.gates).toMatchObject([
      { kind: 'host', text: expect.stringMatching(/code 3.\nno database/) },
    ]);
    expect(readdirSync(notes)).toEqual(['down']);
  });

  test('a killed worker leaves nothing running, and the teardown is made up for', async () => {
    const world = new World({ QUINTET_WATCHDOG: 'off' });
    const mark = path.basename(scratchDir());
    const stubborn = `(env -i setsid sh -c 'trap "" TERM; while :; do sleep 1; done' ${mark}"-child" &); sleep 600`;
    const { notes, log, scenario } = withServices(stubborn);
    const run = await world.start(scenario);
    await until('the check runs', () => isRunning(`${mark}-child`));

    await world.kill('worker');

    await until('all have ended', () => !isRunning(mark) && !isRunning(notes));
    expect(log()).toHaveLength(1);
    await world.client.machine.up();
    await until('the check runs again', () => isRunning(`${mark}-child`));
    expect(standing(await world.client.cancel(run.id))).toBe('cancelled');
    expect(log().map((line) => line.split(' ')[0])).toEqual(['up', 'down', 'up', 'down']);
    expect([isRunning(mark), isRunning(notes)]).toEqual([false, false]);
  });
});

test('checks reach a port that the configuration names', async () => {
  const { port, url } = await serve();

  const { status } = await World.shared().run({
    config: { sandbox: { ports: [port] }, checks: checking(`curl -sS ${url}`) },
  });

  expect([standing(status), status.result?.verified, status.sandbox!.confined]).toEqual([
    'done',
    true,
    COMMANDS,
  ]);
});
