// Unattended intake: a label whose issues are polled for.
import type { ForgeChoice, RepoName } from './forge.js';
import type { Authority } from './authority.js';
import type { RepoSpec, RunSpec } from '../run/spec.js';
import type { RunInput } from '../run/state.js';

/** The argument of each poll. Nothing in it is secret. */
export interface Intake {
  id: string;
  github: RepoName;
  choice?: ForgeChoice;
  label: string;
  /** How many of the repository's intake runs may be unfinished. */
  limit: number;
  everyMs: number;
  /** What each run is started with. It has no way to approve a plan. */
  request: {
    repo: string;
    base?: string;
    config?: string;
    checkpoints?: string;
    agent?: string;
    budget?: number;
    allow?: Authority[];
    watch?: boolean;
  };
  /** As the shell that made the schedule found it, with its author and its checkpoint remote. */
  repo: RepoSpec;
  fleet: RunSpec['fleet'];
}

/** The result of one poll. */
export interface IntakePoll {
  at: string;
  started: string[];
  problems: string[];
}

/** The activities of one poll. */
export interface IntakeActivities {
  /** `room` is how many may start; `searchable`, whether the namespace has Quintet's attributes. */
  dueIssues: (intake: Intake) => Promise<{ numbers: number[]; room: number; searchable: boolean }>;
  admitIssue: (intake: Intake, number: number) => Promise<RunInput>;
}

/** The ids of a repository's intake runs are this and the issue's number, so each starts once. */
export function runPrefix({ owner, repo }: RepoName): string {
  const name = `${owner}-${repo}`.toLowerCase().replaceAll(/[^\w-]/g, '-');
  return `${name.slice(-68).replace(/^[_-]+/, '')}-`;
}
