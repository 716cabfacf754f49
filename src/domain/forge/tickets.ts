// Which issue each sub-issue of a run works on.
import { type ForgeSpec, type ForgeState, type IssueRef, sourceOf, type Ticket } from './forge.js';

/** The key of an issue among its parent's sub-issues. */
export const keyOf = ({ number }: IssueRef) => `issue-${number}`;

export function ticketOf(forge: ForgeSpec, state: ForgeState | undefined, key: string) {
  const among = (parts: Ticket['parts'] = {}) => (Object.hasOwn(parts, key) ? parts[key] : null);
  return among(forge.ticket?.parts) ?? among(state?.created) ?? null;
}

function conditionsBelow({ conditions, parts }: Ticket): string[] {
  return [...conditions.map(({ text }) => text), ...Object.values(parts).flatMap(conditionsBelow)];
}

/** The stop conditions of the issue's sub-issues that are not among `keys`, and so get no run. */
export function conditionsLeftBehind(forge: ForgeSpec | undefined, keys: string[]): string[] {
  return Object.entries(forge?.ticket?.parts ?? {}).flatMap(([key, part]) =>
    keys.includes(key) ? [] : conditionsBelow(part),
  );
}

/** A child has its lead's authority, and cannot get more. */
export function forChild(lead: ForgeSpec, state: ForgeState | undefined, key: string): ForgeSpec {
  const own = sourceOf(lead);
  const above = own ? [own, ...lead.above] : lead.above;
  return { ...lead, ticket: ticketOf(lead, state, key), above, pull: null };
}
