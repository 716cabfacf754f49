import { mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { escapePath, globSync } from 'tinyglobby';
import type { Check, CheckRun } from '../domain/check.js';
import { messageOf } from '../domain/errors.js';
import { type CommandContext, runCommand } from '../processes/run-command.js';
import { isInside } from './files.js';
import { type Overlay, withOverlay } from './overlay.js';
import { pinnedOverlay } from './pin.js';
import { installProbes } from './probes/install.js';
import { collectResults, parseProbeReport } from './reports/collect.js';
import { parseJunit } from './reports/junit.js';
import { problemReader } from './reports/problems.js';

/** Only files that are really in the checkout count, as only those are cleared before the run. */
function junitFiles(root: string, { junit, dir }: Check): string[] {
  if (junit === undefined) return [];
  const options = { cwd: path.join(root, dir), absolute: true, dot: true };
  const found = globSync([junit, escapePath(junit)], options);
  return found.filter((file) => isInside(root, realpathSync(file)));
}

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

/**
 * Runs a check as it was defined at the base commit, and reads the result of each of its tests.
 * Without `probes`, the environment gains only `CI`, and only a `junit` file gives such results.
 */
export async function runCheck(
  check: Check,
  checkout: string,
  context: CommandContext,
  { probes = true }: { probes?: boolean } = {},
): Promise<CheckRun> {
  const root = realpathSync(checkout);
  const overlay: Overlay = check.pinned ? pinnedOverlay(root, check.pinned) : new Map();
  for (const stale of junitFiles(root, check)) overlay.set(path.relative(root, stale), null);

  const temporary = mkdtempSync(path.join(os.tmpdir(), 'quintet-check-'));
  try {
    const given = { ...context.env, CI: 'true' };
    const { env, reports } = probes
      ? installProbes(temporary, root, given)
      : { env: given, reports: undefined };
    const readTests = () => {
      if (check.junit) return collectResults(junitFiles(root, check), parseJunit, root);
      if (!reports) return null;
      const files = readdirSync(reports).map((name) => path.join(reports, name));
      return collectResults(files, parseProbeReport, root);
    };
    return await withOverlay(root, overlay, async () => {
      const result = await runReadingProblems(check, root, { ...context, env });
      try {
        return { ...result, tests: readTests() };
      } catch (error) {
        const note = `Quintet could not read the test reports: ${messageOf(error)}`;
        return { ...result, output: `${result.output}\n${note}\n`, tests: null };
      }
    });
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
}
