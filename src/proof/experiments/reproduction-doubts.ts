// The doubts for a fix or a feature that no test demonstrates.
import { testNameOf } from '../../checks/test-names.js';
import type { PlanKind } from '../../domain/handoffs/handoffs.js';
import type { Doubt } from '../../domain/verdicts/proof.js';
import type { Subject } from '../subject.js';
import type { ChangedSource } from './changed-source.js';
import type { ChangedTests } from './changed-tests.js';

export function unreproduced(subject: Subject, kind: PlanKind, changed: ChangedTests): Doubt {
  const [test] = changed.written;
  const text = test
    ? `The tests of this ${kind} pass on the old code too, so they do not show that it works. Add one that is red without the change.`
    : `No test goes from red to green with this ${kind}. Add one that is red without the change.`;
  const source = subject.changes.find(({ path }) => subject.sideOf(path) === 'source');
  const path = test ? (changed.files.get(test) ?? testNameOf(test).file) : source?.path;
  return { kind: 'unreproduced', text, path: path ?? null };
}

/** A fix that only adds functions cannot have changed the faulty code. */
export function onlyAddsFunctions(subject: Subject, sources: ChangedSource[]): Doubt[] {
  const removes = subject.changes.some(
    ({ path, removed }) => subject.sideOf(path) === 'source' && removed.length > 0,
  );
  const adding = sources.find(({ addsFunction }) => addsFunction);
  if (!adding || removes || sources.some(({ edited }) => edited.length > 0)) return [];
  const text =
    'This fix only adds code, and its tests are red on the base only because they call that code. Add a test that shows the fault through what users already call.';
  return [{ kind: 'unreproduced', path: adding.file.path, text }];
}
