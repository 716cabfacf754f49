// The run's one real commit: made as the user, with the repository's hooks and signing.
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { CommandResult } from '../../domain/verdicts/check.js';
import { type CommandContext, opening, runCommand } from '../../processes/run-command.js';
import type { Checkout } from '../checkout/checkout.js';
import { entries, gitIn } from '../git.js';
import { type HookRun, lastHookIn } from './hook-trace.js';
import { runRef } from '../repository.js';
import { NO_FETCHING } from '../checkout/private-git-dir.js';

/** `hook` is the last that ran before a failure. */
export type CommitResult = CommandResult & { hook?: HookRun };

const SAMPLE_FILE = 'quintet-sample.txt';
const USER_SETTINGS = String.raw`^((user|author|committer|commit|gpg|i18n)\.|core\.hookspath$)`;

/**
 * Identity, signing and hooks as they are in the user's own checkout. They are read there because
 * an `includeIf "gitdir:..."` would not match ours.
 */
export async function settingsFor(checkout: Checkout): Promise<string[]> {
  const { spec, env } = checkout.repo;
  const isUsers = existsSync(spec.root) && !spec.later;
  const listed = await gitIn(isUsers ? spec.root : spec.gitDir, { env })(
    ['config', '-z', '--show-scope', '--get-regexp', USER_SETTINGS],
    { allow: [1] },
  );
  const fields = entries(listed);
  const settings = fields
    // The `command` scope holds our own switch that turns hooks off.
    .filter((_, index) => index % 2 === 1 && fields[index - 1] !== 'command')
    .map((entry) => entry.replace('\n', '='));

  const configured = settings.findLast((entry) => entry.startsWith('core.hookspath='))?.slice(15);
  const hooks = hooksFolder(checkout, configured);
  if (hooks) settings.push(`core.hooksPath=${hooks}`);
  return settings.flatMap((each) => ['-c', each]);
}

/** Undefined leaves it to the checkout's own config, where set-up may have installed hooks. */
function hooksFolder({ dir, repo }: Checkout, configured?: string): string | undefined {
  if (configured?.startsWith('~')) return configured;
  if (configured) {
    const here = path.resolve(dir, configured);
    return existsSync(here) ? here : path.resolve(repo.spec.root, configured);
  }
  const users = path.join(repo.spec.gitDir, 'hooks');
  const installed = existsSync(users) && readdirSync(users).some((name) => !name.includes('.'));
  return installed ? users : undefined;
}

const messageFile = (checkout: Checkout) => path.join(checkout.stateDir, 'message');

async function runGit(checkout: Checkout, command: string[], context: CommandContext) {
  // The key is hidden from a confined commit, which is signed afterwards.
  const own = ['maintenance.auto=false', ...(context.confine ? ['commit.gpgsign=false'] : [])];
  const args = [...(await settingsFor(checkout)), ...own.flatMap((it) => ['-c', it]), ...command];
  const timeoutMs = checkout.run.limits.hooksMs;
  return runCommand(
    { command: ['git', ...args], cwd: checkout.dir, timeoutMs },
    opening(context, { write: [messageFile(checkout)] }),
  );
}

export const parentsOf = ({ run: { base, merges } }: Checkout) =>
  merges ? [base.commit, merges] : [base.commit];

/** For a merge, hooks see the checkout as they do when a person concludes one. */
async function standOnParents(checkout: Checkout): Promise<void> {
  const { base, merges } = checkout.run;
  await checkout.resetHead(base.commit);
  if (merges) checkout.privateGit.beginMerge(merges);
}

/** Runs `git commit` in a checkout that holds the candidate. */
export async function runGitCommit(
  checkout: Checkout,
  message: string,
  context: CommandContext,
): Promise<CommitResult> {
  writeFileSync(messageFile(checkout), `${message}\n`);
  await standOnParents(checkout);
  const trace = path.join(checkout.stateDir, 'trace');
  writeFileSync(trace, '');
  const commit = ['commit', '--quiet', '--cleanup=whitespace', `--file=${messageFile(checkout)}`];
  const env = { ...context.env, GIT_TRACE2_EVENT: trace };
  const result = await runGit(checkout, commit, opening({ ...context, env }, { write: [trace] }));
  return result.exitCode === 0 ? result : { ...result, hook: lastHookIn(trace) };
}

/** Commits what is staged with the message of `made`, which the hooks have passed already. */
export async function repeatCommit(checkout: Checkout, made: string, context: CommandContext) {
  await standOnParents(checkout);
  const commit = ['commit', '--quiet', '--cleanup=verbatim', '-C', made];
  return runGit(checkout, ['-c', 'core.hooksPath=/dev/null', ...commit], context);
}

/**
 * Runs one hook on what it should have nothing against: the base with one more line of text, and
 * the base's own message. It commits nothing.
 */
export async function runHookOnBase(checkout: Checkout, hook: string, context: CommandContext) {
  const { repo, dir } = checkout;
  const { commit } = checkout.run.base;
  await checkout.restore(commit, commit);
  // Some hook managers run nothing unless a file is staged.
  rmSync(path.join(dir, SAMPLE_FILE), { recursive: true, force: true });
  writeFileSync(path.join(dir, SAMPLE_FILE), 'Sample\n');
  await runGit(checkout, ['add', '--force', SAMPLE_FILE], context);
  const message = ['log', '-1', '--no-merges', '--no-show-signature', '--format=%B', commit];
  writeFileSync(messageFile(checkout), await repo.git(message));
  const args = hook === 'pre-commit' ? [] : ['--', messageFile(checkout)];
  return runGit(checkout, ['hook', 'run', '--ignore-missing', hook, ...args], context);
}

/**
 * Copies the checkout's HEAD, and returns it, when it is the one object that the user's
 * repository lacks. To find that out, `git fetch` would start six processes and read every ref.
 */
async function copyHead({ repo, dir }: Checkout, tree: string, parent: string) {
  const git = gitIn(dir, { env: { ...repo.env, ...NO_FETCHING } });
  const shown = await git.with({ input: 'HEAD\n' }).catFile(['--batch']);
  const input = shown.slice(shown.indexOf('\n') + 1);
  if (!input.startsWith(`tree ${tree}\nparent ${parent}\nauthor `)) return undefined;
  const copy = await repo.git(['hash-object', '-t', 'commit', '-w', '--stdin'], { input });
  const [, subject = ''] = input.split(/\n\n+/);
  // Text that is not UTF-8 does not survive the trip.
  return shown.startsWith(copy) ? { commit: copy, tree, parents: parent, subject } : undefined;
}

/** Brings the checkout's HEAD into the user's repository, on no branch yet. `tree` is there already. */
export async function fetchHead(checkout: Checkout, tree: string) {
  const { repo, dir } = checkout;
  const ref = runRef(checkout.run.id, 'commit');
  const copy = await copyHead(checkout, tree, checkout.run.base.commit);
  if (copy) return repo.setRef(ref, copy.commit).then(() => copy);
  await repo.unlock(ref);
  await repo.fetchLocal(dir, [`+HEAD:${ref}`]);
  const head = await repo.commitAt(ref);
  if (!head) throw new Error(`The commit did not arrive at ${ref}.`);
  return head;
}
