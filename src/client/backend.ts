// Reaches Temporal: the server that the environment names, or else the home's embedded one.
import type { Client, Connection } from '@temporalio/client';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { InputError, messageOf, QuintetError } from '../domain/errors.js';
import {
  ensureServer,
  ensureServices,
  inspectServices,
  type LocalOptions,
} from '../local/services.js';

export interface Temporal {
  client: Client;
  connection: Connection;
  namespace: string;
}

/** Reading needs the server alone. */
export type Need = 'server' | 'worker';

const CONNECT_TIMEOUT = '5 seconds';

export class Backend {
  readonly embedded: boolean;
  private open: { address: string | undefined; temporal: Promise<Temporal> } | undefined;

  constructor(readonly options: LocalOptions) {
    this.embedded = !options.env.TEMPORAL_ADDRESS && !options.env.TEMPORAL_PROFILE;
  }

  /** True when no run can exist, so that nothing need be started to find that out. */
  isEmpty(): boolean {
    return this.embedded && !inspectServices(this.options.home).hasDatabase;
  }

  /** Where the server is. The embedded services that are needed are started or repaired first. */
  async target(
    need: Need,
  ): Promise<{ connection: ClientConnectConfig['connectionOptions']; namespace: string }> {
    if (this.embedded) {
      const { address } = await (need === 'worker' ? ensureServices : ensureServer)(this.options);
      return { connection: { address }, namespace: 'default' };
    }
    const { loadClientConnectConfig } = await import('@temporalio/envconfig');
    try {
      const overrideEnvVars = this.options.env as Record<string, string>;
      const { connectionOptions, namespace } = loadClientConnectConfig({ overrideEnvVars });
      return { connection: connectionOptions, namespace: namespace ?? 'default' };
    } catch (error) {
      throw new InputError(
        `Temporal's settings cannot be read. Check TEMPORAL_PROFILE. ${messageOf(error)}`,
      );
    }
  }

  async connect(need: Need): Promise<Temporal> {
    const [target, sdk] = await Promise.all([this.target(need), import('@temporalio/client')]);
    const { address } = target.connection;
    if (this.open && this.open.address === address) return this.open.temporal;

    const stale = this.open;
    const temporal = sdk.Connection.connect({
      ...target.connection,
      connectTimeout: CONNECT_TIMEOUT,
    }).then(
      (connection) => {
        const { namespace } = target;
        return { connection, namespace, client: new sdk.Client({ connection, namespace }) };
      },
      (error: unknown) => {
        this.open = undefined;
        const mend = this.embedded
          ? 'Run `quintet up`.'
          : 'Check TEMPORAL_ADDRESS, or unset it to use the embedded server.';
        throw new QuintetError(
          `Temporal does not answer at ${address}. ${mend} (${messageOf(error)})`,
        );
      },
    );
    this.open = { address, temporal };
    await release(stale?.temporal);
    return temporal;
  }

  /** Restarts what has died. Rejects when the services were stopped on purpose. */
  async revive(): Promise<void> {
    if (!this.embedded) return;
    const { server, worker } = inspectServices(this.options.home);
    if (server === 'stopped' || worker === 'stopped') {
      throw new QuintetError('Quintet was stopped. `quintet up` continues every run.');
    }
    if (server === 'dead' || worker === 'dead') await ensureServices(this.options);
  }

  async close(): Promise<void> {
    const { open } = this;
    this.open = undefined;
    await release(open?.temporal);
  }
}

async function release(temporal?: Promise<Temporal>): Promise<void> {
  await temporal?.then(({ connection }) => connection.close()).catch(() => {});
}
