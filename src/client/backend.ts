// Reaches Temporal: the server that the environment names, or else the home's embedded one.
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { QuintetError } from '../domain/errors.js';
import type { RunStatus } from '../domain/run/status.js';
import { ServerHungError } from '../local/health/problems.js';
import { connectionFailure, isCloud, namesOutsideServer, outsideTarget } from '../local/outside.js';
import {
  ensureServer,
  ensureServices,
  inspectServices,
  killHungServices,
  type LocalOptions,
} from '../local/services.js';
import { PayloadKeys } from '../store/payloads/keys.js';
import { encrypting } from './transport/encryption.js';
import { grpcTransport } from './transport/grpc.js';
import { guardedAgainstHangs } from './transport/hang-guard.js';
import { httpTransport } from './transport/http.js';
import type { Transport } from './transport/transport.js';

/** Reading needs the server alone. */
export type Need = 'server' | 'worker';

export class Backend {
  readonly embedded: boolean;
  private outside: Required<ClientConnectConfig> | undefined;
  private readonly transports = new Map<string, Promise<Transport>>();

  constructor(readonly options: LocalOptions) {
    this.embedded = !namesOutsideServer(options.env);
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
    return (this.outside ??= await outsideTarget(this.options.env));
  }

  /** Whether the run's files are on a worker's machine, and can be read only from its remote. */
  isElsewhere({ checkpoints }: RunStatus): boolean {
    return !this.embedded && Boolean(checkpoints);
  }

  /** Where the Temporal UI lists this namespace's workflows, when that is known. */
  workflowsPage(): string | undefined {
    const { home, env } = this.options;
    const { connectionOptions, namespace = 'default' } = this.outside ?? {};
    const cloud = isCloud(connectionOptions?.address) ? 'https://cloud.temporal.io' : undefined;
    const ui = this.embedded ? inspectServices(home).uiUrl : env.QUINTET_UI_URL || cloud;
    return ui && `${ui.replace(/\/+$/, '')}/namespaces/${encodeURIComponent(namespace)}/workflows`;
  }

  /** The embedded services that are needed are started or repaired first. */
  async connect(need: Need): Promise<Transport> {
    if (!this.embedded) return this.cached('', () => this.connectOutside());
    await (need === 'worker' ? ensureServices : ensureServer)(this.options);
    const { httpUrl } = inspectServices(this.options.home);
    // No QuintetError, since those who follow a run reconnect after any other.
    if (!httpUrl) {
      throw Object.assign(new Error('The Temporal server has just died.'), { code: 'ECONNRESET' });
    }
    return this.cached(httpUrl, async () =>
      guardedAgainstHangs(httpTransport(httpUrl), this.options.home, () => this.replaceHung()),
    );
  }

  /** Restarts what has died. Rejects when the services were stopped on purpose. */
  async revive(): Promise<void> {
    if (!this.embedded) return;
    const { server, worker } = inspectServices(this.options.home);
    if (server === 'stopped' || worker === 'stopped') {
      throw new QuintetError('Quintet was stopped.', '`quintet up` continues every run.');
    }
    if (server === 'dead' || worker === 'dead') await ensureServices(this.options);
  }

  async close(): Promise<void> {
    const open = [...this.transports.values()];
    this.transports.clear();
    await Promise.allSettled(open.map(async (transport) => (await transport).close()));
  }

  private async replaceHung(): Promise<Transport> {
    if (this.options.passive) throw new ServerHungError(this.options.home);
    await killHungServices(this.options);
    return this.connect('server');
  }

  private cached(key: string, open: () => Promise<Transport>): Promise<Transport> {
    const transport = this.transports.get(key) ?? open();
    this.transports.set(key, transport);
    return transport;
  }

  private async connectOutside(): Promise<Transport> {
    const target = await this.target();
    const keys = new PayloadKeys(this.options.env.QUINTET_PAYLOAD_KEY);
    const transport = await grpcTransport(target).catch((error: unknown) => {
      this.transports.clear();
      throw connectionFailure(target, error);
    });
    return encrypting(transport, keys);
  }
}
