import path from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { stringify } from 'smol-toml';
import type { Environment } from '../../src/domain/environment.js';
import { Cluster, Host, makeRemote } from '../support/cluster.js';
import { scratchDir, scratchEnv, until, writeFiles } from '../support/scratch.js';
import { frontDoor, SERVER_NAME } from './front-door.js';

const [NAMESPACE, API_KEY] = ['team.a1b2c', 'dummy-api-key-0123'];

const cluster = new Cluster();
const remote = makeRemote();
let door: Awaited<ReturnType<typeof frontDoor>>;
/** The same settings, in a TOML profile and in variables. */
let profile: Environment;
let variables: Environment;
let host: Host;

beforeAll(async () => {
  await cluster.start({}, ['--namespace', NAMESPACE]);
  door = await frontDoor(cluster.address, API_KEY);
  const tls = {
    server_name: SERVER_NAME,
    server_ca_cert_path: door.file('ca.pem'),
    client_cert_path: door.file('client.pem'),
    client_key_path: door.file('client.key'),
  };
  const team = { address: door.address, namespace: NAMESPACE, api_key: API_KEY };
  const dir = writeFiles(scratchDir(), {
    'temporal.toml': stringify({ profile: { team: { ...team, tls } } }),
  });
  // An empty address is none, and takes the place of the cluster's own.
  profile = {
    TEMPORAL_ADDRESS: '',
    TEMPORAL_PROFILE: 'team',
    TEMPORAL_CONFIG_FILE: path.join(dir, 'temporal.toml'),
  };
  const named = (prefix: string, settings: object) =>
    Object.entries(settings).map(([name, value]) => [prefix + name.toUpperCase(), value]);
  variables = Object.fromEntries([...named('TEMPORAL_', team), ...named('TEMPORAL_TLS_', tls)]);
  host = await new Host(profile, []).ready();
});

function start(env: Environment, yes: boolean) {
  const request = { checkpoints: 'origin', yes };
  return cluster.world.start({ repo: remote.url, request }, cluster.world.clientWith(env));
}

async function found(query: string): Promise<string[]> {
  const args = ['workflow', 'list', '-n', NAMESPACE, '-o', 'json', '--query', query];
  const runs: { execution: { workflowId: string } }[] = JSON.parse(
    (await cluster.temporal(...args)).stdout,
  );
  return runs.map(({ execution }) => execution.workflowId);
}

test('a run finishes through a profile, in a namespace that lacks the search attributes', async () => {
  const run = await start(profile, true);
  expect(await run.wait()).toMatchObject({ state: 'done', host: host.name });
  await until('it is listed', async () => (await found("WorkflowType = 'run'")).includes(run.id));

  const listed = await cluster.world.cli(['list', '--json'], { env: profile });
  expect(JSON.parse(listed.stdout)).toMatchObject([{ id: run.id }]);
  expect(await cluster.world.client.list()).toEqual([]);

  const agentsEnv = Object.keys(run.agent.calls('implementer')[0]!.env);
  expect(agentsEnv.filter((name) => name.startsWith('TEMPORAL_'))).toEqual([]);
  expect(JSON.stringify(host.log)).not.toContain(API_KEY);
});

test('a worker that may not register them prints a command that does', async () => {
  const { command } = host.log.find((line) => line.command)!;
  door.allowsOperator = true;
  const { TEMPORAL_ADDRESS: _none, ...operator } = profile;
  const PATH = path.dirname(process.env.QUINTET_TEMPORAL_BIN!);
  await execa('/bin/sh', ['-c', command!], {
    env: scratchEnv({ ...operator, PATH }),
    extendEnv: false,
  });
  const filter = `QuintetState = 'waiting' AND QuintetStage = 'plan' AND QuintetGate = 'plan' AND QuintetRepo STARTS_WITH '/'`;
  await until('the server knows them', async () => {
    const args = ['workflow', 'count', '-n', NAMESPACE, '--query', filter];
    return (await cluster.temporal(...args)).exitCode === 0;
  });

  const run = await start(variables, false);
  await run.wait();
  await until('the filter finds the run', async () => (await found(filter)).includes(run.id));
  expect(await found(filter)).toEqual([run.id]);
});

test('a worker connects through variables too, and has nothing to register', async () => {
  const second = await new Host(variables, []).ready();
  expect(second.log.filter((line) => line.command)).toEqual([]);
  expect(await second.end('SIGTERM')).toBe(0);
});

test.each([
  ['a wrong key', { TEMPORAL_API_KEY: 'another-dummy' }, /wrong key.*TEMPORAL_API_KEY/s],
  [
    'no certificate',
    { TEMPORAL_TLS_CLIENT_CERT_PATH: '', TEMPORAL_TLS_CLIENT_KEY_PATH: '' },
    /no certificate.*client certificate/s,
  ],
  ["another server's name", { TEMPORAL_TLS_SERVER_NAME: 'other.test' }, /TEMPORAL_TLS/],
  ['a missing key file', { TEMPORAL_TLS_CLIENT_KEY_PATH: 'missing.key' }, /missing\.key/],
  ['an unknown namespace', { TEMPORAL_NAMESPACE: 'nobody' }, /nobody/],
  ['an unknown profile', { TEMPORAL_PROFILE: 'nobody' }, /nobody.*TEMPORAL_PROFILE/s],
])('a client with %s is told so', async (_what, change, said) => {
  const { failed, stderr } = await cluster.world.cli(['list'], {
    env: { ...variables, ...change },
  });
  expect(stderr).toMatch(said);
  expect(failed).toBe(true);
});
