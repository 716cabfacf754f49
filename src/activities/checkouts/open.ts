// Brings a checkout into a usable state: its files, the user's ignored files, and the set-up.
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isDependencyFile } from '../../checks/dependencies.js';
import type { Command, CommandResult } from '../../domain/verdicts/check.js';
import { LowDiskError } from '../../domain/errors.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import { copyEdits } from '../../git/checkout/put-back.js';
import { runCommand } from '../../processes/run-command.js';
import { readJson, writeJson } from '../../store/files.js';
import { forgetInstalls, provideTools } from './tools.js';
import { copyIgnoredFiles } from './copies.js';
import { requireRoomForCheckout } from '../host/disk.js';
import type { Workspace } from '../workspace.js';

export interface SetupFailure extends CommandResult {
  command: string;
}

interface Contents {
  commit: string;
  head: string;
}

interface SetupRecord extends Contents {
  state: 'running' | 'done' | 'failed';
  /** What `provideTools` gave. */
  tools?: string;
}

const recordFile = (checkout: Checkout) => path.join(checkout.stateDir, 'setup.json');

export const wasSetUp = (checkout: Checkout) => existsSync(recordFile(checkout));

async function create(workspace: Workspace, checkout: Checkout, { commit, head }: Contents) {
  requireRoomForCheckout(checkout.dir, workspace.spec);
  await checkout.create(
    commit,
    head,
    () => {
      copyIgnoredFiles(workspace.spec.repo.root, checkout.dir, workspace.spec.copy);
    },
    workspace.signal,
  );
}

/** What set-up made stays out of every snapshot, and what it edited goes back to how it was. */
async function undoSetupEdits(checkout: Checkout, record: SetupRecord): Promise<void> {
  await checkout.excludeUntracked();
  await checkout.restore(record.commit, record.head);
  writeJson(recordFile(checkout), record);
}

async function disownInterruptedSetup(workspace: Workspace): Promise<void> {
  const { work } = workspace;
  const record = readJson<SetupRecord>(recordFile(work));
  if (record?.state !== 'running') return;
  // A person may have edited the files since, and that cannot be told from what set-up did.
  await work.excludeUntracked();
  const copy = await copyEdits(work, 'set-up');
  if (copy) workspace.log('setup').write('text', `Edits were put back; a copy is at ${copy}.`);
  await undoSetupEdits(work, { ...record, state: 'failed' });
}

/** Rebuilds the work checkout from its last checkpoint, if it is gone. */
export async function openWork(workspace: Workspace): Promise<void> {
  const { work, spec } = workspace;
  if (work.exists()) return disownInterruptedSetup(workspace);
  const { commit } = await work.lastCheckpoint();
  await create(workspace, work, { commit, head: spec.base.commit });
}

/**
 * Makes the verify checkout a clean one of `commit`. A set-up can build from any file, and may skip
 * what looks done, so nothing that it made for another commit stays.
 */
export async function openVerify(workspace: Workspace, commit: string): Promise<void> {
  const { verify, spec } = workspace;
  const opened = path.join(verify.stateDir, 'opened');
  const changedAt = (name: string) =>
    statSync(path.join(spec.repo.root, name), { throwIfNoEntry: false })?.mtimeMs;
  const contents = [commit, ...spec.copy.map(changedAt)].join();
  const same = verify.exists() && existsSync(opened) && readFileSync(opened, 'utf8') === contents;
  // Nothing is copied again, which could overwrite what set-up has made.
  if (same) return verify.restore(commit, commit, 'remove others');
  if (verify.exists()) {
    for (const file of [opened, recordFile(verify)]) rmSync(file, { force: true });
    await verify.restore(commit, commit, 'remove all');
    forgetInstalls(verify);
    copyIgnoredFiles(spec.repo.root, verify.dir, spec.copy);
  } else {
    await create(workspace, verify, { commit, head: commit });
  }
  writeFileSync(opened, contents);
}

/** A debugger's own checkout, which is never checkpointed. Returns its folder. */
export async function openDisposable(
  workspace: Workspace,
  seat: string,
  setup: Command[],
): Promise<string> {
  const { spec } = workspace;
  const checkout = workspace.checkout(seat);
  const contents = { commit: spec.base.commit, head: spec.base.commit };
  if (checkout.exists() && readJson<SetupRecord>(recordFile(checkout))?.state !== 'running') {
    return checkout.dir;
  }
  await create(workspace, checkout, contents);
  // A failing set-up may be the very defect, so it is the debugger's to find.
  await setUp(workspace, checkout, setup, contents);
  return checkout.dir;
}

async function firstFailure(
  workspace: Workspace,
  checkout: Checkout,
  commands: Command[],
): Promise<SetupFailure | null> {
  for (const { run, dir, timeoutMs } of commands) {
    const result = await workspace.command(
      'setup',
      run,
      (context) =>
        runCommand({ command: run, cwd: path.join(checkout.dir, dir), timeoutMs }, context),
      { checkout, dir },
    );
    if (result.exitCode !== 0) return { ...result, command: run };
  }
  return null;
}

/** Runs the set-up, unless it has run here and neither the tools nor a dependency file have changed since. */
export async function setUp(
  workspace: Workspace,
  checkout: Checkout,
  commands: Command[],
  contents: Contents,
): Promise<SetupFailure | null> {
  const tools = await provideTools(workspace, checkout, commands);
  if (commands.length === 0) return null;
  const last = readJson<SetupRecord>(recordFile(checkout));
  if (last?.state === 'done' && (last.tools ?? tools) === tools) {
    const changed = await workspace.repo.changedFiles(last.commit, contents.commit);
    if (!changed.some((file) => isDependencyFile(file.path))) return null;
  }

  writeJson(recordFile(checkout), { ...contents, state: 'running' });
  const failure = await firstFailure(workspace, checkout, commands).catch(
    async (error: unknown) => {
      // A gate follows, at which the files are the person's to edit.
      if (error instanceof LowDiskError) {
        await undoSetupEdits(checkout, { ...contents, state: 'failed' });
      }
      throw error;
    },
  );
  await undoSetupEdits(checkout, { ...contents, tools, state: failure ? 'failed' : 'done' });
  return failure;
}
