// What the reports of a check say of its run, and what they leave open.
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { escapePath, globSync } from 'tinyglobby';
import * as z from 'zod';
import type { Check, CheckRun } from '../../domain/verdicts/check.js';
import { messageOf } from '../../domain/errors.js';
import { isInside } from '../files.js';
import type { RunnerOutcome, ProbeSettings } from '../probes/protocol.js';
import { collectResults, parseProbeReport } from './collect.js';
import { parseJunit } from './junit.js';

type Ran = Omit<CheckRun, 'tests'>;

const outcomeSchema = z.object({
  runner: z.string(),
  place: z.string(),
  finished: z.boolean(),
  withheld: z.number().optional(),
}) satisfies z.ZodType<RunnerOutcome>;

const filesIn = (dir?: string) => (dir ? readdirSync(dir).map((name) => path.join(dir, name)) : []);

/** Only files that are really in the checkout count, as only those are cleared before the run. */
export function junitFiles(root: string, { junit, dir }: Check): string[] {
  if (junit === undefined) return [];
  const options = { cwd: path.join(root, dir), absolute: true, dot: true };
  const found = globSync([junit, escapePath(junit)], options);
  return found.filter((file) => isInside(root, realpathSync(file)));
}

function readTests(
  check: Check,
  root: string,
  probes?: ProbeSettings,
): Pick<CheckRun, 'tests' | 'unreported'> {
  if (!check.junit) {
    return { tests: collectResults(filesIn(probes?.reports), parseProbeReport, root) };
  }
  const tests = collectResults(junitFiles(root, check), parseJunit, root);
  if (tests?.length) return { tests };
  const why = tests ? 'holds no test' : 'was not written';
  return { tests, unreported: `The test report ${path.join(check.dir, check.junit)} ${why}` };
}

/** Gives the check the exit code that its runners withheld, and says if one did not finish. */
function withRunnerOutcomes(run: CheckRun, endings: RunnerOutcome[]): CheckRun {
  const result = { ...run };
  const withheld = Math.max(0, ...endings.map((ending) => ending.withheld ?? 0));
  if (run.exitCode === 0 && withheld > 0) result.exitCode = withheld;
  if (result.exitCode !== 0 && endings.length > 0) result.onlyTestsFailed = run.exitCode === 0;
  const cut = endings.find(({ finished }) => !finished);
  if (cut) {
    result.unreported ??= `${cut.runner} ended before it had reported every test of ${cut.place || '.'}`;
  }
  return result;
}

/** Adds to a command's result what its reports say. `probes` is undefined when it had none. */
export function withReports(
  ran: Ran,
  check: Check,
  root: string,
  probes?: ProbeSettings,
): CheckRun {
  let endings: RunnerOutcome[] = [];
  let run: CheckRun;
  try {
    endings = filesIn(probes?.endings).map((file) =>
      outcomeSchema.parse(JSON.parse(readFileSync(file, 'utf8'))),
    );
    run = { ...ran, ...readTests(check, root, probes) };
  } catch (error) {
    const unreported = messageOf(error);
    run = { ...ran, output: `${ran.output}\n${unreported}\n`, tests: null, unreported };
  }
  return withRunnerOutcomes(run, endings);
}
