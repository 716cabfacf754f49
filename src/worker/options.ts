import { isIP } from 'node:net';
import type { HostLimits } from '../activities/host/capacity.js';
import type { Agent } from '../agents/agent.js';
import { InputError } from '../domain/errors.js';
import { requireCount } from '../request/request.js';

export interface WorkerOptions extends Partial<HostLimits> {
  /** Chooses the home and the server, and is what runs get that bring none. Default: `process.env`. */
  env?: Record<string, string | undefined>;
  /** The repositories and checkpoint remotes that it may use. `HOST/TEAM/*` stands for all below. Default: any. */
  repos?: string[];
  /** Agents in this process. A run's configuration names one as `{ type: worker }`. */
  agents?: Record<string, Agent>;
  /** `IP:PORT` for /healthz and /readyz. Default: none. */
  health?: string;
  /** `IP:PORT` for Prometheus's /metrics. Default: none. */
  metrics?: string;
}

const MOST = 1000;

export function limitsOf({ turns = 4, checks = 2, runs }: WorkerOptions): HostLimits {
  for (const [name, value] of Object.entries({ turns, checks, runs })) {
    if (value !== Infinity) requireCount(`--${name}`, value, MOST);
  }
  return { turns, checks, runs: runs ?? turns + checks };
}

export function checkAddresses({ health, metrics }: WorkerOptions): void {
  for (const [name, address] of Object.entries({ health, metrics })) {
    const [, ip = '', port] = /^\[?(.*?)\]?:(\d+)$/.exec(address ?? '') ?? [];
    if (address === undefined || (isIP(ip) && Number(port) <= 65_535)) continue;
    throw new InputError(
      `--${name} must be an IP address and a port.`,
      'Give one such as 127.0.0.1:9464.',
    );
  }
}
