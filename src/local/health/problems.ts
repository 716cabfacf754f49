// What is wrong with a home's services, in words for a person. It changes nothing.
import { type Explanation, QuintetError, withHint } from '../../domain/errors.js';
import { timeLimit } from '../../domain/time-limit.js';
import type { Home } from '../../store/home.js';
import { logOf } from '../process/logs.js';
import { probe, SILENCE } from './probe.js';
import { isWatched, readRecord, type Service, SERVICES, stateOf, TITLES } from '../records.js';
import { pauseAfter, readRestarts } from './restarts.js';

export interface ServiceProblem {
  service: Service;
  /** `slow`: silent, but short of a core or waiting for the disk. `unstable`: it keeps failing. */
  kind: 'dead' | 'hung' | 'slow' | 'unstable';
  text: string;
}

const UNSTABLE_FROM = 3;
const TIMEOUT_MS = (SILENCE.reported + 1) * 1000;

const adviceFor = (home: Home) =>
  isWatched(home)
    ? 'It is restarted within a minute, and every run continues.'
    : '`quintet up` restarts it, and continues every run.';

const hangOf = (home: Home, service: Service): Explanation => [
  `${TITLES[service]} is running but does not answer.`,
  adviceFor(home),
];

export class ServerHungError extends QuintetError {
  constructor(home: Home) {
    super(...hangOf(home, 'server'));
  }
}

export async function requireAnswer(home: Home): Promise<void> {
  if ((await probe(home, 'server')) === 'hung') throw new ServerHungError(home);
}

/** What the records alone show. */
export function crashOf(home: Home, service: Service): ServiceProblem | undefined {
  const state = stateOf(readRecord(home, service));
  const restarts = state !== 'stopped' && isWatched(home) ? readRestarts(home) : undefined;
  const failure = state === 'dead' ? restarts?.error : undefined;
  if (restarts?.services.includes(service) && (failure || restarts.count >= UNSTABLE_FROM)) {
    const times = restarts.count === 1 ? 'once' : `${restarts.count} times in a row`;
    const next =
      state === 'dead'
        ? `The next try comes within ${pauseAfter(restarts.count)} s, or with \`quintet up\`.`
        : 'It is up for now.';
    const cause = failure ?? `See ${logOf(home, service)}.`;
    const text = `${TITLES[service]} keeps failing, and was restarted ${times}. ${next} ${cause}`;
    return { service, kind: 'unstable', text };
  }
  if (state !== 'dead') return undefined;
  return { service, kind: 'dead', text: `${TITLES[service]} has died. ${adviceFor(home)}` };
}

async function problemOf(home: Home, service: Service): Promise<ServiceProblem | undefined> {
  const kind = await probe(home, service, timeLimit(TIMEOUT_MS));
  if (kind === 'fine') return crashOf(home, service);
  const slow = `${TITLES[service]} has not answered yet. It is waiting for a core or the disk.`;
  return { service, kind, text: kind === 'hung' ? withHint(...hangOf(home, service)) : slow };
}

/** Takes a few milliseconds, or about five seconds when a service is silent. */
export async function serviceProblems(home: Home): Promise<ServiceProblem[]> {
  const problems = await Promise.all(SERVICES.map((service) => problemOf(home, service)));
  return problems.flatMap((problem) => problem ?? []);
}
