// Gathers what happened, as plain data: from git, the histories, and the agents' and checks' own logs.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { decode } from '../dist/client/transport/transport.js';
import { treeOf } from '../dist/domain/run/status.js';
import { readJsonLines } from './json-lines.js';
import { temporalOf } from './person.js';

const lines = (text) => text.split('\n').filter(Boolean);
const QUINTETS_PART = /^\.git\/(objects|(logs\/)?refs\/(heads\/)?quintet)\//;

/** A digest of every file of the user's checkout and of its remote, but for what Quintet may add. */
export function userFiles({ dir, repo }) {
  const digests = (root) =>
    readdirSync(root, { recursive: true })
      .filter((name) => !QUINTETS_PART.test(name) && statSync(path.join(root, name)).isFile())
      .map((name) => [
        path.join(path.basename(root), name),
        createHash('sha1')
          .update(readFileSync(path.join(root, name)))
          .digest('hex'),
      ]);
  return Object.fromEntries([repo, path.join(dir, 'origin.git')].flatMap(digests));
}

/** The signals, notes and activities of a workflow, in order. An activity is where it was scheduled. */
async function historyOf(setting, workflowId) {
  const steps = [];
  let nextPageToken;
  do {
    const request = { execution: { workflowId }, nextPageToken };
    const page = await temporalOf(setting).call('getWorkflowExecutionHistory', request);
    for (const event of page.history.events) {
      const position = Number(event.eventId);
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
        const step = steps.find((each) => each.position === Number(completed.scheduledEventId));
        Object.assign(step, {
          completed: position,
          result: decode(completed.result?.payloads?.[0]),
        });
      }
    }
    ({ nextPageToken } = page);
  } while (nextPageToken);
  return steps;
}

function commitsOn({ git }, { base, branch }) {
  if (!git('for-each-ref', `refs/heads/${branch}`)) return [];
  return lines(git('log', '--format=%H %T', `${base}..${branch}`)).map((line) => {
    const [commit, tree] = line.split(' ');
    return { commit, tree };
  });
}

async function workflowOf(setting, status) {
  const { id, state, stage, error, commit } = status;
  return {
    id,
    state,
    stage,
    error,
    commit,
    history: await historyOf(setting, id),
    commits: commitsOn(setting, status),
    files: commit ? lines(setting.git('ls-tree', '-r', '--name-only', commit)) : [],
  };
}

async function callsOf(setting, scenario, runs) {
  let heard = '';
  for (const { id } of runs) {
    for await (const { text } of setting.client.logs(id)) heard += `${text}\n`;
  }
  const calls = new Map();
  for (const entry of readJsonLines(path.join(setting.stageOf(scenario), 'calls.jsonl'))) {
    calls.set(entry.call, { ...calls.get(entry.call), ...entry });
  }
  return [...calls.values()].map((call) => ({
    ...call,
    began: heard.includes(`began ${call.call}`),
    finished: heard.includes(`finished ${call.call}`),
  }));
}

/** The first of `workflows` is the run itself, and the rest are its sub-issues. */
export async function evidenceOf(setting, scenario) {
  const runs = treeOf(await setting.client.status(scenario.id));
  const refs = runs.map(({ id }) => `--glob=refs/quintet/${id}/*`);
  return {
    scenario,
    baseTree: setting.git('rev-parse', 'main^{tree}'),
    workflows: await Promise.all(runs.map((status) => workflowOf(setting, status))),
    calls: await callsOf(setting, scenario, runs),
    checks: readJsonLines(path.join(setting.stageOf(scenario), 'checks.jsonl')),
    checkpointed: [
      ...new Set(lines(setting.git('log', '--format=', '--name-only', 'main', ...refs))),
    ],
  };
}
