// What a run may write to its forge.

/** Each authority, with what it lets a run do. With none, a run only reads. */
const AUTHORITIES = {
  comment: 'post the plan, gates and result as comments',
  issues: 'create the approved sub-issues, and tick cleared stop conditions',
  push: "push the run's branch, never by force",
  pr: 'open a draft pull request',
  merge: 'merge it, once CI is green and a person has approved the head that Quintet checked',
} as const;

export type Authority = keyof typeof AUTHORITIES;
export const AUTHORITY_NAMES = Object.keys(AUTHORITIES) as Authority[];

export function may(
  forge: { allow: Authority[] } | null | undefined,
  authority: Authority,
): boolean {
  return forge?.allow.includes(authority) ?? false;
}

/** As much of a run's status as says what it may do. */
interface Shown {
  parent: string | null;
  github?: {
    allow: Authority[];
    remote: string;
    source: string | null;
    addsTo?: string;
    watched?: true;
  } | null;
}

/** The authority that this run can use. A sub-issue's work is pushed by its lead. */
export function ownAuthority({ github, parent }: Shown): Authority[] {
  return (github?.allow ?? []).filter((name) => !parent || name === 'comment' || name === 'issues');
}

/** What approving a run's plan lets it do on the forge, for the person who is asked. */
export function allowances(run: Shown): string[] {
  const { remote, addsTo, watched } = run.github ?? {};
  const meanings: Record<Authority, string> = {
    ...AUTHORITIES,
    push: `${addsTo ? `push to the pull request's own branch ${addsTo}, never by force` : AUTHORITIES.push}, to ${remote}`,
    ...(addsTo && {
      pr: 'while it is watched, keep the proof in its description, and mark it ready',
    }),
  };
  const lines = ownAuthority(run).map((name) => `${name}: ${meanings[name]}`);
  if (watched && !run.parent) {
    lines.push('watch: push further commits for red CI, reviews and a moved base, without asking');
  }
  return lines.length === 0 && run.github?.source ? ['Nothing. Quintet only reads.'] : lines;
}
