// Which of the base's broken tests are doubts, and the edits that a person should read for them.
import path from 'node:path';
import { testNameOf } from '../../checks/test-names.js';
import { clip, plural, someOf } from '../../domain/text.js';
import type { Doubt, Proof } from '../../domain/verdicts/proof.js';
import type { Subject } from '../subject.js';
import type { BrokenTest } from './old-tests.js';
import type { Results, Trial } from './trials.js';

const DIFFS = { files: 5, chars: 1500 };

/** Whether two titles share at least half of their words, as `limit is 3` and `limit is 5` do. */
function areAlike(one: string, other: string): boolean {
  const wordsOf = (title: string): string[] =>
    title.replace(/^test/i, '').match(/\p{Lu}?\p{Ll}+|\p{L}+|\d+/gu) ?? [];
  const [own, others] = [wordsOf(one), wordsOf(other)];
  const shared = own.filter((word) => others.includes(word));
  return shared.length > 0 && shared.length * 2 >= new Set([...own, ...others]).size;
}

/** What is wrong with a changed expectation that no plan speaks of, if anything is. */
function withNoPlan(
  { how, tests, missesName }: BrokenTest,
  { before, after }: Results,
  onBase?: Trial,
) {
  if (!onBase) return 'Quintet could not try whether its new form accepts the old behaviour too';
  const isRed = (id: string) => onBase.status(id) === 'failed';
  const written = [...after.keys()].filter((id) => !before.has(id));
  if (how === 'does not load') {
    if (tests.filter((id) => !after.has(id)).length > written.length) {
      return 'the change removes some of its tests';
    }
    const isAdapted = tests.some((id) => isRed(id) || onBase.blockerOf(id));
    return isAdapted ? undefined : 'what took its place passes on the old code too';
  }
  const [id = ''] = tests;
  // The id of a table's row holds its expected value or its place, so another row may have it now.
  const { place, title } = testNameOf(id);
  const rows = [...after.keys()].filter((other) => {
    const name = testNameOf(other);
    return name.place === place && name.title === title;
  });
  if (after.get(id) === 'passed') {
    const isByPlace = /\[.*[a-z_]\d+(-|\]$)|#\d+$/.test(id);
    if (isRed(id) || (isByPlace && rows.some(isRed))) return undefined;
    if (onBase.status(id) === 'passed') {
      return 'it was weakened: its new form passes on the old code too';
    }
    // Each form misses a name of the other's, as after a renaming.
    return missesName
      ? undefined
      : 'its new form does not run on the old code, so it may have been weakened';
  }
  const isReplaced = rows.some((other) => onBase.status(other) !== 'passed');
  const isRetitled = written
    .filter(isRed)
    .map(testNameOf)
    .some((name) => name.place === place && areAlike(name.title, title));
  return (isReplaced || isRetitled) && !after.has(id)
    ? undefined
    : 'the change removes or skips it';
}

function fileOf(subject: Subject, id: string): string | null {
  const { file, place, title } = testNameOf(id);
  if (file) return file;
  const edited = subject.changes.filter(
    ({ was, path: name }) => was && (subject.isForTests(name) || name.endsWith('.rs')),
  );
  const mentions = edited.find(({ removed }) =>
    removed.some(({ text }) => title && text.includes(title)),
  );
  const near = edited.filter((change) => subject.isForTests(change.path));
  const sameFolder = near.find((change) => place.endsWith(path.dirname(change.path)));
  return (mentions ?? sameFolder ?? near[0] ?? edited[0])?.path ?? null;
}

export function expectationDoubts(
  subject: Subject,
  broken: BrokenTest[],
  judged: { mayChange: string[] } | { results: Results; onBase?: Trial },
): Doubt[] {
  const problemOf = (each: BrokenTest) => {
    if ('results' in judged) return withNoPlan(each, judged.results, judged.onBase);
    const isNamed = [each.id, ...each.tests].some((id) =>
      judged.mayChange.some((part) => id.includes(part)),
    );
    return isNamed ? undefined : "the plan's `mayChange` does not name it";
  };
  const groups = new Map<string, { file: string | null; says: string; ids: string[] }>();
  for (const each of broken) {
    const problem = problemOf(each);
    if (!problem) continue;
    const [file, says] = [fileOf(subject, each.id), `${each.how} with this change, and ${problem}`];
    const group = groups.get(`${file} ${says}`) ?? { file, says, ids: [] };
    group.ids.push(clip(each.id, 200));
    groups.set(`${file} ${says}`, group);
  }
  return [...groups.values()].map(({ file, says, ids: [first = '', ...rest] }) => ({
    kind: 'changed_expectation',
    path: file,
    test: first,
    text: `As the base wrote it, "${first}" ${says}.${rest.length > 0 ? ` The same holds for ${plural(rest.length, 'more test')}: ${someOf(rest, 2)}.` : ''} See that the old behaviour was meant to go.`,
  }));
}

export async function expectationDiffs(
  subject: Subject,
  broken: BrokenTest[],
): Promise<Proof['expectationDiffs']> {
  if (broken.length === 0) return [];
  const own = new Set(broken.slice(0, 200).map(({ id }) => fileOf(subject, id)));
  const support = subject.changes.filter((change) => subject.sideOf(change.path) === 'support');
  const files = new Set([...subject.changes.filter((change) => own.has(change.path)), ...support]);
  const { base, candidate } = subject.ends;
  const diffs = [];
  for (const { path: file, was } of [...files]
    .filter((each) => !each.unread)
    .slice(0, DIFFS.files)) {
    const args = [
      'diff-tree',
      '-p',
      '-M',
      '-U2',
      base.tree,
      candidate.tree,
      '--',
      file,
      was ?? file,
    ];
    const patch = await subject.git(args, { env: { GIT_LITERAL_PATHSPECS: '1' } });
    const hunks = patch.split(/^(?=@@ )/m).slice(1);
    // A hunk that only adds is mostly a new test.
    const edits = hunks.filter((hunk) => /^-/m.test(hunk));
    diffs.push({
      path: file,
      diff: clip((edits.length > 0 ? edits : hunks).join(''), DIFFS.chars),
    });
  }
  return diffs;
}
