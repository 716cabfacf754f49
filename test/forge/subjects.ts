// A server for each kind of forge, for the conformance suite.
import type { Environment } from '../../src/domain/environment.js';
import type { Item } from '../../src/forge/forge.js';
import { type People, standInPeople } from './people.js';
import { outage, StandIn } from './stand-in.js';

/** What the suite needs of a server, beyond the port. */
export interface Subject extends People {
  /** With the address and the token. */
  env: Environment;
  /** Makes an empty, private acme/app whose default branch is `main`, and returns a clone of it. */
  open(): { repo: string };
  label(issue: Item, name: string): void;
  close(item: Item): void;
  addThread(pull: Item, thread: { path: string; resolved: boolean; says: string[] }): void;
  /** The next write is made, and is answered with an outage. */
  loseNextAnswer(): void;
}

const hub = await StandIn.start();
const issueAt = ({ number }: Item) => hub.site.issues[number - 1]!;

export const SUBJECTS: Record<string, Subject> = {
  github: {
    ...standInPeople(hub),
    env: hub.env,
    open: () => hub.open(),
    label: (issue, name) => issueAt(issue).labels.push(name),
    close: (item) => (issueAt(item).state = 'closed'),
    addThread: (pull, { resolved, ...rest }) =>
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
};
