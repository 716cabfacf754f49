// Review and verification of a candidate. Both verdicts name its tree.
import { isSound, unexcusedBlob, unexcusedTests } from '../../domain/run/rounds.js';
import { known } from '../../domain/run/state.js';
import { isAboutMissingTests } from '../../domain/verdicts/tests-run.js';
import { oneLine, plural, someOf } from '../../domain/text.js';
import { checksThat, describeCheck } from '../../domain/verdicts/verification.js';
import type { LiveRun } from '../runtime/live-run.js';
import { editsAtGate, type Setback } from './recover.js';
import { turn } from '../runtime/turns.js';

async function review(run: LiveRun, summary: string): Promise<void> {
  const { current } = run.state;
  run.stage = 'review';
  const { handoff } = await turn(run, 'reviewer', run.activities(summary).review);
  current.review = { ...handoff, tree: known(current.candidate, 'candidate').tree };
  const findings = handoff.findings.map(({ id, problem }) => `${id} ${oneLine(problem, 150)}`);
  run.note(
    'handoff',
    handoff.verdict === 'approved'
      ? `Review approved: ${oneLine(handoff.summary, 300)}`
      : `Review found ${plural(findings.length, 'problem')}: ${someOf(findings)}`,
  );
}

async function verify(run: LiveRun): Promise<void> {
  const { spec, state } = run;
  await run.baselineTaken;
  const verification = await run.perform(() =>
    run.activities(`Verify, round ${state.round}`).verify({
      spec,
      project: known(state.project, 'project'),
      retries: state.checkRetries,
      candidate: known(state.current.candidate, 'candidate'),
      round: state.round,
      mustPass: known(state.plan, 'plan').mustPass,
      redLastRound: state.previous?.verification?.newFailures ?? [],
    }),
  );
  state.current.verification = verification;
  const results = verification.checks.map(({ name, outcome, detail, failures }) => {
    const first = failures[0] ? `, first: ${oneLine(failures[0].id, 150)}` : '';
    return `${name} ${outcome} (${detail}${first})`;
  });
  const warnings = verification.checks.flatMap((check) => check.warnings ?? []);
  for (const warning of warnings) if (!state.warnings.includes(warning)) run.warn(warning);
  run.note('handoff', `Checks: ${results.join('; ') || 'none to run'}.`);
  run.publish();
}

async function reviewAndVerify(run: LiveRun): Promise<void> {
  const { current, round } = run.state;
  const reviewed = async () => {
    if (!current.review) await review(run, `Review, round ${round}`);
    if (current.verification || (run.spec.sequential && current.review?.verdict !== 'approved')) {
      return;
    }
    run.stage = 'verify';
    run.publish();
  };
  const verified = async () => {
    if (!current.verification) await verify(run);
  };
  if (run.spec.sequential) {
    await reviewed();
    if (current.review?.verdict === 'approved') await verified();
  } else {
    await Promise.all([reviewed(), verified()]);
  }
}

/** A test that no longer runs is a way to look green, so the reviewer rules on each. */
async function ruleOnVanishedTests(run: LiveRun): Promise<void> {
  const { state } = run;
  const [tests, blob] = [unexcusedTests(state), unexcusedBlob(state)];
  if (tests.length === 0 && !blob) return;
  run.note(
    'info',
    `No longer run, so the reviewer is asked to rule: ${someOf(tests) || 'more tests'}.`,
  );
  await review(run, 'Rule on vanished tests');
  if (isSound(state.current)) state.excusedTests.push(...tests, ...(blob ? [blob] : []));
}

/** What the checks cannot vouch for, only a person can accept. */
async function settleUnverified(run: LiveRun): Promise<'accept' | 'repair' | 'retry'> {
  const { spec, state } = run;
  run.stage = 'verify';
  if (spec.checks === null && state.current.verification?.checks.length === 0) {
    const text =
      'No check was found, so nothing has tested this change. For later runs, list `checks` in quintet.yaml.';
    await run.gates.ask('unverified', text, { choices: ['accept', 'abort'] });
    return 'accept';
  }
  const waived = [
    state.setup === 'waived' && 'setup',
    ...(state.waivedChecks ?? spec.parent?.waivedChecks ?? []),
  ];
  const doubtful = checksThat('unverified', state.current.verification)
    .filter(({ name }) => !waived.includes(name))
    // The lead asks once, about the whole.
    .filter(({ name }) => !spec.parent || !isAboutMissingTests(name));
  if (doubtful.length === 0) return 'accept';
  const { choice } = await run.gates.ask(
    'unverified',
    ['The change is reviewed, but cannot be verified.', ...doubtful.map(describeCheck)].join('\n'),
  );
  return choice;
}

export async function judge(run: LiveRun): Promise<Setback | undefined> {
  const { state } = run;
  const { current } = state;
  while (!current.unverified) {
    await reviewAndVerify(run);
    if (isSound(current)) await ruleOnVanishedTests(run);
    if (!isSound(current)) return { kind: 'failed' };

    const choice = await settleUnverified(run);
    if (choice === 'retry') {
      state.checkRetries += 1;
      const edited = await editsAtGate(run);
      if (edited) return edited;
      current.verification = undefined;
    } else {
      current.unverified = choice;
    }
  }
  return current.unverified === 'repair' ? { kind: 'failed' } : undefined;
}
