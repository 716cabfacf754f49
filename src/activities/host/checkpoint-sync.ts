// For a run whose repository is a URL: restores it on this host from the checkpoint remote, keeps the
// remote up to date, and stops once another host has the run.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import pRetry from 'p-retry';
import { messageOf, QuintetError } from '../../domain/errors.js';
import { HostLeftError, HostTroubleError } from '../../domain/run/fleet.js';
import type { Lease } from '../../domain/run/spec.js';
import { lineOf } from '../../domain/team/lineage.js';
import { gitCertificateMend } from '../../domain/network.js';
import { timeLimit } from '../../domain/time-limit.js';
import { CheckpointRemote } from '../../git/remote/checkpoint-remote.js';
import { GitError } from '../../git/git.js';
import { ensureMirror, fetchCommit, hasCommit } from '../../git/remote/mirror.js';
import type { Repository } from '../../git/repository.js';
import { removeAllPlaces } from '../../store/checkout-place.js';
import { makePrivateDir, readJson, writeJson } from '../../store/files.js';
import type { Home } from '../../store/home.js';
import { joinLog, LEASE_FILE, portableFiles } from '../../store/portable.js';
import { ENV_FILE } from '../../store/run-environment.js';
import type { RunFiles } from '../run/files.js';
import type { RunOutput } from '../run/output.js';
import { adoptReceipts } from '../turns/receipt.js';
import type { Locks } from './locks.js';

/** Written once the remote knows of the lease. With it, the folder is the run's latest. */
const HELD_FILE = 'held.json';

/** These take four minutes with the default backoff. */
const RETRIES = { retries: 5, factor: 3 };
const TRANSFER_MS = 10 * 60_000;

type Held = Pick<Lease, 'host' | 'epoch'>;

interface SyncDeps extends RunFiles {
  remoteRepo: Repository;
  locks: Locks;
  output: RunOutput;
  signal: AbortSignal;
}

const replaced = (id: string) => new HostLeftError(`Another host has taken ${id} over.`);

const limited = (signal: AbortSignal) => timeLimit(TRANSFER_MS, signal);

const isOutage = (error: unknown) =>
  (error instanceof GitError && /^git (fetch|push) /.test(error.message)) ||
  (error instanceof DOMException && error.name === 'TimeoutError');

async function push(home: Home, remote: CheckpointRemote, id: string, signal: AbortSignal) {
  const refs = await remote.record(home.run(id), await portableFiles(home.run(id)));
  if (refs === readJson<string>(home.run(id, 'pushed.json'))) return true;
  if (!(await remote.push(refs, limited(signal)))) return false;
  writeJson(home.run(id, 'pushed.json'), refs);
  return true;
}

/** Removes a run's folder, once what it holds is pushed or another host has replaced it. */
export async function release(
  home: Home,
  remote: CheckpointRemote,
  id: string,
  signal: AbortSignal,
) {
  if (existsSync(home.run(id, HELD_FILE))) await push(home, remote, id, signal);
  rmSync(home.run(id, HELD_FILE), { force: true });
  await removeAllPlaces(home, id);
  await rm(home.run(id), { recursive: true, force: true });
}

export class CheckpointSync {
  /** Set while an agent writes, to checkpoint what it has done so far. */
  keepProgress: () => Promise<void> = async () => {};

  constructor(
    private readonly deps: SyncDeps,
    private readonly lease: Held,
  ) {}

  /** Makes this host's folder and refs of the run current. A sub-issue needs its leads' as well. */
  async restore(): Promise<void> {
    const { spec, remoteRepo, locks, signal } = this.deps;
    if (!spec.repo.remote) return;
    const { url, checkpoints } = spec.repo.remote;
    await ensureMirror(remoteRepo, url);
    for (const id of checkpoints ? lineOf(spec.id) : []) {
      await locks.alone(id, () => this.retryOutage(() => this.takeLease(id)), signal);
    }
    const given = [spec.panel?.from ?? [], spec.verify?.candidate.commit ?? []];
    for (const commit of [spec.base.commit, ...given].flat()) {
      if (await hasCommit(remoteRepo, commit)) continue;
      const fetch = () => fetchCommit(remoteRepo, commit, limited(signal));
      await this.retryOutage(() => locks.alone(url, fetch, signal));
    }
  }

