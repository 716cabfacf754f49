// Reads the arms of an eval, such as `team` or `bare:model=haiku`.
import type { Config } from '../../domain/config.js';
import { InputError } from '../../domain/errors.js';
import { EVAL_LIMITS } from '../../domain/eval/eval.js';
import { ROLES } from '../../domain/run/turns/role.js';
import { oneLine } from '../../domain/text.js';
import { MOST_ATTEMPTS } from '../../domain/limits.js';

const KINDS = ['bare', 'team', 'quick', 'attempts'] as const;
const USUAL = ['bare', 'team'];
const USUAL_ATTEMPTS = 3;
const NAME_CHARS = 100;

export interface NamedArm {
  name: string;
  kind: (typeof KINDS)[number];
  agent?: string;
  model?: string;
  /** Of attempts. */
  count: number;
}

function armNamed(name: string): NamedArm {
  const [, start, rest] = /^([^:]*)(?::(.*))?$/s.exec(name) ?? [];
  const kind = KINDS.find((each) => each === start);
  const settings = (rest?.split(',') ?? []).map((each) =>
    /^(agent|model|count)=([!-~]+)$/.exec(each.trim()),
  );
  const given = new Map(settings.map((each) => [each?.[1], each?.[2]]));
  if (!kind || given.has(undefined) || given.size < settings.length || name.length > NAME_CHARS) {
    throw new InputError(
      `"${oneLine(name, NAME_CHARS)}" is no arm.`,
      `Use ${KINDS.join(', ')}, or one of them with an agent or a model: team:agent=codex,model=NAME`,
    );
  }
  const count = Number(given.get('count') ?? (kind === 'attempts' ? USUAL_ATTEMPTS : 1));
  const fits = kind === 'attempts' ? count >= 2 && count <= MOST_ATTEMPTS : !given.has('count');
  if (!fits || !Number.isInteger(count)) {
    throw new InputError(
      `"${name}" is no arm.`,
      `Only attempts has a count, from 2 to ${MOST_ATTEMPTS}: attempts:count=2`,
    );
  }
  return { name, kind, count, agent: given.get('agent'), model: given.get('model') };
}

export function armsNamed(named: string[] = [], only = false): NamedArm[] {
  const names = [...new Set([...(only ? [] : USUAL), ...named.map((name) => name.trim())])];
  if (names.length === 0) {
    throw new InputError('--only leaves no arm to run.', 'Name one with --arm.');
  }
  if (names.length > EVAL_LIMITS.arms) {
    throw new InputError(`An eval has at most ${EVAL_LIMITS.arms} arms.`, 'Leave some out.');
  }
  return names.map(armNamed);
}

/** An arm's agent or model is every role's. Another agent would not know the configured models. */
export function configFor({ agent, model }: NamedArm, config: Config): Config {
  if (!agent && !model) return config;
  const roles = ROLES.map((role) => [role, { agent: agent ?? config.roles[role]?.agent, model }]);
  const attempts = { ...config.attempts, agents: [] };
  return { ...config, attempts, roles: Object.fromEntries(roles) as Config['roles'] };
}
