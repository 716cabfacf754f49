// When two things end in one workflow task, the number of `await`s after each decides the order of
// the commands. Few recorded tasks are like that. So this makes them: it adds to a recorded task
// something that ended later, gives it to the release's workflow and to today's, and compares.
import { readFileSync } from 'node:fs';
import { parseWorkflowCode } from '@temporalio/worker/lib/worker';
import { ReusableVMWorkflowCreator as Creator } from '@temporalio/worker/lib/workflow/reusable-vm';
import { replay } from './check.js';

/** The command that each kind of job answers. */
const ANSWERS = {
  resolveActivity: 'scheduleActivity',
  fireTimer: 'startTimer',
  resolveSignalExternalWorkflow: 'signalExternalWorkflowExecution',
  resolveChildWorkflowExecutionStart: 'startChildWorkflowExecution',
};
const PATCHES = ['pausing', 'known-green'].map((patchId) => ({ notifyHasPatch: { patchId } }));
/** Each comparison replays the run up to its task, so long runs would take hours. */
const MOST_TASKS = 200;

const kindOf = (message) => Object.keys(message).find((key) => typeof message[key] === 'object');
const isSignal = (job) => Boolean(job.signalWorkflow);
const waitOf = (job) => ANSWERS[kindOf(job)] && ANSWERS[kindOf(job)] + job[kindOf(job)].seq;

function nameOf(command) {
  const { activityType, signalName, patchId } = command[kindOf(command)];
  return activityType ?? signalName ?? patchId ?? kindOf(command);
}

/** The SDK has no public way to see the tasks of a replay, so this wraps its workflow creator. */
async function recordTasks(files, bundle) {
  const runs = [];
  // oxlint-disable-next-line typescript/unbound-method
  const { createWorkflow } = Creator.prototype;
  Creator.prototype.createWorkflow = async function (options) {
    const workflow = await createWorkflow.call(this, options);
    const [activate, tasks] = [workflow.activate.bind(workflow), []];
    runs.push({ options, tasks });
    workflow.activate = async (activation) => {
      const completion = await activate(activation);
      const own = activation.jobs.filter((job) => !job.notifyHasPatch);
      const jobs = tasks.length === 0 ? [...PATCHES, ...own] : own;
      const commands = completion.successful?.commands ?? [];
      tasks.push({ activation: { ...activation, isReplaying: true, jobs }, commands });
      return completion;
    };
    return workflow;
  };
  for await (const { error } of replay(files, bundle, { debugMode: true })) if (error) throw error;
  Creator.prototype.createWorkflow = createWorkflow;
  return runs.filter(({ tasks }) => tasks.length <= MOST_TASKS);
}

/** Each task of a run, joined by one thing that it was waiting for or by the next signal. */
function* racesIn(tasks) {
  const waits = new Map();
  const describe = (job) => job.signalWorkflow?.signalName ?? waits.get(waitOf(job)) ?? kindOf(job);
  for (const [index, { activation, commands }] of tasks.entries()) {
    const later = tasks.slice(index + 1).map((task) => task.activation.jobs);
    // The SDK hands over signals before all else.
    const signals = activation.jobs.filter(isSignal);
    const others = activation.jobs.filter((job) => !isSignal(job));
    const joiners = [
      ...later.flat().filter((job) => waits.has(waitOf(job))),
      ...(later[0] ?? []).filter(isSignal).slice(0, 1),
    ];
    for (const job of index > 0 ? joiners : []) {
      const orders = [[...signals, job, ...others]];
      if (!isSignal(job)) orders.push([...signals, ...others, job]);
      for (const jobs of orders) {
        const before = tasks.slice(0, index).map((task) => task.activation);
        const activations = [...before, { ...activation, jobs }];
        yield { name: jobs.map(describe).join(' + '), next: commands.map(nameOf), activations };
      }
    }
    for (const job of activation.jobs) waits.delete(waitOf(job));
    for (const each of commands) waits.set(kindOf(each) + each[kindOf(each)].seq, nameOf(each));
  }
}

async function lastCommands(creator, options, activations) {
  const workflow = await creator.createWorkflow({ ...options, info: { ...options.info } });
  let completion;
  for (const activation of activations) completion = await workflow.activate(activation);
  await workflow.dispose();
  return completion.successful?.commands.map(nameOf).join(' ') ?? completion.failed.failure.message;
}

/** Yields what each of the two workflows does in each race. Races that are alike count once. */
export async function* compareRaces(files, bundles) {
  const runs = await recordTasks(files, bundles.release);
  const load = (file) =>
    Creator.create(parseWorkflowCode(readFileSync(file, 'utf8'), file), 10_000, new Set());
  const [release, today] = [await load(bundles.release), await load(bundles.today)];
  const seen = new Set();
  for (const { options, tasks } of runs) {
    const start = tasks[0].activation.jobs.find((job) => job.initializeWorkflow).initializeWorkflow;
    const { spec = {} } = JSON.parse(Buffer.from(start.arguments[0]?.data ?? '{}').toString());
    const setting = [spec.fleet, spec.parent, spec.notify, spec.sequential].map(Boolean);
    for (const { name, next, activations } of racesIn(tasks)) {
      const key = String([setting, name, next]);
      if (seen.has(key)) continue;
      seen.add(key);
      yield {
        race: `${options.info.workflowId}, task ${activations.length}: ${name}`,
        release: await lastCommands(release, options, activations),
        today: await lastCommands(today, options, activations),
      };
    }
  }
  for (const creator of [release, today]) await creator.destroy();
}
