// Runs a project's tests on a variant of the candidate, in the verify checkout that is set up for it.
import { utimesSync } from 'node:fs';
import path from 'node:path';
import { withOverlay } from '../../checks/overlay.js';
import { runCheck } from '../../checks/run-check.js';
import { selectionOf, testNameOf } from '../../checks/test-names.js';
import type { Checkpoint } from '../../domain/run/spec.js';
import type { CheckRun } from '../../domain/verdicts/check.js';
import { runRef } from '../../git/repository.js';
import { withTexts } from '../../git/snapshot/mixed-tree.js';
import type { RunTests } from '../../proof/experiments/trials.js';
import type { Variant } from '../../proof/subject.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openForChecks } from './running-checks.js';
import { type CheckResults, hasTests, type SavedResults } from './test-results.js';

/** The part of `only` that a check can run. Undefined for all of its tests. */
function selectionFor({ check, before, after }: CheckResults, only?: string[]) {
  if (!only) return undefined;
  const places = new Set(
    [...(before ?? []), ...(after ?? [])].map(({ id }) => testNameOf(id).place),
  );
  const own = only.filter((id) => places.has(testNameOf(id).place));
  // A junit report's ids are not the runner's own.
  return check.junit && own.length > 0 ? undefined : selectionOf(own);
}

export function testRunner(
  deps: CheckoutDeps,
  saved: SavedResults,
  candidate: Checkpoint,
): RunTests {
  const { repo, spec, verify } = deps;
  /** The commit that the checkout is set up for, and the tree that it has now. */
  let [setUpFor, shown] = ['', ''];
  let writes = 0;

  async function setUp(commit: string, timeoutMs = Infinity) {
    const commands = saved.setup.map((each) => ({
      ...each,
      timeoutMs: Math.min(each.timeoutMs, timeoutMs),
    }));
    const { setupFailure } = await openForChecks(deps, commands, commit, candidate.commit);
    setUpFor = commit;
    return setupFailure;
  }

  async function setUpAnew({ tree, texts }: Variant, timeoutMs: number) {
    const whole = await withTexts(repo.git, tree, texts);
    const made = await repo.checkpoint(
      runRef(spec.id, 'trial'),
      whole,
      candidate.commit,
      'A trial',
    );
    shown = '';
    return setUp(made.commit, timeoutMs);
  }

  async function show(tree: string) {
    const failure = setUpFor === candidate.commit ? null : await setUp(candidate.commit);
    // What the tests built from another tree must go. Within one tree it saves time.
    await verify.restore(tree, candidate.commit, shown === tree ? 'keep' : 'remove others');
    shown = tree;
    return failure;
  }

  /** Python knows a compiled file by its source's size and the second of its last change. */
  function outdateCompiledPython(texts: Variant['texts']): void {
    for (const file of [...texts.keys()].filter((name) => name.endsWith('.py'))) {
      const second = Math.floor(Date.now() / 1000) - 86_400 * ++writes;
      utimesSync(path.join(verify.dir, file), second, second);
    }
  }

  return async (variant, { why, only, hidden, stopsAtRed, prepares, timeoutMs }) => {
    const began = Date.now();
    let waitedMs = 0;
    const isAnew = prepares === 'set-up';
    const failure = await (isAnew ? setUpAnew(variant, timeoutMs) : show(variant.tree));
    if (failure) return { runs: [{ ...failure, tests: null }], waitedMs };

    const texts = isAnew ? new Map<string, string>() : variant.texts;
    const due = saved.checks
      .slice(0, saved.checks.findLastIndex(hasTests) + 1)
      .filter((each) => hasTests(each) || (prepares !== 'nothing' && !each.check.pinned?.linter));
    const runs: CheckRun[] = [];
    await withOverlay(verify.dir, texts, async () => {
      outdateCompiledPython(texts);
      for (const each of due) {
        const selection = hasTests(each) ? selectionFor(each, only) : undefined;
        if (selection && Object.keys(selection).length === 0) continue;
        const { check } = each;
        const how = {
          source: 'proof',
          action: `${check.run} (${why})`,
          checkout: verify,
          dir: check.dir,
        };
        const probing = { only: selection, hidden, goOn: !stopsAtRed, skipsLinters: true };
        const asked = Date.now();
        const run = await deps.command(how, (context) => {
          waitedMs += Date.now() - asked;
          const left = Math.max(1, timeoutMs - (Date.now() - began - waitedMs));
          // Most of these runs are meant to be red, and their output would bury the checks' own.
          const quiet = { ...context, onOutput: undefined };
          return runCheck({ ...check, timeoutMs: left }, verify.dir, quiet, probing);
        });
        if (hasTests(each) || run.timedOut) runs.push(run);
      }
    });
    return { runs, waitedMs };
  };
}
