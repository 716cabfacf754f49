import { readFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import type { Environment } from '../../src/domain/environment.js';
import { describeWith } from '../checks/support.js';
import { Cluster, makeRemote, twoFreePorts } from '../support/cluster.js';
import { atEnd, scratchEnv, until, writeFiles } from '../support/scratch.js';
import { buildImage, INSTRUCTIONS, last, PROJECT, type Stage } from './dockerfile.js';

const cluster = new Cluster();
const NAMESPACE = 'made-by-the-job';

beforeAll(() => cluster.start({ TEMPORAL_NAMESPACE: NAMESPACE }));

const namespaceJob = (RETENTION: string) =>
  execa('/bin/sh', [path.join(PROJECT, 'deploy/namespace.sh')], {
    env: scratchEnv({
      ...cluster.env,
      RETENTION,
      PATH: `${path.dirname(process.env.QUINTET_TEMPORAL_BIN!)}:/usr/bin:/bin`,
    }),
    extendEnv: false,
  });

test('the namespace job makes the namespace, and later changes its retention', async () => {
  const retention = async () => {
    const args = ['operator', 'namespace', 'describe', '-n', NAMESPACE, '-o', 'json'];
    const { config } = JSON.parse((await cluster.temporal(...args)).stdout);
    return Number.parseInt(config.workflowExecutionRetentionTtl, 10) / (24 * 3600);
  };
  await namespaceJob('365d');
  expect(await retention()).toBe(365);
  await namespaceJob('30d');
  expect(await retention()).toBe(30);
});

test("the image has git and the sandboxes' packages, and a user who is not root", () => {
  const apt = INSTRUCTIONS.find(({ text }) => text.startsWith('apt-get '))!.text.split(/\s+/);
  expect(apt).toEqual(expect.arrayContaining(['git', 'bubblewrap', 'socat', 'tini', 'curl']));
  expect(last('USER')).toMatch(/^[1-9]\d*:[1-9]\d*$/);
});

/** Root can become the image's user, who is given these folders. Anyone else stays who they are. */
async function imageUser(root: string, owned: string[]) {
  if (process.getuid?.() !== 0) return {};
  const [uid, gid] = last('USER').split(':').map(Number);
  const options = { uid, gid, env: {}, extendEnv: false, reject: false };
  // Node and the linked packages may be under root's own home.
  const { failed } = await execa(
    process.execPath,
    ['--check', `${PROJECT}/jest.config.js`],
    options,
  );
  if (failed) return {};
  await execa('chmod', ['a+rx', path.dirname(root), root]);
  await execa('chown', ['-R', last('USER'), ...owned]);
  return { uid, gid };
}

describeWith('tini', ({ PATH }) => {
  let image: Stage;
  beforeAll(async () => {
    image = await buildImage();
  });

  const inImage = (extra: Environment) => ({
    cwd: image.dir,
    env: {
      ...image.env,
      PATH: `${image.rooted('/usr/local/bin')}:${PATH}`,
      GIT_CONFIG_SYSTEM: image.rooted('/etc/gitconfig'),
      GIT_TERMINAL_PROMPT: '0',
      ...extra,
    },
    extendEnv: false,
    reject: false,
  });

  test('its entry command turns healthy, finishes a run, and drains on SIGTERM', async () => {
    const sample = ['accounts.js', 'accounts.test.js', 'package.json'].map((name) => [
      name,
      readFileSync(path.join(PROJECT, 'demo/sample', name), 'utf8'),
    ]);
    const remote = makeRemote(Object.fromEntries(sample));
    const user = await imageUser(image.root, [image.env.HOME!, path.dirname(remote.dir)]);
    writeFiles(cluster.world.env.HOME!, {
      '.gitconfig': '[user]\nname = Far Away\nemail = far@example.com\n[safe]\ndirectory = *\n',
    });
    const ports = await twoFreePorts();
    const [metrics, health] = [`127.0.0.1:${ports[0]}`, `127.0.0.1:${ports[1]}`];
    const options = {
      ...inImage({ ...cluster.env, QUINTET_METRICS: metrics, QUINTET_HEALTH: health }),
      ...user,
    };
    const check = last('HEALTHCHECK').replace(/.* CMD /, '');
    const isHealthy = async () => !(await execa('/bin/sh', ['-c', check], options)).failed;
    expect(await isHealthy()).toBe(false);

    await namespaceJob('365d');
    const [program, ...args] = [...JSON.parse(last('ENTRYPOINT')), ...JSON.parse(last('CMD'))];
    const container = execa(program as string, args as string[], {
      ...options,
      forceKillAfterDelay: false,
    });
    atEnd(() => (container.kill(), container));
    await until('it is healthy', isHealthy);

    const command = ['node', image.rooted('/opt/quintet/demo/agent.js')];
    const run = await cluster.run(remote.url, {
      request: { task: 'Reject empty passwords' },
      config: {
        agents: { scripted: { type: 'command', command } },
        checks: [{ name: 'test', run: `node --test && id -u > ${image.env.HOME}/uid` }],
      },
    });
    const status = await run.wait();
    expect(status).toMatchObject({ state: 'done', round: 2 });
    expect(status.sandbox!.confined).toEqual(['setup', 'checks', 'hooks']);
    const ranAs = Number(readFileSync(`${image.env.HOME}/uid`, 'utf8'));
    expect(ranAs).toBe(user.uid ?? process.getuid!());
    expect(await (await fetch(`http://${metrics}/metrics`)).text()).toContain('quintet_rounds');

    container.kill('SIGTERM');
    const { exitCode, stderr } = await container;
    const said = String(stderr)
      .split('\n')
      .map((line) => JSON.parse(line).msg);
    expect(said).toEqual(
      expect.arrayContaining(['Commands run in a sandbox', 'Draining', 'Stopped']),
    );
    expect(exitCode).toBe(0);
  });

  test('its git gives the token to one host, and only over HTTPS', async () => {
    const passwordFor = async (url: string, env: Environment) => {
      const options = { ...inImage(env), input: `url=${url}\n\n` };
      const { stdout } = await execa('git', ['credential', 'fill'], options);
      return /^password=(.*)/m.exec(stdout)?.[1];
    };
    const GH_TOKEN = 'a %s $dummy';
    const elsewhere = { GH_TOKEN, GH_HOST: 'git.example.com' };
    expect(await passwordFor('https://github.com/a/b', { GH_TOKEN })).toBe(GH_TOKEN);
    expect(await passwordFor('https://git.example.com/a/b', elsewhere)).toBe(GH_TOKEN);
    expect(await passwordFor('https://github.com/a/b', elsewhere)).toBeUndefined();
    expect(await passwordFor('https://github.com.example.com/a', { GH_TOKEN })).toBeUndefined();
    expect(await passwordFor('http://github.com/a/b', { GH_TOKEN })).toBeUndefined();
    expect(await passwordFor('https://github.com/a/b', {})).toBeUndefined();
    const gitea = { GITEA_TOKEN: 'dummy', GITEA_URL: 'https://git.example.com:3000/tools' };
    expect(await passwordFor('https://git.example.com:3000/tools/a/b', gitea)).toBe('dummy');
    expect(await passwordFor('https://git.example.com/a/b', gitea)).toBeUndefined();
  });
});
