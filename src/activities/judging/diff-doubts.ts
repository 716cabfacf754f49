// The doubts that the diff itself shows, with nothing run.
import { pinnedOverlay } from '../../checks/pin.js';
import type { Check } from '../../domain/verdicts/check.js';
import type { Doubt } from '../../domain/verdicts/proof.js';
import { lines } from '../../git/git.js';
import { newLinesIn, readChange } from '../../proof/diff/change.js';
import { checkEditDoubts } from '../../proof/diff/check-edits.js';
import { lineDoubts } from '../../proof/diff/line-doubts.js';
import type { Secret } from '../../proof/diff/secrets.js';
import type { Subject } from '../../proof/subject.js';
import type { CheckoutDeps } from '../checkouts/checkout-deps.js';
import { openVerify } from '../checkouts/open.js';
import { findSecrets, type SecretDeps, secretsOfCandidate } from './secrets.js';

const MOST_COMMITS = 250;
const MOST_DOUBTS = 20;

function secretDoubt({ path, line, kind }: Secret, mend: string): Doubt {
  return { kind: 'secret', path, line, text: `This looks like a secret (${kind}). ${mend}` };
}

/** A secret that a later commit removes is still there for whoever fetches the branch. */
async function secretsInHistory(deps: SecretDeps, { ends }: Subject, known: Secret[]) {
  const range = `${ends.base.commit}..${ends.candidate.commit}`;
  const listing = [
    'rev-list',
    '--no-merges',
    '--min-parents=1',
    `--max-count=${MOST_COMMITS}`,
    range,
  ];
  const commits = lines(await deps.repo.git(listing));
  const seen = new Set(known.map(({ values }) => values.join()));
  const doubts: Doubt[] = [];
  for (const commit of commits.length > 1 ? commits : []) {
    for (const secret of await findSecrets(
      deps,
      await readChange(deps.repo, `${commit}^`, commit),
      commit,
    )) {
      if (seen.has(secret.values.join())) continue;
      seen.add(secret.values.join());
      const mend = `Commit ${commit.slice(0, 7)} has it, though a later one removes it. Revoke it, and rewrite the branch without it.`;
      doubts.push(secretDoubt(secret, mend));
    }
  }
  return doubts;
}

/** The changed files in which a check's scripts or recipes differ from the base's. */
async function scriptsPutBack(deps: CheckoutDeps, subject: Subject, checks: Check[]) {
  const changed = subject.changes.map(({ path }) => path);
  if (!changed.some((file) => /(package\.json|rc(\.yml)?|\.yaml|[Mm]akefile|\.mk)$/.test(file))) {
    return [];
  }
  await openVerify(deps, subject.ends.candidate.commit);
  return checks
    .flatMap(({ pinned }) => (pinned ? [...pinnedOverlay(deps.verify.dir, pinned).keys()] : []))
    .filter((file) => changed.includes(file));
}

/** `hasOwnHistory`: the candidate's commits are someone's work, and not a run's checkpoints. */
export async function diffDoubts(
  deps: CheckoutDeps & SecretDeps,
  subject: Subject,
  facts: { checks: Check[]; haveResults: boolean; hasOwnHistory: boolean },
): Promise<Doubt[]> {
  const { changes } = subject;
  const secrets = await secretsOfCandidate(deps, subject.ends.candidate.tree, async () => changes);
  const mend =
    'Take it out of the change, and revoke it if it is real. For a made-up one, list its file in `proof.allowSecrets`.';
  const isNew = newLinesIn(changes);
  const putBack = await scriptsPutBack(deps, subject, facts.checks);
  return [
    ...secrets.slice(0, MOST_DOUBTS).map((secret) => secretDoubt(secret, mend)),
    ...(facts.hasOwnHistory ? await secretsInHistory(deps, subject, secrets) : []),
    ...(await checkEditDoubts(subject, { ...facts, putBack })),
    ...changes.flatMap((change) =>
      lineDoubts(
        change,
        { side: subject.sideOf(change.path), isShipped: subject.isShipped(change.path) },
        isNew,
      ),
    ),
  ];
}
