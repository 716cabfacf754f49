// What the server, git and a run's log say of a run, as plain data.
import { httpTransport } from '../../dist/client/transport/http.js';
import { decode } from '../../dist/client/transport/transport.js';
import { inspectServices } from '../../dist/local/services.js';

export function temporalOf({ client }) {
  return httpTransport(inspectServices(client.machine.home).httpUrl);
}

async function eventsOf(setting, execution) {
  const events = [];
  let nextPageToken;
  do {
    const request = { execution, nextPageToken };
    const page = await temporalOf(setting).call('getWorkflowExecutionHistory', request);
    events.push(...page.history.events);
    ({ nextPageToken } = page);
  } while (nextPageToken);
  return events;
}

/** The events of each execution, the first one first. */
async function executionsOf(setting, workflowId) {
  const executions = [];
  let runId;
  do {
    executions.unshift(await eventsOf(setting, { workflowId, runId }));
    runId = executions[0][0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
  } while (runId);
  return executions;
}

/** The signals, notes and activities of a workflow, in order. An activity is where it was scheduled. */
async function historyOf(setting, workflowId) {
  const steps = [];
  let before = 0;
  for (const events of await executionsOf(setting, workflowId)) {
    if (before > 0) steps.push({ position: before, continued: true });
    for (const event of events) {
      const position = before + Number(event.eventId);
      const scheduled = event.activityTaskScheduledEventAttributes;
      const completed = event.activityTaskCompletedEventAttributes;
      const signal = event.workflowExecutionSignaledEventAttributes;
      const memo = event.workflowPropertiesModifiedEventAttributes?.upsertedMemo;
      const notes = (decode(memo?.fields.records) ?? []).flatMap((record) => record.event ?? []);
      if (scheduled) steps.push({ position, activity: scheduled.activityType.name });
      if (signal) {
        steps.push({
          position,
          signal: signal.signalName,
          request: decode(signal.input?.payloads?.[0])?.request,
        });
      }
      for (const { kind, text, request } of notes) {
        steps.push({ position, note: kind, text, request });
      }
      if (completed) {
        const at = before + Number(completed.scheduledEventId);
        Object.assign(
          steps.find((each) => each.position === at),
          { completed: position, result: decode(completed.result?.payloads?.[0]) },
        );
      }
    }
    before += events.length;
  }
  return steps;
}

/** The newest first. */
export function commitsIn({ lines }, ...range) {
  return lines('log', '--format=%H %T', ...range).map((line) => {
    const [commit, tree] = line.split(' ');
    return { commit, tree };
  });
}

export async function workflowOf(setting, repo, status) {
  const { id, state, stage, error, commit, base, branch } = status;
  const hasBranch = repo.git('for-each-ref', `refs/heads/${branch}`) !== '';
  return {
    id,
    state,
    stage,
    error,
    commit,
    history: await historyOf(setting, id),
    commits: hasBranch ? commitsIn(repo, `${base}..${branch}`) : [],
    files: commit ? repo.lines('ls-tree', '-r', '--name-only', commit) : [],
  };
}

/** The agent's calls, each with whether a worker heard it begin and finish. */
export async function heardCalls(stage) {
  const calls = stage.calls();
  let heard = '';
  for (const id of new Set(calls.map(({ runId }) => runId))) {
    for await (const { text } of stage.trial.setting.client.logs(id)) heard += `${text}\n`;
  }
  return calls.map((call) => ({
    ...call,
    began: heard.includes(`began ${call.call}`),
    finished: heard.includes(`finished ${call.call}`),
  }));
}
