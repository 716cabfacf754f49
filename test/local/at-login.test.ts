// No test has systemd or launchd run anything. Their files are read by real parsers, under a scratch HOME.
import { existsSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { atLogin, startAtLogin, stopStartingAtLogin } from '../../src/local/login/at-login.js';
import { refreshScript, scriptOf, scriptText } from '../../src/local/login/script.js';
import { unitOf } from '../../src/local/login/units.js';
import { Home } from '../../src/store/home.js';
import { describeWith } from '../checks/support.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

const ODD = `50% %h $HOME \${x} "it's" <a&b> a=b; é\\`;

function newHome(name = ODD): Home {
  return new Home(writeFiles(path.join(scratchDir(), name), { 'services/x': '', 'logs/x': '' }));
}

describeWith('systemd-analyze', ({ PATH }) => {
  test('systemd accepts the unit, and reads the path of its script as it is', async () => {
    const [home, env] = [newHome(), scratchEnv({ PATH: PATH!, XDG_RUNTIME_DIR: scratchDir() })];
    const { file, text } = unitOf(home, env, 'linux');
    writeFiles(path.dirname(file), { [path.basename(file)]: text });
    const verify = (more = {}) =>
      execa('systemd-analyze', ['--user', '--man=no', 'verify', file], {
        env: { ...env, ...more },
        extendEnv: false,
        all: true,
      });
    expect((await verify()).all).toBe('');

    const { stdout } = await verify({ SYSTEMD_LOG_LEVEL: 'debug' });
    expect(stdout).toContain(`Description: Quintet (${home.root})`);
    // It prints the command for a shell, and turns `$$` into `$` only when it runs it.
    const [, command] = /Command Line: \/bin\/sh (.*)/.exec(stdout)!;
    const word = await execa('/bin/sh', ['-c', `printf %s ${command}`], { env, extendEnv: false });
    expect(word.stdout).toBe(scriptOf(home).replaceAll('$', '$$$$'));
  });
});

describeWith('python3', (env) => {
  test("the launchd agent is a property list that runs the home's script", async () => {
    const home = newHome();
    const { file, text } = unitOf(home, { HOME: '/Users/ann' }, 'darwin');
    const read =
      'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
    const options = { input: text, env: scratchEnv(env), extendEnv: false };
    const agent = JSON.parse((await execa('python3', ['-c', read], options)).stdout);
    expect(agent).toMatchObject({
      ProgramArguments: ['/bin/sh', scriptOf(home)],
      RunAtLoad: true,
      AbandonProcessGroup: true,
    });
    expect(file).toBe(`/Users/ann/Library/LaunchAgents/${agent.Label}.plist`);
  });
});

describe('the script', () => {
  const telling = (name: string) => `#!/bin/sh\necho ${name} "$@"\nenv\n`;

  async function login(gone: string[]) {
    const home = newHome();
    const dir = writeFiles(path.join(scratchDir(), 'a=b $c'), {
      'old/node': telling('old node'),
      'old/cli.js': '',
      'old/temporal': telling('temporal'),
      'bin/node': telling('new node'),
      'bin/quintet': telling('new quintet'),
    });
    const [node, cli, temporal] = ['node', 'cli.js', 'temporal'].map(
      (name) => `${dir}/old/${name}`,
    );
    const env = scratchEnv({ PATH: `${dir}/bin:/usr/bin:/bin`, GITEA_TOKEN: 'secret-0123' });
    const text = scriptText({ home, env, node: node!, cli: cli!, temporal });
    writeFileSync(scriptOf(home), text);
    for (const name of gone) rmSync(`${dir}/old/${name}`);
    const ofTheManager = { TEMPORAL_ADDRESS: '127.0.0.1:1' };
    await execa('/bin/sh', [scriptOf(home)], { env: ofTheManager, extendEnv: false });
    const said = readFileSync(home.path('logs', 'login.log'), 'utf8').replaceAll(dir, 'DIR');
    return { home, text, said: said.split('\n') };
  }

  test("runs `up` with the home, and with no secret and nothing of the manager's", async () => {
    const { home, text, said } = await login([]);
    expect(said[0]).toBe('old node DIR/old/cli.js up');
    expect(said).toContain(`QUINTET_HOME=${home.root}`);
    expect(said).toContain('QUINTET_TEMPORAL_BIN=DIR/old/temporal');
    expect(`${text}${said.join()}`).not.toMatch(/secret-0123|TEMPORAL_ADDRESS/);
  });

  test.each([
    ['node', 'new node DIR/old/cli.js up'],
    ['cli.js', 'new quintet up'],
    ['temporal', 'QUINTET_TEMPORAL_BIN='],
  ])('does without a %s that an upgrade has removed', async (name, line) => {
    expect((await login([name])).said).toContain(line);
  });

  test('is rewritten for a new worker only if it was asked for', () => {
    const options = { home: newHome(), env: scratchEnv() };
    refreshScript(options);
    expect(existsSync(scriptOf(options.home))).toBe(false);
    writeFileSync(scriptOf(options.home), 'Of an older build');
    refreshScript(options);
    expect(readFileSync(scriptOf(options.home), 'utf8')).toContain(process.execPath);
  });
});

(process.platform === 'linux' ? describe : describe.skip)('on Linux', () => {
  const withSystemctl = (script: string) =>
    scratchEnv({ PATH: writeFiles(scratchDir(), { systemctl: `#!/bin/sh\n${script}\n` }) });

  test('each home has its own unit, which is enabled once and removed alone', async () => {
    const env = withSystemctl('echo LoadState=loaded');
    const [one, other] = [
      { home: newHome(), env },
      { home: newHome(), env },
    ];
    await startAtLogin(one);
    const { file, notes } = await startAtLogin(one);
    const kept = await startAtLogin(other);
    const link = unitOf(one.home, env).link!;
    expect([readlinkSync(link), notes]).toEqual([file, [expect.stringContaining('linger')]]);

    expect(await stopStartingAtLogin(one)).toEqual({ file: null, notes: [`Removed ${file}`] });
    expect(() => readlinkSync(link)).toThrow('ENOENT');
    expect([atLogin(one).file, atLogin(other).file]).toEqual([null, kept.file]);
    expect(await stopStartingAtLogin(one)).toEqual({ file: null, notes: [] });

    rmSync(scriptOf(other.home));
    expect(atLogin(other).notes).toEqual([expect.stringContaining('which is gone')]);
  });

  test('with no systemd that answers, it gives a line for cron', async () => {
    const home = newHome('50% off');
    const line = `@reboot /bin/sh ${path.dirname(home.root)}/50\\%' off/services/login.sh'`;
    const { notes } = await startAtLogin({ home, env: withSystemctl('exit 1') });
    expect(notes).toEqual([expect.stringContaining(line)]);

    const without = { home, env: scratchEnv({ PATH: scratchDir() }) };
    await expect(startAtLogin(without)).rejects.toThrow(line);
    expect([atLogin(without).file, existsSync(scriptOf(home))]).toEqual([null, true]);
  });
});
