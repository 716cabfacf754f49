// `docker-compose config` needs no engine. These tests read the model that it resolves.
import { cpSync, existsSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import type { Environment } from '../../src/domain/environment.js';
import { PINNED } from '../../src/local/server/temporal-release.js';
import { describeWith } from '../checks/support.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { INSTRUCTIONS, last, PROJECT } from './dockerfile.js';

interface Service {
  image: string;
  restart: string;
  environment: Record<string, string | null>;
  networks: Record<string, unknown>;
  ports?: { host_ip?: string; published?: string }[];
  volumes?: { type: string; source?: string; target: string; read_only?: boolean }[];
  depends_on?: Record<string, { condition: string }>;
  healthcheck?: object;
}

const SECRETS = {
  POSTGRES_PASSWORD: 'dummy-password',
  ANTHROPIC_API_KEY: 'dummy-model-key',
  GH_TOKEN: 'dummy-git-token',
  QUINTET_PAYLOAD_KEY: 'dummy-payload-key',
};

describeWith('docker-compose', ({ PATH }) => {
  /** In a copy, so that a developer's own .env is not read. */
  function config(env: Environment, files: Record<string, string> = {}) {
    const cwd = writeFiles(scratchDir(), files);
    for (const name of ['docker-compose.yml', 'deploy']) {
      cpSync(path.join(PROJECT, name), path.join(cwd, name), { recursive: true });
    }
    const options = { cwd, env: scratchEnv({ PATH: PATH!, ...env }), extendEnv: false };
    return execa('docker-compose', ['config', '--format', 'json'], options);
  }

  let services: Record<string, Service>;
  const those = (holds: (service: Service) => unknown) =>
    Object.keys(services).filter((name) => holds(services[name]!));

  beforeAll(async () => {
    // The address is the one that a client on this machine has in its shell.
    const { stdout, stderr } = await config({ ...SECRETS, TEMPORAL_ADDRESS: '127.0.0.1:7233' });
    if (stderr) throw new Error(stderr);
    ({ services } = JSON.parse(stdout));
  });

  test('every image is pinned, and the server is the one that the tests run', () => {
    expect(those(({ image }) => !/:\d+\.\d+/.test(image))).toEqual(['worker']);
    expect(INSTRUCTIONS[0]!.text).toMatch(/^node:\d+\.\d+\.\d+-/);
    expect(services.temporal!.image).toBe(`temporalio/server:${PINNED.server}`);
    expect(services.schema!.image).toBe(`temporalio/admin-tools:${PINNED.server}`);
  });

  test('ports are on loopback, and workers cannot reach the database', () => {
    expect(those(({ ports }) => ports)).toEqual(['temporal', 'ui', 'worker']);
    expect(those(({ ports }) => ports?.some((port) => port.host_ip !== '127.0.0.1'))).toEqual([]);
    expect(Object.keys(services.postgres!.networks)).toEqual(['database']);
    expect(those(({ networks }) => 'database' in networks)).toEqual([
      'postgres',
      'schema',
      'temporal',
    ]);
  });

  test('each service waits until the one before it is healthy or done', () => {
    const [healthy, done] = ['service_healthy', 'service_completed_successfully'];
    const after = (name: string, condition: string) => ({ depends_on: { [name]: { condition } } });
    expect(services).toMatchObject({
      schema: after('postgres', healthy),
      temporal: after('schema', done),
      namespace: after('temporal', healthy),
      ui: after('namespace', done),
      worker: after('namespace', done),
    });
    // The worker's is in its image.
    expect(those(({ healthcheck }) => healthcheck)).toEqual(['postgres', 'temporal', 'ui']);
    expect(those(({ restart }) => restart === 'no')).toEqual(['namespace', 'schema']);
  });

  test('the database outlives its container, and mounted files exist and are read-only', () => {
    expect(services.postgres!.volumes).toMatchObject([{ type: 'volume', source: 'database' }]);
    const files = Object.values(services)
      .flatMap(({ volumes = [] }) => volumes)
      .filter(({ type }) => type === 'bind')
      .map(({ source, read_only }) => existsSync(source!) && read_only);
    expect(files).toEqual([true, true, true]);
  });

  test('replicas share no name, home or port, and have time to drain', () => {
    const worker = services.worker!;
    expect(worker).not.toHaveProperty('container_name');
    expect(worker.volumes).toEqual([{ type: 'volume', target: last('VOLUME'), volume: {} }]);
    expect(worker.ports!.filter(({ published }) => published)).toEqual([]);
    expect(worker).toMatchObject({ stop_grace_period: '1m0s', cap_drop: ['ALL'] });
    expect(worker.environment.TEMPORAL_ADDRESS).toBe('temporal:7233');
  });

  test('each secret reaches only the services that need it', () => {
    const holders = Object.entries(SECRETS).map(([name, value]) => [
      name,
      those((service) => JSON.stringify(service).includes(value)),
    ]);
    expect(Object.fromEntries(holders)).toEqual({
      POSTGRES_PASSWORD: ['postgres', 'schema', 'temporal'],
      ANTHROPIC_API_KEY: ['worker'],
      GH_TOKEN: ['worker'],
      QUINTET_PAYLOAD_KEY: ['worker'],
    });
  });

  test('settings come from .env and worker.env too, and there is no default password', async () => {
    const { stdout } = await config(
      {},
      { '.env': 'POSTGRES_PASSWORD=dummy\nQUINTET_TURNS=8\n', 'worker.env': 'FOR_CHECKS=yes\n' },
    );
    const { environment } = JSON.parse(stdout).services.worker;
    expect(environment).toMatchObject({ QUINTET_TURNS: '8', FOR_CHECKS: 'yes', GH_TOKEN: null });
    expect(environment).not.toHaveProperty('POSTGRES_PASSWORD');
    await expect(config({})).rejects.toThrow(/POSTGRES_PASSWORD.*openssl rand/);
  });
});
