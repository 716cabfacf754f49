// How many attempts a run makes, and with which agent and model each.
import type { Config } from '../domain/config.js';
import { InputError } from '../domain/errors.js';
import { MOST_ATTEMPTS } from '../domain/limits.js';
import type { AttemptsSpec, RoleConfig, RunSpec } from '../domain/run/spec.js';
import { oneLine } from '../domain/text.js';
import { ONE_CHANGE } from './combinations.js';
import { commits, requireCount, type RunRequest } from './request.js';
import { agentNamed } from './role-config.js';

type Asked = Pick<RunRequest, 'attempts' | 'attemptAgents'>;

/** `AGENT`, `AGENT:MODEL` or `:MODEL`. A model's name may hold further colons. */
function implementerNamed(entry: string, usual: RoleConfig, config: Config): RoleConfig {
  const text = entry.trim();
  const [name = '', ...rest] = Object.hasOwn(config.agents, text) ? [text] : text.split(':');
  const model = rest.join(':');
  if (!text || (rest.length > 0 && !model)) {
    throw new InputError(
      `"${oneLine(entry, 100)}" names no implementer.`,
      'Write AGENT or AGENT:MODEL, such as claude:opus.',
    );
  }
  if (name && name !== usual.agent.name) {
    return { agent: agentNamed(name, config), model: model || null, escalateTo: null };
  }
  return { ...usual, model: model || usual.model };
}

/** The first `count`, starting again from the first when there are fewer. */
const inTurn = <T>(items: T[], count: number): T[] =>
  Array.from({ length: count }, () => items)
    .flat()
    .slice(0, count);

export function checkAttempts({ attempts, attemptAgents: named }: Asked): void {
  requireCount('--attempts', attempts, MOST_ATTEMPTS);
  if (!named) return;
  const count = attempts ?? named.length;
  if (count > MOST_ATTEMPTS) {
    throw new InputError(
      `A run may make ${MOST_ATTEMPTS} attempts.`,
      'Name fewer in --attempt-agents.',
    );
  }
  if (named.length > count) {
    throw new InputError(
      `--attempt-agents names ${named.length} implementers, and --attempts is ${count}.`,
      'Leave out --attempts.',
    );
  }
  if (count < 2 || named.length === 0) {
    throw new InputError(
      '--attempt-agents is for two attempts or more.',
      'Name another agent, or give --attempts 2.',
    );
  }
}

/** Undefined for a run with one implementer. */
export function attemptsFor(
  asked: RunRequest,
  config: Config,
  usual: RoleConfig,
): AttemptsSpec | undefined {
  const { count: configured, agents, wait } = config.attempts;
  const count =
    asked.attempts ??
    asked.attemptAgents?.length ??
    (commits(asked) && !asked.split ? configured : 1);
  if (count < 2) return undefined;
  if (asked.split) {
    throw new InputError(`This plan has sub-issues, and ${ONE_CHANGE}.`, 'Leave out --attempts.');
  }
  const named = (asked.attemptAgents ?? agents).map((each) =>
    implementerNamed(each, usual, config),
  );
  return { implementers: inTurn(named.length > 0 ? named : [usual], count), waitMs: wait ?? null };
}

/** For a follow-up of `before`, which makes attempts only when it is asked to. */
export function attemptsAfter({ attempts, roles }: RunSpec, count = 1): AttemptsSpec | undefined {
  if (count < 2) return undefined;
  const { implementers = [roles.implementer], waitMs = null } = attempts ?? {};
  return { implementers: inTurn(implementers, count), waitMs };
}
