// A server for each kind of forge, for the conformance suite.
import { describe } from '@jest/globals';
import type { Environment } from '../../src/domain/environment.js';
import type { ForgeChoice } from '../../src/domain/forge/forge.js';
import type { Item } from '../../src/forge/forge.js';
import { PROVIDERS } from '../../src/forge/providers.js';
import { GITEA } from './gitea/server.js';
import { GiteaSubject } from './gitea/subject.js';
import { type People, standInPeople } from './people.js';
import { outage, StandIn } from './stand-in.js';

/** What the suite needs of a server, beyond the port. */
export interface Subject extends People {
  /** The token, and the keys of quintet.yaml that choose this forge. Both hold from `open` on. */
  env: Environment;
  config: { forge: ForgeChoice };
  /** Makes an empty, private acme/app whose default branch is `main`, and returns a clone of it. */
  open(files?: Record<string, string>): Promise<{ repo: string }>;
  label(issue: Item, name: string): Promise<unknown>;
  close(item: Item): Promise<unknown>;
  addThread(
    pull: Item,
    thread: { path: string; resolved: boolean; says: string[] },
  ): Promise<unknown>;
  /** The next write is made, and is answered with an outage. */
  loseNextAnswer(): void;
}

const hub = await StandIn.start();
const issueAt = ({ number }: Item) => hub.site.issues[number - 1]!;

const SUBJECTS: Record<string, Subject> = {
  github: {
    ...standInPeople(hub),
    env: hub.env,
    config: { forge: { type: 'github' } },
    open: async (files) => hub.open(files),
    label: async (issue, name) => issueAt(issue).labels.push(name),
    close: async (item) => (issueAt(item).state = 'closed'),
    addThread: async (pull, { resolved, ...rest }) =>
      (issueAt(pull).pull!.threads ??= []).push({ ...rest, isResolved: resolved }),
    loseNextAnswer() {
      hub.fault = ({ route }, perform) => {
        if (route.startsWith('GET')) return undefined;
        hub.fault = undefined;
        perform();
        return outage;
      };
    },
  },
  gitea: new GiteaSubject(),
};

/** Without Gitea's program its tests are skipped, except in CI. */
export function describeEachForge(tests: (subject: Subject) => void): void {
  for (const type of Object.keys(PROVIDERS)) {
    const suite = type === 'gitea' && !GITEA ? describe.skip : describe;
    suite(type, () => tests(SUBJECTS[type]!));
  }
}
