export interface StopCondition {
  id: string;
  text: string;
  /** For a start condition, the key of the sub-issue that it holds back. */
  holds?: string;
  /** How often it was asked about, and left open. */
  timesAsked?: number;
  /** Null while it is open. */
  cleared: { decision: string; by: string; at: string } | null;
}

/** The conditions that a plan's texts add to those a run has. A plan can never drop one. */
export function addedConditions(existing: StopCondition[], texts: string[]): StopCondition[] {
  const added: StopCondition[] = [];
  let number = 0;
  for (const text of new Set(texts)) {
    if (existing.some((condition) => condition.text === text)) continue;
    do number++;
    while (existing.some((condition) => condition.id === `sc-${number}`));
    added.push({ id: `sc-${number}`, text, cleared: null });
  }
  return added;
}
