// A host's custody of a run whose repository is a URL: it brings the run here from the checkpoint
// remote, keeps the remote up to date, and lets go once another host has it.
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import pRetry from 'p-retry';
import { messageOf, QuintetError } from '../../domain/errors.js';
import { HostLeftError, HostTroubleError } from '../../domain/run/fleet.js';
import { lineOf } from '../../domain/team/lineage.js';
import { gitCertificateMend } from '../../domain/network.js';
import { CheckpointRemote } from '../../git/remote/checkpoint-remote.js';
import { GitError } from '../../git/git.js';
import { ensureMirror, fetchCommit, hasCommit } from '../../git/remote/mirror.js';
import { removeAllPlaces } from '../../store/checkout-place.js';
import { readJson, writeJson } from '../../store/files.js';
import type { Home } from '../../store/home.js';
import { joinLog, LEASE_FILE, portableFiles } from '../../store/portable.js';
import { ENV_FILE } from '../../store/run-environment.js';
import type { Locks } from './locks.js';
import { naturaliseReceipts } from '../turns/receipt.js';
import type { Workspace } from '../workspace.js';

/** Written once the remote knows of the lease. With it, the folder is the run's latest. */
const HELD_FILE = 'held.json';

interface Held {
  host: string;
  epoch: number;
}

/** With the usual backoff, four minutes. */
const RETRIES = { retries: 5, factor: 3 };
const TRANSFER_MS = 10 * 60_000;

export class CheckpointSync {
  constructor(private readonly locks: Locks) {}

  /** Makes this host's folder and refs of the run current. A sub-issue needs its leads' as well. */
  async hold(workspace: Workspace): Promise<void> {
    const { spec, remoteRepo, signal } = workspace;
    if (!spec.repo.remote) return;
    const { url, checkpoints } = spec.repo.remote;
    await ensureMirror(remoteRepo, url);
    for (const id of checkpoints ? lineOf(spec.id) : []) {
      await this.locks.alone(id, () => patiently(workspace, () => take(workspace, id)), signal);
    }
    for (const commit of [spec.base.commit, spec.panel?.from ?? []].flat()) {
      if (await hasCommit(remoteRepo, commit)) continue;
      const fetch = () => fetchCommit(remoteRepo, commit, limited(signal));
      await patiently(workspace, () => this.locks.alone(url, fetch, signal));
    }
  }

  /** A sub-issue may have made its commit on the host that its lead has left. */
  async fetchOffer(workspace: Workspace, commit: string): Promise<void> {
    const { spec, remoteRepo, signal } = workspace;
    if (!spec.repo.remote?.checkpoints || (await hasCommit(remoteRepo, commit))) return;
    await patiently(workspace, () => remoteOf(workspace, spec.id).fetch(limited(signal)));
  }

  /** Pushes the run as it is now. Rejects with a HostLeftError when it is no longer this host's. */
  async save(workspace: Workspace): Promise<void> {
    await patiently(workspace, () => this.saveOnce(workspace, workspace.signal));
  }

  async saveOnce(workspace: Workspace, signal: AbortSignal): Promise<void> {
    const { spec } = workspace;
    if (!spec.repo.remote?.checkpoints) return;
    // A team's messages are in its lead's folder.
    for (const id of lineOf(spec.id).slice(-2).reverse()) {
      await this.locks.alone(
        id,
        async () => {
          const heldFile = workspace.deps.home.run(id, HELD_FILE);
          if (readJson<Held>(heldFile)?.epoch !== workspace.lease.epoch) throw replaced(id);
          if (await push(workspace.deps.home, remoteOf(workspace, id), id, signal)) return;
          rmSync(heldFile);
          throw replaced(id);
        },
        signal,
      );
    }
  }

  /** Removes a run's folder, once what it holds is pushed or another host has replaced it. */
  async release(home: Home, remote: CheckpointRemote, id: string, signal: AbortSignal) {
    if (existsSync(home.run(id, HELD_FILE))) await push(home, remote, id, signal);
    rmSync(home.run(id, HELD_FILE), { force: true });
    await removeAllPlaces(home, id);
    await rm(home.run(id), { recursive: true, force: true });
  }
}

