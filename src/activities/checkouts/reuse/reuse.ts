// Gives a checkout an install's files without running it there. The store is filled from a new
// checkout of the person's own commit, with caches of its own, so no agent or check has a say.
import { hash } from 'node:crypto';
import { lstatSync, mkdirSync, realpathSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { isFile, isInside, leadsInside } from '../../../checks/files.js';
import {
  identityOf,
  inputsOf,
  installerOf,
  isInstallInput,
  NotReusable,
  refuseIf,
} from '../installs/inputs.js';
import type { Install, Installer } from '../installs/installer.js';
import { known, LowDiskError, messageOf } from '../../../domain/errors.js';
import { NoSandboxError } from '../../../domain/sandbox/errors.js';
import { plural } from '../../../domain/text.js';
import type { Command } from '../../../domain/verdicts/check.js';
import type { Checkout } from '../../../git/checkout/checkout.js';
import { incomingFolder } from '../../../store/checkout-place.js';
import { CLEAN_SETUP } from '../../sandbox/policies.js';
import { type CheckoutDeps, createCheckout, runSetupCommand } from '../checkout-deps.js';
import { environmentIn, provideTools } from '../tools.js';
import { listInstalled } from './listing.js';
import { SetupStore, type Stored } from './setup-store.js';

/** A command that a known package manager runs, in a checkout that has the files of `commit`. */
interface Job {
  installer: Installer;
  command: Command;
  checkout: Checkout;
  commit: string;
}

/** Raise it when an entry's layout, or what may be stored, changes. */
const FORMAT = 2;

const isThere = (...parts: string[]) =>
  lstatSync(path.join(...parts), { throwIfNoEntry: false }) !== undefined;

function installIn(deps: CheckoutDeps, { checkout, command: { run, dir } }: Job): Install {
  return { run, dir, root: checkout.dir, env: environmentIn(deps, checkout, dir) };
}

function placesOf({ sandbox }: CheckoutDeps, checkout: Checkout): string[] {
  const own = path.dirname(checkout.dir);
  return [own, realpathSync(own), sandbox.cachesOf(checkout)];
}

async function answerTo(deps: CheckoutDeps, { checkout, command }: Job, question: string) {
  const { exitCode, output } = await runSetupCommand(deps, checkout, { ...command, run: question });
  refuseIf(exitCode !== 0 && `\`${question}\` failed`);
  const answer = output.trim().split('\n').at(-1) ?? '';
  return path.isAbsolute(answer) && isFile(answer) ? identityOf(answer) : answer;
}

async function keyOf(deps: CheckoutDeps, job: Job) {
  const { spec, repo, env, sandbox } = deps;
  const install = installIn(deps, job);
  const { files, facts } = inputsOf(job.installer, install, await repo.filesIn(job.commit), env);
  const questions = job.installer.questions(install);
  const answers: string[] = [];
  for (const question of questions) answers.push(await answerTo(deps, job, question));
  const confinement = (await sandbox.confines('setup')) && spec.sandbox?.write;
  const all = JSON.stringify([FORMAT, spec.repo.gitDir, confinement, facts, answers]);
  return { key: hash('sha256', all).slice(0, 32), inputs: files };
}

/** The installer's folders. Throws if the install has left anything else. */
async function foldersMade({ checkout, installer }: Job, before: string[]): Promise<string[]> {
  const { modified, untracked, ignored } = await checkout.index.status();
  refuseIf(modified && 'it edits tracked files');
  const made = [...untracked, ...ignored].filter((file) => !before.includes(file));
  const tops = made.map((file) => {
    const parts = file.split('/');
    refuseIf(!parts.includes(installer.folder) && `it also makes ${file}`);
    return parts.slice(0, parts.indexOf(installer.folder) + 1).join('/');
  });
  refuseIf(tops.length === 0 && `it makes no ${installer.folder}`);
  const link = tops.find((top) => !lstatSync(path.join(checkout.dir, top)).isDirectory());
  refuseIf(link && `${link} is a link`);
  // The topmost goes last, so that a checkout which has that one has them all.
  return [...new Set(tops)].sort((one, other) => other.length - one.length);
}

async function whatWasInstalled(deps: CheckoutDeps, job: Job, before: string[], inputs: string[]) {
  const { checkout, installer } = job;
  const tops = await foldersMade(job, before);
  const listing = await listInstalled(checkout.dir, tops, placesOf(deps, checkout), deps.env);
  const root = realpathSync(checkout.dir);
  const leadsTo = listing.links
    .map(([file, target]) => path.relative(root, path.resolve(root, file, '..', target)) || '.')
    .filter((target) => !tops.some((top) => isInside(`${root}/${top}`, `${root}/${target}`)));
  const installed = { files: listing.files, leadsTo: [...new Set(leadsTo)], inputs };
  refuseIf(installer.whyNotAfterAll(installIn(deps, job), installed));
  return listing;
}

async function installAndStore(deps: CheckoutDeps, job: Job, key: string, store: SetupStore) {
  const { checkout, command, commit, installer } = job;
  await createCheckout(deps, checkout, { commit, head: commit });
  await provideTools(deps, checkout, [command]);
  const own = await keyOf(deps, job);
  refuseIf(own.key !== key && 'its inputs are not those of your own commit');
  refuseIf(isThere(checkout.dir, command.dir, installer.folder) && `${installer.folder} is there`);

  const run = installer.withoutProject(installIn(deps, job));
  await checkout.index.add('--update');
  const { untracked, ignored } = await checkout.index.status();
  const { exitCode } = await runSetupCommand(deps, checkout, { ...command, run }, 'to be reused');
  refuseIf(exitCode !== 0 && 'it failed in a checkout of its own');
  try {
    const listing = await whatWasInstalled(deps, job, [...untracked, ...ignored], own.inputs);
    await store.add(checkout.dir, listing);
  } catch (error) {
    if (!(error instanceof NotReusable)) throw error;
    await store.refuse(error.message);
  }
}

async function fill(deps: CheckoutDeps, wanted: Job, key: string, store: SetupStore) {
  const commit = known(deps.spec.sandbox, 'sandbox').ownCommit;
  const changed = (await deps.repo.changedPaths(commit, wanted.commit)).find(isInstallInput);
  refuseIf(changed && `${changed} is not as in your own commit`);
  const checkout = deps.checkout(CLEAN_SETUP);
  const job = { ...wanted, checkout, commit };
  const work = () => installAndStore(deps, job, key, store).finally(() => checkout.remove());
  await deps.locks.alone(checkout.dir, work, deps.signal);
}

/** A package manager may take a half-filled folder for a whole one, so each arrives by a rename. */
async function bringIn(deps: CheckoutDeps, checkout: Checkout, store: SetupStore, entry: Stored) {
  const incoming = incomingFolder(checkout.place);
  await rm(incoming, { recursive: true, force: true });
  mkdirSync(incoming);
  try {
    await store.copyOut(entry, incoming, placesOf(deps, checkout));
    for (const top of entry.tops) {
      const isFree = leadsInside(checkout.dir, path.join(checkout.dir, top));
      refuseIf((!isFree || isThere(checkout.dir, top)) && `${top} is there`);
    }
    for (const top of entry.tops) renameSync(`${incoming}/${top}`, `${checkout.dir}/${top}`);
  } finally {
    await rm(incoming, { recursive: true, force: true });
  }
}

async function reuse(deps: CheckoutDeps, job: Job): Promise<Stored> {
  const { checkout, command, installer } = job;
  refuseIf(isThere(checkout.dir, command.dir, installer.folder) && `${installer.folder} is there`);
  const { key } = await keyOf(deps, job);
  const store = new SetupStore(deps.home, key, deps.signal);
  const find = async () =>
    (await store.read()) ?? fill(deps, job, key, store).then(() => store.read());
  // Checkouts that want one entry wait for one install.
  const found = deps.locks.alone(`set-up ${key}`, find, deps.signal);
  const entry = await deps.output.waitingFor(`\`${command.run}\``, found);
  if (!entry) throw new NotReusable('the stored copy has just been removed');
  if ('refused' in entry) throw new NotReusable(entry.refused);
  deps.output.show(`Copying ${installer.folder}`);
  await bringIn(deps, checkout, store, entry);
  return entry;
}

/** Reuses what it can of a command's result, and returns the commands that are left to run. */
export async function leftAfterReuse(
  deps: CheckoutDeps,
  checkout: Checkout,
  command: Command,
  commit: string,
): Promise<Command[]> {
  const installer = installerOf(command.run);
  // A trial is to show how the command itself fares.
  if (!installer || !deps.spec.reusesSetup || deps.sandbox.isInTrial) return [command];
  const job = { installer, command, checkout, commit };
  const log = deps.output.log('setup');
  const where = `in the ${path.basename(checkout.place.link)} checkout`;
  try {
    const { files } = await reuse(deps, job);
    log.write('text', `Reused \`${command.run}\` ${where}: ${plural(files.length, 'file')}.`);
  } catch (error) {
    // The command would meet these too. Any other failure, as when the entry has gone, is reuse's own.
    const opensAGate = error instanceof LowDiskError || error instanceof NoSandboxError;
    if (deps.signal.aborted || opensAGate) throw error;
    log.write('text', `\`${command.run}\` has to run ${where}: ${messageOf(error)}.`);
    return [command];
  }
  return installer.forProject(installIn(deps, job)).map((run) => ({ ...command, run }));
}
