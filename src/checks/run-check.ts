import { realpathSync } from 'node:fs';
import path from 'node:path';
import type { Check, CheckRun } from '../domain/verdicts/check.js';
import { type CommandContext, opening, runCommand } from '../processes/run-command.js';
import { withTemporaryDir } from '../store/files.js';
import { type Overlay, withOverlay } from './overlay.js';
import { pinnedOverlay } from './pin.js';
import { installProbes } from './probes/install.js';
import type { ProbeSettings } from './probes/protocol.js';
import { junitFiles, withReports } from './reports/check-run.js';
import { problemReader } from './reports/problems.js';

async function runReadingProblems(
  { run, dir, timeoutMs, pinned }: Check,
  root: string,
  context: CommandContext,
): Promise<Omit<CheckRun, 'tests'>> {
  const invocation = { command: run, cwd: path.join(root, dir), timeoutMs };
  if (!pinned?.linter) return runCommand(invocation, context);
  const readers = { stdout: problemReader(root), stderr: problemReader(root) };
  const result = await runCommand(invocation, {
    ...context,
    onOutput(text, stream) {
      readers[stream].push(text);
      context.onOutput?.(text, stream);
    },
  });
  const [out, err] = [readers.stdout.end(), readers.stderr.end()];
  return result.exitCode && out && err ? { ...result, problems: [...out, ...err] } : result;
}

export type Probing = { probes?: boolean } & Partial<
  Pick<ProbeSettings, 'goOn' | 'only' | 'hidden' | 'skipsLinters'>
>;

/**
 * Runs a check as it was defined at the base commit, and reads the result of each of its tests.
 * Without `probes`, the environment gains only `CI`, and only a `junit` file gives such results.
 * Without `goOn`, runners keep their exit codes.
 */
export async function runCheck(
  check: Check,
  checkout: string,
  context: CommandContext,
  { probes = true, goOn = true, ...narrowing }: Probing = {},
): Promise<CheckRun> {
  const root = realpathSync(checkout);
  const overlay: Overlay = check.pinned ? pinnedOverlay(root, check.pinned) : new Map();
  for (const stale of junitFiles(root, check)) overlay.set(path.relative(root, stale), null);

  return withTemporaryDir('check', async (temporary) => {
    const given = { ...context.env, CI: 'true' };
    const { env, settings } = probes
      ? installProbes(temporary, given, {
          ...narrowing,
          root,
          goOn: goOn && !check.pinned?.cachesResults,
        })
      : { env: given, settings: undefined };
    return withOverlay(root, overlay, async () => {
      const began = Date.now();
      const ran = await runReadingProblems(
        check,
        root,
        opening({ ...context, env }, { write: [temporary] }),
      );
      return withReports({ ...ran, durationMs: Date.now() - began }, check, root, settings);
    });
  });
}
