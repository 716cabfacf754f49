// What a run knows of its forge: where its task came from, and what it has written.
import type { Plan } from '../handoffs/handoffs.js';
import type { StopCondition } from '../gates/stop-condition.js';
import type { WatchTerms } from '../pulls/terms.js';
import type { Authority } from './authority.js';

/**
 * Reads the forge's part of a spec, status, intake or configuration. The field is named `github`
 * for every forge, because that name is released.
 */
export const forgeOf = <Holder extends { github?: unknown }>(holder: Holder): Holder['github'] =>
  holder.github;

export interface RepoName {
  owner: string;
  repo: string;
}

/** An issue or a pull request. */
export interface IssueRef extends RepoName {
  number: number;
  url: string;
}

/** An issue that a run works on. */
export interface Ticket {
  issue: IssueRef;
  /** The stop conditions that it had when the run started. */
  conditions: Pick<StopCondition, 'id' | 'text'>[];
  /** The graph of its sub-issues, for the child that will lead them. */
  plan?: Plan;
  /** Its sub-issues, by key. */
  parts: Record<string, Ticket>;
  /** Whether it has open sub-issues in other repositories, which no run here can do. */
  partsElsewhere?: boolean;
  /** For an issue that the run made: the links that the forge refused. */
  warning?: string;
}

/** Which kind of forge. Its provider reads this, and the environment, to find the server. */
export interface ForgeChoice {
  type: string;
  /** The server's address, for a forge that has no usual one. */
  url?: string;
  /** Whether the person chose that address, and not only a repository's file. */
  vouched?: boolean;
}

export const FORGE_NAMES = { github: 'GitHub', gitea: 'Gitea' } as const;
export const FORGE_TYPES = Object.keys(FORGE_NAMES) as (keyof typeof FORGE_NAMES)[];

/** For messages. What older versions stored names no type. */
export function forgeName(type = 'github'): string {
  return (FORGE_NAMES as Record<string, string>)[type] ?? type;
}

export interface ForgeSpec {
  /** Absent in what older versions stored, which means the default forge. */
  choice?: ForgeChoice;
  /** Where its remotes and pages are. The token is never in a spec. */
  host: string;
  /** Where pull requests are, and the git remote that leads there. Null when no remote does. */
  origin: (RepoName & { remote: string }) | null;
  /** Where the branch goes: `origin`, or a fork of it. */
  pushTo: { remote: string; owner: string | null; repo?: string };
  allow: Authority[];
  ticket: Ticket | null;
  /** The issues of the leads above this run, the nearest first. */
  above: IssueRef[];
  /** The pull request that the run follows up or reviews. */
  pull: IssueRef | null;
  /** That pull request's own branch, when the run's commit is pushed there. */
  addsTo?: string;
  /** Present when the pull request is to be watched. */
  watch?: WatchTerms;
  /** The branch that the run continues. */
  baseBranch: string | null;
  /** Whether an open pull request is compared with the finished change. */
  sync: boolean;
  /** Makes the hidden marks in this run's posts unique, and hard to guess. */
  salt: string;
}

/** How a pull request's description differs from its change, with a whole new one. */
export interface Drift {
  url: string;
  reasons: string[];
  title: string;
  body: string;
}

/** What a run has done on the forge, as its status shows it. */
export interface Delivered {
  /** The URLs of its status comment and of its latest report. */
  statusComment: string | null;
  report: string | null;
  /** The remote that has the branch. */
  pushedTo: string | null;
  pullRequest: string | null;
  drift: Drift | null;
  /** How the issue's boxes differed from the record at the end. */
  differences: string[];
}

export interface ForgeState extends Delivered {
  /** The sub-issues that this run created, by key. */
  created: Record<string, Ticket>;
  /** The writes that are made or given up, so that none is made again. */
  settled: string[];
}

export function newForgeState(): ForgeState {
  const nothing = { statusComment: null, report: null, pushedTo: null, pullRequest: null };
  return { ...nothing, drift: null, differences: [], created: {}, settled: [] };
}

export interface ForgeStatus extends Delivered {
  /** Such as `gitea`. Absent in what older versions stored, which means `github`. */
  type?: string;
  /** The URL of the issue or the pull request that the task came from. */
  source: string | null;
  allow: Authority[];
  /** Where a push would go. */
  remote: string;
  /** The pull request's own branch, if that is what a push would add to. */
  addsTo?: string;
  watched?: true;
}

export function forgeStatus(forge: ForgeSpec, state = newForgeState()): ForgeStatus {
  const { created: _created, settled: _settled, ...delivered } = state;
  return {
    type: forge.choice?.type,
    source: sourceOf(forge)?.url ?? null,
    allow: forge.allow,
    remote: forge.pushTo.remote,
    addsTo: forge.addsTo,
    watched: forge.watch && true,
    ...delivered,
  };
}

/** Why a call failed. Waiting will not fix a `lasting` failure. */
export interface Trouble {
  message: string;
  lasting: boolean;
  retryAt?: string;
}

export type Attempted<T> = { value: T } | { trouble: Trouble };

export function sourceOf({ ticket, pull }: ForgeSpec): IssueRef | null {
  return ticket?.issue ?? pull;
}

/** Where a run's reports go. A sub-issue with no issue of its own uses its lead's. */
export function threadOf(forge: ForgeSpec): IssueRef | null {
  return sourceOf(forge) ?? forge.above[0] ?? null;
}

export function sameRepo(a: RepoName, b: RepoName | null): boolean {
  return `${a.owner}/${a.repo}`.toLowerCase() === `${b?.owner}/${b?.repo}`.toLowerCase();
}

/** `#12` for a reader in the same repository, and otherwise `owner/repo#12`. */
export function referenceTo(issue: Omit<IssueRef, 'url'>, from: RepoName | null = null): string {
  return `${sameRepo(issue, from) ? '' : `${issue.owner}/${issue.repo}`}#${issue.number}`;
}
