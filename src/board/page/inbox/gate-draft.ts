// What is typed at gates. It outlives its form and its gate, until it is sent or dismissed.
import { useLayoutEffect } from 'preact/hooks';
import { pick } from '../../../domain/pick.js';
import type { Question } from '../../protocol.js';
import { draftAt, draftsUnder, setDraft, useDraftChanges } from '../drafts.js';
import { hrefOf } from '../route.js';

interface Draft {
  note: string;
  answers: Record<string, string>;
  /** The choice that the note is being written for. */
  writingFor?: string;
  /** A choice that was sent, and that the run did not take. */
  refused?: string;
}

type Kept = Draft & { question: Question };

const EMPTY: Draft = { note: '', answers: {} };

export const keyOf = ({ run, gate }: Question) => hrefOf('inbox', run.id, gate.id);

export const discardDraft = (question: Question) => setDraft(keyOf(question), undefined);

const isWorthKeeping = ({ note, answers, refused }: Draft) =>
  [note, refused, ...Object.values(answers)].some(Boolean);

/** A draft begins when one of the gate's boxes gets the focus. */
export function useGateDraft({ run, gate }: Question) {
  const question = { run: pick(run, ['id', 'description', 'repo']), gate };
  const key = keyOf(question);
  const read = () => draftAt<Kept>(key) ?? EMPTY;
  useDraftChanges(read);
  useLayoutEffect(
    () => () => {
      if (!isWorthKeeping(read())) discardDraft(question);
    },
    [key],
  );
  function edit(change: Partial<Draft>) {
    const next = { ...read(), ...change, question };
    setDraft(key, next, isWorthKeeping(next));
  }
  return { ...read(), edit };
}

const drafted = () => draftsUnder<Kept>(hrefOf('inbox')).map(({ question }) => question);

/** The gates that have a draft, and are not among the `open` ones. */
export function useClosedWithDraft(open: Question[]): Question[] {
  useDraftChanges(() => drafted().map(keyOf).join());
  const keys = new Set(open.map(keyOf));
  return drafted().filter((question) => !keys.has(keyOf(question)));
}
