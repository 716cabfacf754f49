import { useState } from 'preact/hooks';

interface Draft {
  note: string;
  answers: Record<string, string>;
}

const drafts = new Map<string, Draft>();

/** What was typed at a gate. It outlives the form, so that a look at the run does not lose it. */
export function useDraft(key: string) {
  const [draft, setDraft] = useState(drafts.get(key) ?? { note: '', answers: {} });
  function edit(change: Partial<Draft>) {
    const next = { ...draft, ...change };
    drafts.set(key, next);
    setDraft(next);
  }
  return { ...draft, edit };
}
