import { ArrowUpRight } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { forgeOf } from '../../../domain/forge/forge.js';
import { hasJudge } from '../../../domain/run/recipe.js';
import type { RunView } from '../../protocol.js';
import { dateOf, folderName } from '../format.js';
import { ExternalLink } from '../parts/text.js';

const id = (text: string | null | undefined) => text && <span class="id whole">{text}</span>;

const link = (href: string | null | undefined, label: string) =>
  href && (
    <ExternalLink href={href}>
      {label} <ArrowUpRight />
    </ExternalLink>
  );

/** The `#12` of an issue's or a pull request's address. */
const numberIn = (url?: string | null) => `#${url?.split('/').at(-1)}`;

/** A run makes its branch with its commit, and a lead with its first sub-issue's. */
const hasMadeBranch = ({ commit, follows, subIssues }: RunView['status']) =>
  Boolean(commit ?? follows) || subIssues.some((each) => each.commit);

export function Details({ view: { status, spec, temporalUrl } }: { view: RunView }) {
  const forge = forgeOf(status);
  const unconfined = status.sandbox?.unconfined ?? [];
  const reviewer = hasJudge(spec, 'review') ? [spec.roles.reviewer] : [];
  const roles = status.verifies ? reviewer : Object.values(spec.roles);
  const agents = new Set(roles.map(({ agent }) => agent.name));
  // A review panel's checkout is at the tip of what it reviews.
  const reviewedFrom = spec.panel?.from;
  const rows: Record<string, ComponentChildren> = {
    Repository: <span title={status.repo}>{folderName(status.repo)}</span>,
    Judges: status.verifies?.label,
    Branch: hasMadeBranch(status) && id(status.branch),
    Base: id((reviewedFrom ?? status.base).slice(0, 7)),
    Reviews: reviewedFrom && id(status.base.slice(0, 7)),
    'Cannot resume': status.lost,
    Commit: id(status.commit?.slice(0, 7)),
    Checkout: !status.commit && !status.template && id(status.worktree),
    From: link(forge?.source, numberIn(forge?.source)),
    'Pushed to': id(forge?.pushedTo),
    'Pull request': link(forge?.pullRequest, numberIn(forge?.pullRequest)),
    'Removed by gc': Object.keys(status.removed ?? {}).join(', '),
    Host: status.host,
    Agents: [...agents].join(', '),
    Confined: status.sandbox?.confined.join(', '),
    'Not yet known': status.sandbox?.undecided?.join(', '),
    'Not confined': unconfined.length > 0 && (
      <span title={unconfined.map(({ what, why }) => `${what}: ${why}`).join('\n')}>
        {unconfined.map(({ what }) => what).join(', ')}
      </span>
    ),
    Started: dateOf(status.startedAt),
    History: link(temporalUrl, 'Temporal UI'),
  };
  return (
    <section>
      <h3>Details</h3>
      <dl>
        {Object.entries(rows)
          .filter(([, value]) => value)
          .map(([label, value]) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
      </dl>
    </section>
  );
}
