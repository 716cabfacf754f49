// From a request for unattended intake to a watch. What would refuse every run is found here.
import { hash } from 'node:crypto';
import path from 'node:path';
import { duration } from '../../domain/config.js';
import { InputError } from '../../domain/errors.js';
import { runPrefix, type Intake } from '../../domain/forge/intake.js';
import { unlessMissing } from '../../forge/errors.js';
import { connect } from '../../forge/providers.js';
import { choiceOf, forWorkers } from './choice.js';
import { findForgeSpec, NO_REPOSITORY_HINT } from './forge-spec.js';
import { buildSpec } from '../spec.js';
import { requireCount } from '../request.js';
import { openSource, type StartContext } from '../repository/source.js';

const MOST_UNFINISHED = 100;
const SHORTEST_INTERVAL_MS = 1000;

export interface IntakeRequest extends Partial<Intake['request']> {
  label: string;
  /** How many of its runs may be unfinished. Default: 3. */
  limit?: number;
  /** How often to look, such as `10m`. Default: `5m`. */
  every?: string;
}

export async function intakeFor(given: IntakeRequest, context: StartContext): Promise<Intake> {
  const { limit = 3, every = '5m', agent, budget, allow, watch, checkpoints } = given;
  const label = given.label.trim();
  // A forge reads a comma as a list of labels.
  if (!/^[^,\p{Cc}]{1,50}$/u.test(label)) {
    throw new InputError(
      '--label takes one label, of up to 50 characters and with no comma.',
      'For several labels, add an intake for each.',
    );
  }
  requireCount('--limit', limit, MOST_UNFINISHED);
  const everyMs = duration.safeParse(every).data ?? 0;
  if (everyMs < SHORTEST_INTERVAL_MS) {
    throw new InputError(
      '--every takes a duration from 1s to 24d, with its unit.',
      'Give one such as 10m.',
    );
  }

  const config = given.config && path.resolve(given.config);
  const shared = { config, checkpoints, agent, budget, allow, watch };
  const trial = { ...shared, repo: given.repo, base: given.base, task: 'A trial' };
  const { spec } = await buildSpec(trial, context);
  if (config && spec.fleet && spec.repo.remote) {
    throw new InputError('Workers cannot read your --config.', 'Commit it as quintet.yaml.');
  }
  const source = await openSource(trial, spec.id, context);
  const found = await findForgeSpec(source.git, trial, source.config, context.env, 'asked');
  const choice = found?.choice ?? choiceOf(source.config, { namedConfig: false, remotes: [] });
  const forge = await connect(context.env, choice);
  const { host, provider } = forge;
  if (!found?.origin) throw new InputError(`No remote is on ${host}.`, NO_REPOSITORY_HINT);
  const { owner, repo } = found.origin;
  if (!(await unlessMissing(forge.listIssues({ owner, repo }, { state: 'open', label })))) {
    throw new InputError(`${host} shows no issues of ${owner}/${repo}.`, provider.tokenHint);
  }

  const plain = label.toLowerCase();
  const name = /^[\w-]+$/.test(plain) ? plain : hash('sha256', plain).slice(0, 8);
  // Not HEAD, which is wherever the user happens to be when an issue comes.
  const base =
    given.base ?? (spec.repo.remote ? undefined : (found.baseBranch ?? spec.base.commit));
  // It may have come from a variable, which no worker has.
  const remote = spec.repo.remote?.checkpoints ?? undefined;
  return {
    id: `intake-${runPrefix({ owner, repo })}${name}`,
    github: { owner, repo },
    choice: spec.fleet && spec.repo.remote ? forWorkers(choice) : choice,
    label,
    limit,
    everyMs,
    request: { ...shared, repo: spec.repo.root, base, checkpoints: remote },
    repo: spec.repo,
    fleet: spec.fleet,
  };
}