  /** A sub-issue may have made its commit on the host that its lead has left. */
  async fetchOffer(commit: string): Promise<void> {
    const { spec, remoteRepo, signal } = this.deps;
    if (!spec.repo.remote?.checkpoints || (await hasCommit(remoteRepo, commit))) return;
    await this.retryOutage(() => this.remoteOf(spec.id).fetch(limited(signal)));
  }

  /** Pushes the run as it is now. Rejects with a HostLeftError when it is no longer this host's. */
  save(): Promise<void> {
    return this.retryOutage(() => this.saveOnce());
  }

  async saveOnce(signal = this.deps.signal): Promise<void> {
    const { spec, home, locks } = this.deps;
    if (!spec.repo.remote?.checkpoints) return;
    const pushHeld = async (id: string) => {
      if (readJson<Held>(home.run(id, HELD_FILE))?.epoch !== this.lease.epoch) throw replaced(id);
      if (await push(home, this.remoteOf(id), id, signal)) return;
      rmSync(home.run(id, HELD_FILE));
      throw replaced(id);
    };
    // A team's messages are in its lead's folder.
    for (const id of lineOf(spec.id).slice(-2).reverse()) {
      await locks.alone(id, () => pushHeld(id), signal);
    }
  }

  private remoteOf(id: string): CheckpointRemote {
    const { remoteRepo, spec } = this.deps;
    return new CheckpointRemote(remoteRepo, spec.repo.remote?.checkpoints ?? '', id);
  }

  private async retryOutage(transfer: () => Promise<void>): Promise<void> {
    const { signal, spec, output } = this.deps;
    await pRetry(transfer, {
      ...RETRIES,
      minTimeout: spec.limits.backoffMs,
      signal,
      shouldRetry: ({ error }) => isOutage(error) && !gitCertificateMend(error.message),
      onFailedAttempt: ({ error }) => output.show(`Trying again: ${error.message}`),
    }).catch((error: unknown) => {
      if (signal.aborted || !isOutage(error)) throw error;
      const [{ host }, said] = [this.lease, messageOf(error)];
      const cause = said.includes('[remote rejected]')
        ? `The checkpoint remote refuses what ${host} pushes. Check its rules on sizes, secrets and refs.`
        : `${host} cannot use the repository or its checkpoint remote. Mend its network or its git credentials, or stop it so that another host takes the run.`;
      throw new HostTroubleError([cause, gitCertificateMend(said) ?? [], said].flat().join('\n'));
    });
  }

  private async takeLease(id: string): Promise<void> {
    const { home, remoteRepo, signal, spec } = this.deps;
    const { host, epoch } = this.lease;
    const remote = this.remoteOf(id);
    const held = readJson<Held>(home.run(id, HELD_FILE));
    if (held?.epoch === epoch) return;

    await remote.fetch(limited(signal));
    const state = await remote.fetched('state');
    const last = state
      ? (JSON.parse(await remoteRepo.readText(`${state}:${LEASE_FILE}`)) as Held & { run?: string })
      : undefined;
    const run = id === spec.id ? spec.startedAt : last?.run;
    if (last?.run && last.run !== run && !spec.parent) {
      throw new QuintetError(
        `The checkpoint remote holds another run "${id}".`,
        'Choose another --id.',
      );
    }
    const isRival = last?.epoch === epoch && last.host !== host;
    if (isRival || Math.max(last?.epoch ?? 0, held?.epoch ?? 0) > epoch) throw replaced(id);

    // Otherwise no other host has worked on it since this one did, and nothing here is stale.
    if (!held || (last && (last.epoch !== held.epoch || last.host !== held.host))) {
      const dir = home.run(id);
      makePrivateDir(dir);
      // First, so that a crash from here on leaves nothing that passes for current.
      rmSync(home.run(id, HELD_FILE), { force: true });
      await removeAllPlaces(home, id);
      for (const name of readdirSync(dir).filter((each) => each !== ENV_FILE)) {
        await rm(home.run(id, name), { recursive: true, force: true });
      }
      await remote.adopt(dir);
      joinLog(dir);
      adoptReceipts(dir);
    }
    writeJson(home.run(id, LEASE_FILE), { host, epoch, run });
    // The host before may have pushed since the fetch. That is newer work, so it is taken too.
    if (!(await push(home, remote, id, signal))) return this.takeLease(id);
    writeJson(home.run(id, HELD_FILE), { host, epoch } satisfies Held);
  }
}