const replaced = (id: string) => new HostLeftError(`Another host has taken ${id} over.`);

function remoteOf({ remoteRepo, spec }: Workspace, id: string): CheckpointRemote {
  return new CheckpointRemote(remoteRepo, spec.repo.remote?.checkpoints ?? '', id);
}

const limited = (signal: AbortSignal) =>
  AbortSignal.any([signal, AbortSignal.timeout(TRANSFER_MS)]);

async function patiently(workspace: Workspace, transfer: () => Promise<void>): Promise<void> {
  const { signal, spec } = workspace;
  const isOutage = (error: unknown) =>
    (error instanceof GitError && /^git (fetch|push) /.test(error.message)) ||
    (error instanceof DOMException && error.name === 'TimeoutError');
  await pRetry(transfer, {
    ...RETRIES,
    minTimeout: spec.limits.backoffMs,
    signal,
    shouldRetry: ({ error }) => isOutage(error) && !gitCertificateMend(error.message),
    onFailedAttempt: ({ error }) => workspace.show(`Trying again: ${error.message}`),
  }).catch((error: unknown) => {
    if (signal.aborted || !isOutage(error)) throw error;
    const { name } = workspace.deps.host;
    const cause = messageOf(error).includes('[remote rejected]')
      ? `The checkpoint remote refuses what ${name} pushes. Check its rules on sizes, secrets and refs.`
      : `${name} cannot use the repository or its checkpoint remote. Mend its network or its git credentials, or stop it so that another host takes the run.`;
    throw new HostTroubleError(
      [cause, gitCertificateMend(messageOf(error)) ?? [], messageOf(error)].flat().join('\n'),
    );
  });
}

async function push(home: Home, remote: CheckpointRemote, id: string, signal: AbortSignal) {
  const refs = await remote.record(home.run(id), await portableFiles(home.run(id)));
  if (refs === readJson<string>(home.run(id, 'pushed.json'))) return true;
  if (!(await remote.push(refs, limited(signal)))) return false;
  writeJson(home.run(id, 'pushed.json'), refs);
  return true;
}

async function take(workspace: Workspace, id: string): Promise<void> {
  const { lease, deps, remoteRepo, signal, spec } = workspace;
  const file = (name: string) => deps.home.run(id, name);
  const remote = remoteOf(workspace, id);
  const held = readJson<Held>(file(HELD_FILE));
  if (held?.epoch === lease.epoch) return;

  await remote.fetch(limited(signal));
  const state = await remote.fetched('state');
  const last = state
    ? (JSON.parse(await remoteRepo.readText(`${state}:${LEASE_FILE}`)) as Held & { run?: string })
    : undefined;
  const run = id === spec.id ? spec.startedAt : last?.run;
  if (last?.run && last.run !== run && !spec.parent) {
    throw new QuintetError(`The checkpoint remote holds another run "${id}". Choose another --id.`);
  }
  const isRival = last?.epoch === lease.epoch && last.host !== lease.host;
  if (isRival || Math.max(last?.epoch ?? 0, held?.epoch ?? 0) > lease.epoch) throw replaced(id);

  // Otherwise no other host has worked on it since this one did, and nothing here is stale.
  if (!held || (last && (last.epoch !== held.epoch || last.host !== held.host))) {
    const dir = deps.home.run(id);
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    // First, so that a crash from here on leaves nothing that passes for current.
    rmSync(file(HELD_FILE), { force: true });
    await removeAllPlaces(deps.home, id);
    for (const name of readdirSync(dir).filter((each) => each !== ENV_FILE)) {
      await rm(file(name), { recursive: true, force: true });
    }
    await remote.adopt(dir);
    joinLog(dir);
    naturaliseReceipts(dir);
  }
  writeJson(file(LEASE_FILE), { host: lease.host, epoch: lease.epoch, run });
  // The host before may have pushed since the fetch. That is newer work, so it is taken too.
  if (!(await push(deps.home, remote, id, signal))) return take(workspace, id);
  writeJson(file(HELD_FILE), { host: lease.host, epoch: lease.epoch } satisfies Held);
}
