// Who works on a run: the agent of each role, its attempts, and how it leads sub-issues.
import type { Config } from '../../domain/config.js';
import type { Plan } from '../../domain/handoffs/handoffs.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { attemptsFor } from '../attempts.js';
import { checkAgents, checkedRoles, unusedRoles } from '../role-config.js';
import { onlyVerifies, type RunRequest } from '../request.js';

type Place = Parameters<typeof checkedRoles>[2];

function rolesFor(request: RunRequest, config: Config, place: Place) {
  if (!onlyVerifies(request) || request.watch) return checkedRoles(config, request, place);
  return request.verify?.review
    ? checkedRoles(config, request, place, 'reviewer')
    : unusedRoles(config);
}

export async function teamFor(request: RunRequest, config: Config, place: Place, plan?: Plan) {
  const { roles, notices } = await rolesFor(request, config, place);
  const split = request.split ?? Boolean(plan?.subIssues.length);
  const attempts = attemptsFor({ ...request, split }, config, roles.implementer);
  const others = attempts?.implementers.filter((each) => each !== roles.implementer) ?? [];
  const otherNotices = await checkAgents(others, config, request, place);
  const team: RunSpec['team'] = {
    parallel: request.devs ?? config.limits.parallel,
    planApproval: request.planApproval ?? 'lead',
    confirmClose: request.confirmClose ?? false,
  };
  return { roles, split, attempts, team, notices: [...new Set([...notices, ...otherNotices])] };
}
