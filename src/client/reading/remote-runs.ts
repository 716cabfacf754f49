// Reads a run that is on another machine, from its checkpoint remote and through this home's mirror.
import { mkdtemp, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { runEnvironment } from '../../domain/environment.js';
import { messageOf, QuintetError } from '../../domain/errors.js';
import type { RunStatus } from '../../domain/run/status.js';
import { CheckpointRemote } from '../../git/remote/checkpoint-remote.js';
import { ensureMirror, mirrorAt } from '../../git/remote/mirror.js';
import { joinLog } from '../../store/portable.js';
import { LOG_FILE, type LogEntry, LogReader } from '../../store/run-log.js';
import type { Backend } from '../backend.js';

async function fetchRun({ options }: Backend, { id, repo: url, checkpoints }: RunStatus) {
  const repo = mirrorAt(options.home.mirror(url), runEnvironment(options.env));
  const remote = new CheckpointRemote(repo, checkpoints ?? '', id);
  await ensureMirror(repo, url);
  await remote.fetch().catch((error: unknown) => {
    throw new QuintetError(
      `The run's files are in ${checkpoints}, which cannot be fetched.\n${messageOf(error)}`,
      'Check that `git ls-remote` can read it.',
    );
  });
  return { repo, remote };
}

/** The latest of the run's work, or undefined when there is none yet. */
export async function remoteChange(backend: Backend, status: RunStatus) {
  const { repo, remote } = await fetchRun(backend, status);
  const integrated = status.subIssues.length > 0 ? await remote.fetched('branch') : undefined;
  return { repo, to: status.commit ?? integrated ?? (await remote.fetched('work')) };
}

/** Each call to `read` gives the entries that have been pushed since the last. */
export async function remoteLog(backend: Backend) {
  const dir = await mkdtemp(path.join(os.tmpdir(), 'quintet-log-'));
  const reader = new LogReader(path.join(dir, LOG_FILE));
  return {
    async *read(status: RunStatus): AsyncGenerator<LogEntry> {
      const { remote } = await fetchRun(backend, status);
      await remote.writeFetchedFiles(dir);
      joinLog(dir);
      yield* reader.read();
    },
    close: () => rm(dir, { recursive: true, force: true }),
  };
}
