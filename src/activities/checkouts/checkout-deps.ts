// What every way of setting up a checkout needs: to make one, and to run a command in it.
import path from 'node:path';
import type { Command } from '../../domain/verdicts/check.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import type { WorkCheckout } from '../../git/checkout/work-checkout.js';
import type { Repository } from '../../git/repository.js';
import { runCommand } from '../../processes/run-command.js';
import { requireRoomForCheckout } from '../host/disk.js';
import type { Locks } from '../host/locks.js';
import type { CommandRunner } from '../run/commands.js';
import type { RunOutput } from '../run/output.js';
import type { RunSandbox } from '../sandbox/run-sandbox.js';
import { copyIgnoredFiles } from './copies.js';
import type { ToolDeps } from './tools.js';

/** A run's checkouts, and what it takes to set them up. */
export interface CheckoutDeps extends ToolDeps {
  repo: Repository;
  work: WorkCheckout;
  verify: Checkout;
  /** Any other, by its name. */
  checkout: (name: string) => Checkout;
  command: CommandRunner;
  sandbox: RunSandbox;
  locks: Locks;
  output: RunOutput;
  signal: AbortSignal;
}

export interface Contents {
  commit: string;
  head: string;
}

export function createCheckout(
  { spec, signal }: CheckoutDeps,
  checkout: Checkout,
  { commit, head }: Contents,
) {
  requireRoomForCheckout(checkout.dir, spec);
  const copyIn = () => copyIgnoredFiles(spec.repo.root, checkout.dir, spec.copy);
  return checkout.create(commit, head, copyIn, signal);
}

/** `why` is for the log. */
export function runSetupCommand(
  { command }: CheckoutDeps,
  checkout: Checkout,
  { run, dir, timeoutMs }: Command,
  why?: string,
) {
  const action = why ? `${run} (${why})` : run;
  return command({ source: 'setup', kind: 'setup', action, checkout, dir }, (context) =>
    runCommand({ command: run, cwd: path.join(checkout.dir, dir), timeoutMs }, context),
  );
}
