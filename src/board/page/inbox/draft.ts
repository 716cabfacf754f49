// What is typed at gates. It outlives its form and its gate, until it is sent or dismissed.
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Question } from '../../protocol.js';
import { useEvent } from '../hooks.js';
import { hrefOf } from '../route.js';

interface Draft {
  note: string;
  answers: Record<string, string>;
}

const drafts = new Map<string, Draft & { question: Question }>();

export const keyOf = ({ run, gate }: Question) => hrefOf('inbox', run.id, gate.id);

function discard(key: string): void {
  if (drafts.delete(key)) dispatchEvent(new Event('discard'));
}

/** A draft begins when one of the gate's boxes gets the focus. */
export function useDraft(question: Question) {
  const key = keyOf(question);
  const [draft, setDraft] = useState<Draft>(drafts.get(key) ?? { note: '', answers: {} });
  useLayoutEffect(
    () => () => {
      const { note, answers = {} } = drafts.get(key) ?? {};
      if (!note && !Object.values(answers).some(Boolean)) discard(key);
    },
    [key],
  );
  function edit(change: Partial<Draft>) {
    const next = { ...draft, ...change };
    drafts.set(key, { ...next, question });
    setDraft(next);
  }
  return { note: draft.note, answers: draft.answers, edit, discard: () => discard(key) };
}

/** The gates that have a draft, and are not among the `open` ones. */
export function useClosedWithDraft(open: Question[]): Question[] {
  const [, setDiscarded] = useState(0);
  useEvent(window, 'discard', () => setDiscarded((count) => count + 1));
  const keys = new Set(open.map(keyOf));
  return [...drafts].filter(([key]) => !keys.has(key)).map(([, { question }]) => question);
}
