// Takes one run, graph or panel through its faults. Several suites are made of this.
import path from 'node:path';
import { treeOf } from '../../../dist/domain/run/status.js';
import { insisting } from '../../harness/patience.js';
import { heardCalls, workflowOf } from '../../harness/record.js';
import { makeRepository } from '../../harness/repository.js';
import { writeFiles } from '../../harness/setting.js';
import { Stage } from '../../harness/stage.js';
import { attend } from './person.js';

const GRAPH = {
  title: 'Three parts',
  subIssues: [{ key: 'a' }, { key: 'b' }, { key: 'c', after: ['a'] }].map((each) => ({
    title: each.key,
    owns: [`${each.key}/**`],
    ...each,
  })),
};

function requestFor({ kind, template }, stage) {
  if (kind === 'panel') return { panel: { template, size: 2 }, planApproval: 'human' };
  if (kind !== 'graph') return {};
  writeFiles(stage.dir, { 'graph.json': JSON.stringify(GRAPH) });
  return { graph: stage.path('graph.json'), confirmClose: true };
}

/** The first of `workflows` is the run itself, and the rest are its sub-issues. */
async function evidenceOf(stage, repo) {
  const { setting } = stage.trial;
  const runs = treeOf(await setting.client.status(stage.id));
  const saved = repo.lines('log', '--format=', '--name-only', 'main', '--glob=refs/quintet/*');
  return {
    baseTree: repo.git('rev-parse', 'main^{tree}'),
    workflows: await Promise.all(runs.map((status) => workflowOf(setting, repo, status))),
    calls: await heardCalls(stage),
    checks: stage.checks(),
    checkpointed: [...new Set(saved)],
  };
}

/** `beside` works while the run does, until its signal aborts. What it returns joins the evidence. */
export async function playRun(trial, planned, { config, request, beside } = {}) {
  const scenario = trial.sabotage?.scenario?.(planned) ?? planned;
  const repo = makeRepository(trial);
  // As a git that the person once killed would leave it.
  writeFiles(repo.dir, { '.git/index.lock': '' });
  const before = repo.digests();
  const agent = path.join(import.meta.dirname, 'agent.js');
  const stage = Object.assign(new Stage(trial, { agent, scenario, config }), { repo });
  const [decisions, more] = await stage.underFire(scenario, async () => {
    await stage.start({ repo: repo.dir, ...requestFor(scenario, stage), ...request });
    const ended = new AbortController();
    return Promise.all([
      attend(trial, scenario).finally(() => ended.abort()),
      beside?.(ended.signal, scenario),
    ]);
  });
  return {
    scenario,
    ...(await insisting(() => evidenceOf(stage, repo))),
    ...more,
    decisions,
    fullDisk: trial.setting.fillsDisk,
    user: { before, after: repo.digests() },
  };
}

export function turnsIn(trials) {
  const calls = trials.flatMap((trial) => trial.calls);
  const count = (test) => calls.filter(test).length;
  return `${calls.length} agent calls, ${count((call) => call.answered && !call.finished)} answers that no worker lived to hear, ${count((call) => call.leftChild)} children left with nohup`;
}
