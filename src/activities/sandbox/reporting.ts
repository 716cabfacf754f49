// The exchange with the workflow: a person's answer comes with each input, and news go with the result.
import { SANDBOX_QUESTIONS } from '../../domain/sandbox/errors.js';
import type { SandboxState } from '../../domain/sandbox/sandbox.js';
import type { RunFiles } from '../run/files.js';
import { decide, readDecisions } from './decisions.js';
import type { RunSandbox } from './run-sandbox.js';

/** A workflow of an earlier build sends no `known`, and takes no report. */
export async function withSandboxReport<Output>(
  run: RunFiles & { sandbox: RunSandbox },
  known: SandboxState | undefined,
  work: () => Promise<Output>,
): Promise<Output> {
  if (!known) return work();
  const given = readDecisions(run).answers ?? {};
  for (const question of SANDBOX_QUESTIONS) {
    const answer = known.sandboxAnswers?.[question];
    if (answer && answer !== given[question] && given[question] !== 'accept') {
      decide(run, ({ answers }) => ({ answers: { ...answers, [question]: answer } }));
    }
  }

  const output = await work();
  if (typeof output !== 'object' || !output || Array.isArray(output)) return output;
  const sandboxReport = await run.sandbox.report();
  const isKnown = JSON.stringify(sandboxReport) === JSON.stringify(known.sandbox);
  return isKnown ? output : { ...output, sandboxReport };
}
