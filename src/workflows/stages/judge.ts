// Puts a candidate before the recipe's judges, and before a person where they cannot tell.
import { openDoubts } from '../../domain/run/progress/doubts.js';
import {
  standsByChange,
  unexcusedBlob,
  unexcusedTests,
  withCurrent,
} from '../../domain/run/progress/rounds.js';
import type { Situation } from '../../domain/run/steps.js';
import { plural, someOf } from '../../domain/text.js';
import { isSound, type JudgeName, judgesDue, type Verdicts } from '../../domain/verdicts/judges.js';
import { describeDoubt } from '../../domain/verdicts/proof.js';
import { isAboutMissingTests } from '../../domain/verdicts/tests-run.js';
import { checksThat, describeCheck } from '../../domain/verdicts/verification.js';
import { JUDGES, type JudgeServices } from './judges.js';
import { editsSince } from './recover.js';
import type { Outcome, Uses } from './step.js';

type Run = JudgeServices & Uses<'journal' | 'keep'>;

/** A verdict is kept as it comes, so that a run which ends beside another judge does not ask again. */
function callJudge<Name extends JudgeName>(run: Run, name: Name, summary: string): Promise<void> {
  function keep(verdict: Verdicts[Name]): void {
    const { rounds } = run.progress();
    run.keep({ rounds: withCurrent(rounds, { [name]: verdict }) });
    run.journal.record({ type: 'round', round: rounds.round, [name]: verdict });
    JUDGES[name].report(run.journal, verdict);
  }
  const now = run.progress();
  const earlier: Partial<Verdicts> | null = now.rounds.previous;
  // The tree is the same, so only the reviewer has something new to weigh: the doubts.
  const holds = name !== 'review' && standsByChange(now.rounds) && earlier?.[name];
  return holds ? Promise.resolve(keep(holds)) : JUDGES[name].judge(run, now, summary, keep);
}

/** One group of judges, at once. */
export async function judge(
  run: Run,
  { recipe, rounds }: Pick<Situation, 'recipe' | 'rounds'>,
): Promise<Outcome> {
  const due = () => judgesDue(recipe.judges, run.progress().rounds.current);
  function showAwaited(): void {
    const [awaited] = due();
    if (!awaited) return;
    run.journal.stage = JUDGES[awaited].stage;
    // The first judge's own activity shows it.
    if (awaited !== recipe.judges[0]?.[0]) run.journal.changed();
  }

  showAwaited();
  await Promise.all(
    due().map((name) =>
      callJudge(run, name, `${JUDGES[name].label}, round ${rounds.round}`).then(showAwaited),
    ),
  );
  return {};
}

/** A test that no longer runs is a way to look green, so the reviewer rules on each. */
export async function ruleOnVanishedTests(
  run: Run,
  { recipe, rounds }: Situation,
): Promise<Outcome> {
  const [tests, blob] = [
    unexcusedTests(rounds, rounds.current),
    unexcusedBlob(rounds, rounds.current),
  ];
  run.journal.note(
    'info',
    `No longer run, so the reviewer is asked to rule: ${someOf(tests) || 'more tests'}.`,
  );
  run.journal.stage = 'review';
  await callJudge(run, 'review', 'Rule on vanished tests');
  const ruled = run.progress().rounds;
  const excusedTests = [...ruled.excusedTests, ...tests, ...(blob ? [blob] : [])];
  return isSound(recipe.judges, ruled.current) ? { rounds: { ...ruled, excusedTests } } : {};
}

/** What the checks cannot vouch for, only a person can accept. */
export async function askAboutUnverified(
  run: Uses<'spec' | 'journal' | 'activities' | 'perform' | 'gates' | 'baseline'>,
  { checkout, rounds, leads }: Situation,
): Promise<Outcome> {
  const { journal, gates, baseline } = run;
  const { checks, parent } = run.spec();
  const { verification, candidate } = rounds.current;
  const accepted = { rounds: withCurrent(rounds, { unverified: 'accept' }) };
  journal.stage = 'verify';
  if (checks === null && verification?.checks.length === 0) {
    const text =
      'No check was found, so nothing has tested this change. For later runs, list `checks` in quintet.yaml.';
    await gates.ask('unverified', text, { choices: ['accept', 'abort'] });
    return accepted;
  }

  const waived = [
    checkout.setup === 'waived' && 'setup',
    ...(baseline.state.waivedChecks ?? parent?.waivedChecks ?? []),
  ];
  const doubtful = checksThat('unverified', verification)
    .filter(({ name }) => !waived.includes(name))
    // The lead asks once, about the whole.
    .filter(({ name }) => !parent || !isAboutMissingTests(name));
  if (doubtful.length === 0) return accepted;
  const { choice } = await gates.ask(
    'unverified',
    ['The change is reviewed, but cannot be verified.', ...doubtful.map(describeCheck)].join('\n'),
  );
  if (choice !== 'retry') return { rounds: withCurrent(rounds, { unverified: choice }) };

  baseline.countRetry();
  const obstacle = leads ? undefined : await editsSince(run, candidate);
  return obstacle
    ? { obstacle }
    : { rounds: withCurrent(rounds, { verification: undefined, proof: undefined }) };
}

/** Under `--require-proof`, only a person can let a doubt into the commit. */
export async function askAboutDoubts(
  { gates }: Uses<'gates'>,
  { rounds }: Situation,
): Promise<Outcome> {
  const doubts = openDoubts(rounds, rounds.current);
  const { choice } = await gates.ask(
    'proof',
    [
      `The change is reviewed, but its proof leaves ${plural(doubts.length, 'doubt')}.`,
      ...doubts.map((doubt) => `- ${describeDoubt(doubt)}`),
    ].join('\n'),
  );
  return { rounds: withCurrent(rounds, { doubtful: choice }) };
}
