// Brings a checkout into a usable state: its files, the user's ignored files, and the set-up.
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isDependencyFile } from '../../checks/dependencies.js';
import type { Command, CommandResult } from '../../domain/verdicts/check.js';
import { LowDiskError } from '../../domain/errors.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import { copyEdits } from '../../git/checkout/put-back.js';
import type { WorkCheckout } from '../../git/checkout/work-checkout.js';
import { readJson, textOrEmpty, writeJson } from '../../store/files.js';
import { forgetInstalls, provideTools, removeTools } from './tools.js';
import { copyIgnoredFiles } from './copies.js';
import type { RunOutput } from '../run/output.js';
import { NoSandboxError } from '../../domain/sandbox/errors.js';
import {
  type CheckoutDeps,
  type Contents,
  createCheckout,
  runSetupCommand,
} from './checkout-deps.js';
import { discardCaches, discardPackages } from './discard.js';
import { leftAfterReuse } from './reuse/reuse.js';

export interface SetupFailure extends CommandResult {
  command: string;
}

type SetupState = 'running' | 'done' | 'failed';

interface SetupRecord extends Contents {
  state?: SetupState;
  /** What `provideTools` gave. */
  tools?: string;
}

const recordFile = (checkout: Checkout) => path.join(checkout.stateDir, 'setup.json');

export const wasSetUp = (checkout: Checkout) => existsSync(recordFile(checkout));

/** What set-up made stays out of every snapshot, and what it edited goes back to how it was. */
async function undoSetupEdits(checkout: Checkout, record: SetupRecord, state: SetupState) {
  await checkout.excludeUntracked();
  await checkout.restore(record.commit, record.head);
  writeJson(recordFile(checkout), { ...record, state });
}

async function undoInterruptedSetup(work: WorkCheckout, output: RunOutput): Promise<void> {
  const record = readJson<SetupRecord>(recordFile(work));
  if (record?.state !== 'running') return;
  // Quintet cannot tell a person's later edits from the set-up's, so it saves both.
  await work.excludeUntracked();
  const copy = await copyEdits(work, 'set-up');
  if (copy) output.log('setup').write('text', `Edits were put back; a copy is at ${copy}.`);
  await undoSetupEdits(work, record, 'failed');
}

/** Rebuilds the work checkout from its last checkpoint, if it is gone. */
export async function openWork(deps: CheckoutDeps): Promise<void> {
  const { work, spec } = deps;
  if (work.exists()) return undoInterruptedSetup(work, deps.output);
  const { commit } = await work.lastCheckpoint();
  await createCheckout(deps, work, { commit, head: spec.base.commit });
}

/** Absent until a checkout holds other code than the person's. Then it names the last that it held. */
const ownerFile = (checkout: Checkout) => path.join(checkout.stateDir, 'code-of');

/** Lets later checkouts start from what the person's own commit has put in this one's caches. */
export async function shareVerifyCaches({ verify, sandbox }: CheckoutDeps): Promise<void> {
  if (verify.exists() && !existsSync(ownerFile(verify))) await sandbox.shareCachesOf(verify);
}

/**
 * Makes the verify checkout a clean one of `commit`. A set-up can build from any file, and may skip
 * what looks done, so nothing that it made for another commit stays. Caches and builds stay only if
 * the base wrote them, or `owner`: the candidate of which `commit` is a variant.
 */
export async function openVerify(
  deps: CheckoutDeps,
  commit: string,
  owner = commit,
): Promise<void> {
  const { verify, spec } = deps;
  const opened = path.join(verify.stateDir, 'opened');
  const changedAt = (name: string) =>
    statSync(path.join(spec.repo.root, name), { throwIfNoEntry: false })?.mtimeMs;
  const contents = [commit, ...spec.copy.map(changedAt)].join();
  const same = verify.exists() && textOrEmpty(opened) === contents;
  // Nothing is copied again, which could overwrite what set-up has made.
  if (same) return verify.restore(commit, commit, 'remove others');
  if (verify.exists()) {
    for (const file of [opened, recordFile(verify)]) rmSync(file, { force: true });
    await discardPackages(deps.home, verify);
    const isSuspect = !['', spec.base.commit, owner].includes(textOrEmpty(ownerFile(verify)));
    await verify.restore(commit, commit, isSuspect ? 'remove builds too' : 'remove all');
    forgetInstalls(verify);
    if (isSuspect) await Promise.all([discardCaches(deps.home, verify), removeTools(verify)]);
    copyIgnoredFiles(spec.repo.root, verify.dir, spec.copy);
  } else {
    await createCheckout(deps, verify, { commit, head: commit });
  }
  if (owner !== spec.sandbox?.ownCommit || existsSync(ownerFile(verify))) {
    writeFileSync(ownerFile(verify), owner);
  }
  writeFileSync(opened, contents);
}

/** Opens a debugger's own checkout, which is never checkpointed. */
export async function openDisposable(deps: CheckoutDeps, checkout: Checkout, setup: Command[]) {
  if (checkout.exists() && readJson<SetupRecord>(recordFile(checkout))?.state !== 'running') return;
  const contents = { commit: deps.spec.base.commit, head: deps.spec.base.commit };
  await createCheckout(deps, checkout, contents);
  // A failing set-up may be the very defect, so it is the debugger's to find.
  await setUp(deps, checkout, setup, contents);
}

async function firstFailure(
  deps: CheckoutDeps,
  checkout: Checkout,
  all: Command[],
  commit: string,
) {
  for (const command of all) {
    for (const left of await leftAfterReuse(deps, checkout, command, commit)) {
      const result = await runSetupCommand(deps, checkout, left);
      if (result.exitCode !== 0) return { ...result, command: command.run };
    }
  }
  return null;
}

/** Runs the set-up, unless it has run here and neither the tools nor a dependency file have changed since. */
export async function setUp(
  deps: CheckoutDeps,
  checkout: Checkout,
  commands: Command[],
  contents: Contents,
): Promise<SetupFailure | null> {
  const tools = await provideTools(deps, checkout, commands);
  if (commands.length === 0) return null;
  const last = readJson<SetupRecord>(recordFile(checkout));
  if (last?.state === 'done' && (last.tools ?? tools) === tools) {
    const changed = await deps.repo.changedPaths(last.commit, contents.commit);
    if (!changed.some(isDependencyFile)) return null;
  }

  writeJson(recordFile(checkout), { ...contents, state: 'running' });
  let failure: SetupFailure | null;
  try {
    failure = await firstFailure(deps, checkout, commands, contents.commit);
  } catch (error) {
    // A gate follows, at which the files are the person's to edit.
    if (error instanceof LowDiskError || error instanceof NoSandboxError) {
      await undoSetupEdits(checkout, contents, 'failed');
    }
    throw error;
  }
  await undoSetupEdits(checkout, { ...contents, tools }, failure ? 'failed' : 'done');
  return failure;
}
