// The activities of unattended intake. They do on a worker what `quintet run --issue` does in a shell.
import { ApplicationFailure, Context } from '@temporalio/activity';
import { ApplicationFailureCategory } from '@temporalio/common';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { obstacleTo } from '../activities/host/claim.js';
import { type Dependencies, identityOf } from '../activities/workspace.js';
import { type Environment, redactor } from '../domain/environment.js';
import { messageOf } from '../domain/errors.js';
import { keyOf } from '../domain/forge/forge.js';
import { type IntakeActivities, runPrefix, type Watch } from '../domain/forge/watch.js';
import { connect } from '../forge/github/client.js';
import { type Issue, listIssues } from '../forge/github/issues.js';
import { saveEnvironment } from '../store/run-environment.js';
import { loadWatchEnvironment } from '../store/watch-environment.js';

const HEARTBEAT_MS = 5000;
/** Beyond the room, for those that will be refused. */
const SPARE = 20;

export function createIntakeActivities(deps: Dependencies, client: Client): IntakeActivities {
  const { home, fallbackEnv } = deps;

  async function inEnvironment<T>(watch: Watch, work: (env: Environment) => Promise<T>) {
    const category = ApplicationFailureCategory.BENIGN;
    // Temporal then offers it again, to whichever worker asks next.
    const obstacle = obstacleTo(deps, watch.repo);
    if (obstacle) throw ApplicationFailure.create({ message: obstacle, category });

    const env = loadWatchEnvironment(home, watch.id) ?? fallbackEnv;
    const context = Context.current();
    const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      return await work(env);
    } catch (error) {
      const message = redactor(env)(messageOf(error));
      throw ApplicationFailure.create({ message, category, nonRetryable: true });
    } finally {
      clearInterval(heartbeat);
    }
  }

  async function standingOf(id: string): Promise<'new' | 'unfinished' | 'ended'> {
    try {
      const { status } = await client.workflow.getHandle(id).describe();
      return status.name === 'RUNNING' ? 'unfinished' : 'ended';
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return 'new';
      throw error;
    }
  }

  /** Whether its parent's run has it, which holds even once the parent has lost the label. */
  async function isTakenAbove(prefix: string, { ref, address, parent }: Issue): Promise<boolean> {
    const issues = address.replace(/\d+$/, '');
    if (!parent?.startsWith(issues)) return false;
    const lead = `${prefix}${parent.slice(issues.length)}`;
    return (
      (await standingOf(lead)) === 'unfinished' ||
      (await standingOf(`${lead}.${keyOf(ref)}`)) !== 'new'
    );
  }

  async function dueIssues(watch: Watch, env: Environment) {
    const github = await connect(env, Context.current().cancellationSignal);
    const labelled = await listIssues(github, watch.github, { state: 'open', labels: watch.label });
    const addresses = new Set<string | null>(labelled.map(({ address }) => address));
    const prefix = runPrefix(watch.github);

    // A search finds those whose issue has lost its label. It lags, so the rest are asked for by id.
    const unfinished = new Set<string>();
    const query = `WorkflowId STARTS_WITH '${prefix}' AND ExecutionStatus = 'Running'`;
    for await (const { workflowId } of client.workflow.list({ query })) {
      if (/^\d+$/.test(workflowId.slice(prefix.length))) unfinished.add(workflowId);
    }
    const numbers: number[] = [];
    for (const issue of labelled.filter(({ parent }) => !addresses.has(parent))) {
      const { number } = issue.ref;
      const standing = await standingOf(`${prefix}${number}`);
      if (standing === 'new' && !(await isTakenAbove(prefix, issue))) numbers.push(number);
      if (standing === 'unfinished') unfinished.add(`${prefix}${number}`);
    }
    const room = Math.max(watch.limit - unfinished.size, 0);
    const searchable = await client.workflow.count("QuintetState = 'running'").then(
      () => true,
      () => false,
    );
    return { numbers: numbers.slice(0, room + SPARE), room, searchable };
  }

  async function admitIssue(watch: Watch, issue: number, env: Environment) {
    const { buildSpec, withTaskStored } = await import('../request/spec.js');
    const id = `${runPrefix(watch.github)}${issue}`;
    const setting = { env: { ...env, ...identityOf(watch, env) }, home, fleet: watch.fleet };
    const { spec, plan } = await buildSpec({ ...watch.request, id, issue }, setting);
    if (env !== fallbackEnv) saveEnvironment(home, id, env);
    return { spec: await withTaskStored(spec, setting), plan };
  }

  return {
    dueIssues: (watch) => inEnvironment(watch, (env) => dueIssues(watch, env)),
    admitIssue: (watch, issue) => inEnvironment(watch, (env) => admitIssue(watch, issue, env)),
  };
}
