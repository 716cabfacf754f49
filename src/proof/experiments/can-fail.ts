// Runs the tests with impossible expected values. One that still passes has had its assertions
// disabled.
import { testNameOf } from '../../checks/test-names.js';
import { clip } from '../../domain/text.js';
import type { Doubt } from '../../domain/verdicts/proof.js';
import type { Subject } from '../subject.js';
import { withWrongExpectations } from '../syntax/wrong-expectations.js';
import type { Trials } from './trials.js';

const MOST_FILES = 5;

/**
 * `reproduced` is a subset of `ids`. One of those that stays green is a doubt. Other tests are a
 * doubt only if they all stay green.
 */
export async function testsThatCannotFail(
  subject: Subject,
  trials: Trials,
  ids: string[],
  reproduced: string[],
): Promise<Doubt[]> {
  const named = [...new Set([...reproduced, ...ids])].map((id) => ({ id, ...testNameOf(id) }));
  const files = [...new Set(named.flatMap(({ file }) => file ?? []))].slice(0, MOST_FILES);
  const texts = new Map<string, string>();
  const tests: { path: string; line: number; ids: string[] }[] = [];
  for (const path of files) {
    const file = await subject.parse('candidate', path);
    const wrong = file && withWrongExpectations(file);
    for (const { title, line } of wrong?.tests ?? []) {
      const own = named.filter((each) => each.file === path && each.title === title);
      if (own.length === 0 || !wrong) continue;
      texts.set(path, wrong.text);
      tests.push({ path, line, ids: own.map(({ id }) => id) });
    }
  }
  if (tests.length === 0) return [];

  const only = tests.flatMap((test) => test.ids);
  const variant = { tree: subject.ends.candidate.tree, texts };
  const trial = await trials.run(variant, { why: 'with wrong expectations', only });
  const green = tests.filter((test) => test.ids.every((id) => trial.status(id) === 'passed'));
  const first =
    green.find((test) => test.ids.some((id) => reproduced.includes(id))) ??
    (green.length === tests.length ? green[0] : undefined);
  if (!first) return [];
  const test = clip(first.ids[0] ?? '', 200);
  const text = `"${test}" passes even when it expects an impossible value. Look for code that disarms its assertions, or for a result that equals everything.`;
  return [{ kind: 'cannot_fail', path: first.path, line: first.line, test, text }];
}
