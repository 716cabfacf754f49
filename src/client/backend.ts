// Reaches Temporal: the server that the environment names, or else the home's embedded one.
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { InputError, messageOf, QuintetError } from '../domain/errors.js';
import {
  ensureServer,
  ensureServices,
  inspectServices,
  type LocalOptions,
} from '../local/services.js';
import { grpcTransport, httpTransport, type Transport } from './transport.js';

/** Reading needs the server alone. */
export type Need = 'server' | 'worker';

export class Backend {
  readonly embedded: boolean;
  private readonly transports = new Map<string, Promise<Transport>>();

  constructor(readonly options: LocalOptions) {
    this.embedded = !options.env.TEMPORAL_ADDRESS && !options.env.TEMPORAL_PROFILE;
  }

  /** True when no run can exist, so that nothing need be started to find that out. */
  isEmpty(): boolean {
    return this.embedded && !inspectServices(this.options.home).hasDatabase;
  }

  /** How the SDK reaches the server. */
  async target(): Promise<Required<ClientConnectConfig>> {
    if (this.embedded) {
      const { address } = await ensureServer(this.options);
      return { connectionOptions: { address }, namespace: 'default' };
    }
    const { loadClientConnectConfig } = await import('@temporalio/envconfig');
    try {
      const overrideEnvVars = this.options.env as Record<string, string>;
      const { connectionOptions, namespace = 'default' } = loadClientConnectConfig({
        overrideEnvVars,
      });
      return { connectionOptions, namespace };
    } catch (error) {
      throw new InputError(
        `Temporal's settings cannot be read. Check TEMPORAL_PROFILE. ${messageOf(error)}`,
      );
    }
  }

  /** The embedded services that are needed are started or repaired first. */
  async connect(need: Need): Promise<Transport> {
    if (!this.embedded) return this.cached('', () => this.connectOutside());
    await (need === 'worker' ? ensureServices : ensureServer)(this.options);
    const { httpUrl } = inspectServices(this.options.home);
    if (!httpUrl) throw new Error('The Temporal server has just died. Run the command again.');
    return this.cached(httpUrl, async () => httpTransport(httpUrl));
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
    const open = [...this.transports.values()];
    this.transports.clear();
    await Promise.allSettled(open.map(async (transport) => (await transport).close()));
  }

  private cached(key: string, open: () => Promise<Transport>): Promise<Transport> {
    const transport = this.transports.get(key) ?? open();
    this.transports.set(key, transport);
    return transport;
  }

  private async connectOutside(): Promise<Transport> {
    const target = await this.target();
    return grpcTransport(target).catch((error: unknown) => {
      this.transports.clear();
      throw new QuintetError(
        `Temporal does not answer at ${target.connectionOptions.address}. Check TEMPORAL_ADDRESS, or unset it to use the embedded server. (${messageOf(error)})`,
      );
    });
  }
}
