// What other people do on a forge while Quintet watches a pull request.
import path from 'node:path';
import type { Item } from '../../src/forge/forge.js';
import { commitFiles, git } from '../support/repo.js';
import { scratchDir } from '../support/scratch.js';
import type { StandIn } from './stand-in.js';

/** These are their logins too. The maintainer has write access, and the stranger can only read. */
export type Person = 'maintainer' | 'stranger';

export interface GivenStatus {
  name: string;
  state: 'pending' | 'success' | 'failure';
  description?: string;
}

export interface GivenReview {
  by: Person;
  verdict: 'approved' | 'changes' | 'commented';
  body: string;
  /** Each begins a thread. */
  comments?: { path: string; line: number; body: string }[];
}

export interface People {
  /** As an outside CI service does. */
  setStatus(commit: string, status: GivenStatus): Promise<void>;
  /** Of the pull request's present head. */
  review(pull: Item, review: GivenReview): Promise<void>;
  comment(item: Item, by: Person, body: string): Promise<void>;
  /** The maintainer adds a commit to a branch that exists. Returns that commit. */
  push(branch: string, files: Record<string, string>): Promise<string>;
}

const STATES = {
  approved: 'APPROVED',
  changes: 'CHANGES_REQUESTED',
  commented: 'COMMENTED',
} as const;

/** From a clone of its own, as a colleague would. */
export function pushFromClone(url: string, branch: string, files: Record<string, string>): string {
  const clone = path.join(scratchDir(), 'colleague');
  git(path.dirname(clone), 'clone', '--quiet', '--branch', branch, url, clone);
  git(clone, 'config', 'user.name', 'maintainer');
  git(clone, 'config', 'user.email', 'maintainer@example.com');
  const commit = commitFiles(clone, files);
  git(clone, 'push', '--quiet', 'origin', branch);
  return commit;
}

export function standInPeople(hub: StandIn): People {
  const issueAt = ({ number }: Item) => hub.site.issues[number - 1]!;
  return {
    async setStatus(commit, { description = '', ...status }) {
      hub.site.results.push({ ...status, id: hub.site.nextId(), commit, description });
    },
    async review(item, { by, verdict, body, comments = [] }) {
      const { site } = hub;
      const pull = issueAt(item).pull!;
      (pull.reviews ??= []).push({
        id: site.nextId(),
        by,
        body,
        state: STATES[verdict],
        commit: site.tipOf(pull.head),
        comments: comments.map((each) => {
          const id = site.nextId();
          return { ...each, id, thread: id };
        }),
      });
    },
    comment: async (item, by, body) => void hub.site.comment(issueAt(item), body, by),
    push: async (branch, files) => pushFromClone(hub.site.bare, branch, files),
  };
}
