// A program that takes one turn for `doctor --live`, with a run's own code and no workflow. It reads
// a LiveRequest from stdin, prints a LiveOutcome, and leaves nothing behind.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { partsOf, type RunParts } from '../activities/run/parts.js';
import { decide } from '../activities/sandbox/decisions.js';
import { LIVE_PROMPT, openProbe } from '../activities/turns/live-probe.js';
import { loadReceipt } from '../activities/turns/receipt.js';
import { takeTurn } from '../activities/turns/turn.js';
import { runEnvironment } from '../domain/environment.js';
import { explorationSchema } from '../domain/handoffs/handoffs.js';
import type { LiveOutcome, LiveRequest } from '../domain/live-check.js';
import { ROLES } from '../domain/run/turns/role.js';
import type { RunSpec } from '../domain/run/spec.js';
import { initialState } from '../domain/run/state.js';
import { turnStateOf } from '../domain/run/turns/turn-state.js';
import { NO_USAGE } from '../domain/run/turns/usage.js';
import { NoSandboxError } from '../domain/sandbox/errors.js';
import { lines, oneLine } from '../domain/text.js';
import { timeLimit } from '../domain/time-limit.js';
import { gitIn } from '../git/git.js';
import { QUINTET_IDENTITY } from '../git/repository.js';
import { Supervisor } from '../processes/supervisor.js';
import { buildSpec } from '../request/spec.js';
import { removeAllPlaces } from '../store/checkout-place.js';
import { Home } from '../store/home.js';
import { logFile, LogReader } from '../store/run-log.js';
import { createDependencies } from './dependencies.js';

const LONGEST_MS = 5 * 60_000;
const LOG_LINES = 6;

const request = (await json(process.stdin)) as LiveRequest;
const env = runEnvironment(process.env);
const home = new Home(request.home);
const id = `doctor-${randomUUID().slice(0, 8)}`;
const scratch = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'quintet-')));
const [repo, open] = [path.join(scratch, 'sample'), path.join(scratch, 'open')];

async function sampleSpec(): Promise<RunSpec> {
  // Nothing of the user's git settings or configuration bears on the sample.
  const own = {
    PATH: env.PATH ?? '',
    HOME: scratch,
    GIT_CONFIG_NOSYSTEM: '1',
    ...QUINTET_IDENTITY,
  };
  writeFileSync(path.join(repo, 'quintet.yaml'), 'agent: none\nagents: { none: { type: worker } }');
  const git = gitIn(repo, { env: own });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Add the check']]) await git(args);
  const { spec } = await buildSpec(
    { task: 'Run the check', repo, id },
    { env: own, home, fleet: null },
  );

  const { agent, model, sandbox, idleMs } = request;
  const roles = Object.fromEntries(ROLES.map((role) => [role, { agent, model, escalateTo: null }]));
  return {
    ...spec,
    roles: roles as RunSpec['roles'],
    sandbox: spec.sandbox && { ...spec.sandbox, ...sandbox, write: [...sandbox.write, open] },
    limits: { ...spec.limits, idleMs, freeDiskBytes: 0 },
  };
}

async function endOfLog(): Promise<string> {
  const texts: string[] = [];
  for await (const { text } of new LogReader(logFile(home, id)).read()) {
    texts.push(oneLine(text, 300));
  }
  return lines(...texts.slice(-LOG_LINES));
}

async function whyUnconfined({ sandbox }: RunParts) {
  return (await sandbox.report()).status.unconfined.find(({ what }) => what === 'explorer')?.why;
}

async function attempt(
  parts: RunParts,
  late: AbortSignal,
): Promise<Pick<LiveOutcome, 'failure' | 'noSandbox' | 'usage'>> {
  // With no sandbox, Claude Code's reading roles have a shell only for git.
  const writes = request.agent.type === 'claude' && (await whyUnconfined(parts));
  const role = writes ? 'implementer' : 'explorer';
  const state = turnStateOf(initialState({ spec: parts.spec }), role);
  const usage = () => loadReceipt(parts, state.turn)?.usage ?? NO_USAGE;
  try {
    const outcome = await takeTurn(parts, state, {
      role,
      schema: explorationSchema,
      prompt: () => LIVE_PROMPT,
    });
    return { failure: 'failure' in outcome ? outcome.failure : undefined, usage: usage() };
  } catch (error) {
    if (error instanceof NoSandboxError) return { noSandbox: error.message, usage: usage() };
    if (!late.aborted) throw error;
    const message = `It took over ${LONGEST_MS / 60_000} minutes, and was ended.`;
    return { failure: { kind: 'other', message }, usage: usage() };
  }
}

const stop = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());
const supervisor = new Supervisor(home.processes);
try {
  const traces = await openProbe({ repo, open, hidden: home.run(id, 'private') });
  const limits = { runs: 1, turns: 1, checks: 1 };
  const deps = createDependencies({
    home,
    supervisor,
    draining: stop.signal,
    env,
    limits,
    hostName: id,
  });
  const late = timeLimit(LONGEST_MS);
  const parts = partsOf(deps, await sampleSpec(), AbortSignal.any([stop.signal, late]));
  // The sample repository then leaves no folder among the caches.
  decide(parts, () => ({ ownCaches: true }));
  const ended = await attempt(parts, late);
  const outcome: LiveOutcome = {
    ...ended,
    ...traces(),
    unconfined: await whyUnconfined(parts),
    said: await endOfLog(),
  };
  console.log(JSON.stringify(outcome));
} finally {
  supervisor.close();
  await removeAllPlaces(home, id);
  for (const dir of [home.run(id), scratch]) rmSync(dir, { recursive: true, force: true });
}
