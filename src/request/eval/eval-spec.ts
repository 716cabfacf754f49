// Turns a request for an eval into its spec. It only reads the user's repository.
import type { EquipmentSpec } from '../../domain/equipment/grants.js';
import { InputError } from '../../domain/errors.js';
import { EVAL_LIMITS } from '../../domain/eval/eval.js';
import { BARE_RECIPE, newRecipe } from '../../domain/run/recipe.js';
import type { Arm, EvalSpec, RoleConfig, RunSpec } from '../../domain/run/spec.js';
import { whyUnconfined } from '../../domain/sandbox/status.js';
import { plural } from '../../domain/text.js';
import { gitIn } from '../../git/git.js';
import { OWN_REPOSITORY } from '../../store/removal.js';
import { type LoadedConfig, readConfig } from '../files/config-file.js';
import { findForgeSpec } from '../forge/forge-spec.js';
import { namesRemote } from '../repository/remote.js';
import type { StartContext } from '../repository/source.js';
import { checkOptions, requireCount, type RunRequest } from '../request.js';
import { checkedRoles } from '../role-config.js';
import { buildSpec } from '../spec.js';
import { armsNamed, configFor, type NamedArm } from './arms.js';
import { laterFolders, programsOf, withTodaysProgram } from './later-work.js';
import { ROLES } from '../../domain/run/turns/role.js';
import { attemptsFor } from '../attempts.js';

export interface EvalRequest extends Pick<
  RunRequest,
  'repo' | 'base' | 'id' | 'config' | 'agent' | 'budget' | 'budgetTokens'
> {
  /** How many to look for. Default: 10. */
  tasks?: number;
  /** Beside `bare` and `team`, such as `quick` or `team:model=opus`. */
  arms?: string[];
  /** Leaves out `bare` and `team`, unless `arms` names them. */
  only?: boolean;
  /** False takes every task from its commit's message, and asks no forge. */
  issues?: boolean;
  /** Starts the arms without asking. */
  yes?: boolean;
}

const USUAL_TASKS = 10;

const SHALLOW =
  'This is a shallow clone, so it has only the latest commits to choose from. For the rest: git fetch --unshallow';

async function armOf(
  named: NamedArm,
  request: EvalRequest,
  config: LoadedConfig,
  place: { env: StartContext['env']; repo: string },
) {
  const { name, kind, count } = named;
  const own = configFor(named, config);
  const only = kind === 'bare' ? 'implementer' : undefined;
  const { roles, notices } = await checkedRoles(own, request, place, only);
  const attempts = attemptsFor({ attempts: count }, own, roles.implementer);
  const located = (each: RoleConfig) => withTodaysProgram(each, place.repo);
  for (const role of ROLES) roles[role] = located(roles[role]);
  if (attempts) attempts.implementers = attempts.implementers.map(located);
  const { tester } = config.proof;
  const recipe = only
    ? BARE_RECIPE
    : newRecipe({ sequential: false, tester, quick: kind === 'quick' });
  const arm: Arm = { name, spec: { roles, recipe, attempts } };
  return { arm, notices };
}

const seatsOf = ({ spec }: Arm) => [
  ...Object.values(spec.roles),
  ...(spec.attempts?.implementers ?? []),
];

/** MCP servers and hooks run outside the sandbox, and the web has the answer if the project is public. */
function withSkillsOnly({ roles = {}, ownConfig }: EquipmentSpec = {}): EquipmentSpec {
  const kept = Object.entries(roles).map(([role, { skills }]) => [
    role,
    { skills, mcp: [], web: false },
  ]);
  return { roles: Object.fromEntries(kept) as EquipmentSpec['roles'], ownConfig };
}

function unconfinedNotices(arms: Arm[], { sandbox }: LoadedConfig): string[] {
  return arms.flatMap(seatsOf).flatMap(({ agent }) => {
    const why = whyUnconfined(agent, { mode: sandbox.mode, outside: {} });
    return why
      ? `The agent "${agent.name}" is not confined (${why}), so it could read the answers in your repository.`
      : [];
  });
}

export async function buildEvalSpec(
  request: EvalRequest,
  context: StartContext,
  pastRuns: EvalSpec['pastRuns'],
): Promise<{ spec: RunSpec; notices: string[] }> {
  const { env, home } = context;
  const { repo: dir, base, id, agent, yes, tasks = USUAL_TASKS } = request;
  requireCount('--tasks', tasks, EVAL_LIMITS.tasks);
  checkOptions({ budget: request.budget, budgetTokens: request.budgetTokens });
  const named = armsNamed(request.arms, request.only);
  if (dir && namesRemote(dir)) {
    throw new InputError(
      'An eval needs the history on this machine.',
      'Clone it, and give --repo the folder.',
    );
  }

  const usual = {
    task: 'eval',
    repo: dir,
    base,
    id,
    config: request.config,
    agent,
    yes,
    allow: [],
  };
  const { spec } = await buildSpec({ ...usual, attempts: 1 }, context);
  const { root, gitDir: source, startDir } = spec.repo;
  const git = gitIn(root, { env });
  const config = await readConfig(root, env, request.config, startDir);
  const built = [];
  for (const each of named) built.push(await armOf(each, request, config, { env, repo: root }));
  const arms = built.map(({ arm }) => arm);
  const forge =
    request.issues === false ? undefined : await findForgeSpec(git, usual, config, env, 'asked');
  const later = {
    folders: await laterFolders(git, spec.repo),
    programs: [...new Set(arms.flatMap(seatsOf).flatMap((seat) => programsOf(seat, root)))],
  };
  const isShallow = (await git.revparse(['--is-shallow-repository'])) === 'true';
  const notices = [
    ...built.flatMap((each) => each.notices),
    ...unconfinedNotices(arms, config),
    ...(isShallow ? [SHALLOW] : []),
  ];
  const names = arms.map(({ name }) => name).join(', ');
  return {
    spec: {
      ...spec,
      task: { text: `Measure ${names} on ${plural(tasks, 'past commit')}`, blob: null },
      repo: { ...spec.repo, gitDir: home.run(spec.id, OWN_REPOSITORY), later },
      onto: undefined,
      github: undefined,
      equipment: withSkillsOnly(spec.equipment),
      eval: {
        tasks,
        arms,
        budget: { usd: request.budget ?? null, tokens: request.budgetTokens ?? null },
        source,
        forge: forge?.origin ? { choice: forge.choice, repo: forge.origin } : undefined,
        pastRuns,
      },
    },
    notices: [...new Set(notices)],
  };
}
