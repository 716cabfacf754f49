// The activities of unattended intake. They do on a worker what `quintet run --issue` does in a shell.
import { ApplicationFailure, Context } from '@temporalio/activity';
import { ApplicationFailureCategory } from '@temporalio/common';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { obstacleTo } from '../../activities/host/claim.js';
import { whileRepeating } from '../../activities/host/repeating.js';
import type { Dependencies } from '../../activities/dependencies.js';
import { identityOf } from '../../activities/run/environment.js';
import { type Environment, redactor } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';
import { forgeOf, referenceTo, sameRepo } from '../../domain/forge/forge.js';
import { keyOf } from '../../domain/forge/tickets.js';
import { type IntakeActivities, runPrefix, type Intake } from '../../domain/forge/intake.js';
import type { Issue } from '../../forge/forge.js';
import { connect } from '../../forge/providers.js';
import { whileUsingMirror } from '../../local/removing.js';
import { wasForgotten } from '../../store/removal.js';
import { saveEnvironment } from '../../store/run-environment.js';
import { loadIntakeEnvironment } from '../../store/intake-environment.js';

const HEARTBEAT_MS = 5000;
/** Extra issues to offer, because some may be refused. */
const SPARE = 20;

export function createIntakeActivities(deps: Dependencies, client: Client): IntakeActivities {
  const { home, fallbackEnv } = deps;

  async function inEnvironment<T>(intake: Intake, work: (env: Environment) => Promise<T>) {
    const category = ApplicationFailureCategory.BENIGN;
    // Temporal then offers it again, to whichever worker asks next.
    const obstacle = obstacleTo(deps, intake.repo);
    if (obstacle) throw ApplicationFailure.create({ message: obstacle, category });

    const env = loadIntakeEnvironment(home, intake.id) ?? fallbackEnv;
    const heartbeat = async () => Context.current().heartbeat();
    try {
      return await whileRepeating(HEARTBEAT_MS, heartbeat, () => work(env));
    } catch (error) {
      const message = redactor(env)(messageOf(error));
      throw ApplicationFailure.create({ message, category, nonRetryable: true });
    }
  }

  async function runStateOf(id: string): Promise<'new' | 'unfinished' | 'ended'> {
    try {
      const { status } = await client.workflow.getHandle(id).describe();
      return status.name === 'RUNNING' ? 'unfinished' : 'ended';
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return wasForgotten(home, id) ? 'ended' : 'new';
      throw error;
    }
  }

  /** Whether its parent's run has it, which holds even once the parent has lost the label. */
  async function isCoveredByParent(prefix: string, { ref, parent }: Issue): Promise<boolean> {
    if (!parent || !sameRepo(parent, ref)) return false;
    const lead = `${prefix}${parent.number}`;
    return (
      (await runStateOf(lead)) === 'unfinished' ||
      (await runStateOf(`${lead}.${keyOf(ref)}`)) !== 'new'
    );
  }

  async function dueIssues(intake: Intake, env: Environment) {
    const forge = await connect(env, intake.choice, Context.current().cancellationSignal);
    const labelled = await forge.listIssues(forgeOf(intake), {
      state: 'open',
      label: intake.label,
    });
    const names = new Set(labelled.map(({ ref }) => referenceTo(ref)));
    const prefix = runPrefix(forgeOf(intake));

    // A search finds those whose issue has lost its label. It lags, so the rest are asked for by id.
    const unfinished = new Set<string>();
    const query = `WorkflowId STARTS_WITH '${prefix}' AND ExecutionStatus = 'Running'`;
    for await (const { workflowId } of client.workflow.list({ query })) {
      if (/^\d+$/.test(workflowId.slice(prefix.length))) unfinished.add(workflowId);
    }
    const numbers: number[] = [];
    for (const issue of labelled.filter(
      ({ parent }) => !parent || !names.has(referenceTo(parent)),
    )) {
      const { number } = issue.ref;
      const state = await runStateOf(`${prefix}${number}`);
      if (state === 'new' && !(await isCoveredByParent(prefix, issue))) numbers.push(number);
      if (state === 'unfinished') unfinished.add(`${prefix}${number}`);
    }
    const room = Math.max(intake.limit - unfinished.size, 0);
    const searchable = await client.workflow.count("QuintetState = 'running'").then(
      () => true,
      () => false,
    );
    return { numbers: numbers.slice(0, room + SPARE), room, searchable };
  }

  async function admitIssue(intake: Intake, issue: number, env: Environment) {
    const { buildSpec } = await import('../../request/spec.js');
    const { withTaskStored } = await import('../../request/repository/store-task.js');
    const id = `${runPrefix(forgeOf(intake))}${issue}`;
    const context = { env: { ...env, ...identityOf(intake, env) }, home, fleet: intake.fleet };
    const { spec, plan } = await buildSpec({ ...intake.request, id, issue }, context);
    if (env !== fallbackEnv) saveEnvironment(home, id, env);
    return { spec: await withTaskStored(spec, context), plan };
  }

  /** Keeps `gc` from a URL's mirror during `work`. The refs that it stores then hold the mirror. */
  function keepingMirror<T>({ repo: { remote } }: Intake, work: () => Promise<T>) {
    return remote ? whileUsingMirror(home, home.mirror(remote.url), work) : work();
  }

  return {
    dueIssues: (intake) => inEnvironment(intake, (env) => dueIssues(intake, env)),
    admitIssue: (intake, issue) =>
      inEnvironment(intake, (env) => keepingMirror(intake, () => admitIssue(intake, issue, env))),
  };
}
