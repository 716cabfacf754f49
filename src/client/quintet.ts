import { runEnvironment } from '../domain/environment.js';
import { known } from '../domain/errors.js';
import { type Gate, planGateId } from '../domain/gates/gate.js';
import type { ChangePart } from '../domain/review/parts.js';
import type { Found } from '../domain/review/search.js';
import type { RunStatus } from '../domain/run/status.js';
import type { CostReport } from '../domain/upkeep/cost.js';
import type { RunUse } from '../domain/upkeep/ids.js';
import type { FollowUpRequest } from '../request/follow-up.js';
import type { ModelRequest } from '../request/model-request.js';
import type { RunRequest, VerifyRequest } from '../request/request.js';
import { Home } from '../store/home.js';
import type { LogEntry } from '../store/run-log.js';
import { Backend } from './backend.js';
import type { Delivered, LandOptions } from './branch/landing.js';
import { atGate, type Decided } from './control/deciding.js';
import type { Collected, GcOptions } from './disk/gc.js';
import type { DiskUse } from './disk/use.js';
import { follow, type RunUpdate, waitFor } from './history/following.js';
import { activitiesOf } from './reading/activities.js';
import type { Change } from './reading/change.js';
import { type LogOptions, logsOf } from './reading/logs.js';
import type { RunSearch } from './reading/search.js';
import { Machine } from './machine.js';
import { messagesOf } from './reading/messages.js';
import type { Message } from '../domain/run/records.js';
import { requireRun, type Snapshot } from './reading/find-run.js';
import { type ListFilter, listRuns } from './reading/list.js';
import { knownIds, resolveId, runsStartingWith } from './reading/resolve-id.js';
import { openGates, statusOfTree, withTree } from './reading/status.js';
import { RecordCache, type ShownRun } from './history/record-cache.js';
import { cancel, pause, type Pausing, resume } from './control/pausing.js';
import { start, type Started } from './control/starting.js';
import * as steer from './control/steering.js';
import type { TakingOver, Work } from './control/taking-over.js';
import type { Turn } from './control/taking-turns.js';
import type { EvalRequest } from '../request/eval/eval-spec.js';

export interface QuintetOptions {
  /** Chooses the home and the server, and is what runs get. Default: `process.env`. */
  env?: Record<string, string | undefined>;
  /** Hears of slow work, such as starting the embedded server. */
  onProgress?: (text: string) => void;
  /** For a client that keeps asking: reading throws `StoppedError`, and starts no embedded server. */
  passive?: boolean;
}

/** Starts, reads and steers runs. Call `disconnect` when done. */
export class Quintet {
  /** The embedded services, memory, and what else belongs to no one run. */
  readonly machine: Machine;
  private readonly backend: Backend;
  private readonly records = new RecordCache();
  private searching: RunSearch | undefined;

  constructor({ env = process.env, ...options }: QuintetOptions = {}) {
    this.backend = new Backend({ home: Home.from(env), env, ...options });
    this.machine = new Machine(this.backend);
  }

  start(request: RunRequest): Promise<Started> {
    return start(this.backend, request);
  }

  /** Starts the checks and the proof on a change that exists. `wait` then gives `verifies.passed`. */
  async verify(request: VerifyRequest = {}): Promise<Started> {
    const { runRequestFor } = await import('../request/request.js');
    return this.start(runRequestFor(request));
  }

  /**
   * Runs `request` on each pull request, in at most three checkouts at once, and resolves when all
   * have ended or wait. One that cannot be started does not stop the others.
   */
  async takeTurns(
    request: RunRequest,
    pulls: (number | string)[],
    onStart?: (started: Started) => void,
  ): Promise<Turn[]> {
    const { takeTurns } = await import('./control/taking-turns.js');
    return takeTurns(this.backend, this, { request, pulls }, onStart);
  }

  /** Starts to measure the person's agents on past commits. The status has the report as `eval`. */
  async eval(request: EvalRequest = {}): Promise<Started> {
    const { startEval } = await import('./control/evaluating.js');
    return startEval(this.backend, request);
  }

  /** For a request that a model wrote. The task says so, and may pass none of the person's gates. */
  async startForModel(request: ModelRequest): Promise<Started> {
    const { checkModelRequest } = await import('../request/model-request.js');
    return this.start(await checkModelRequest(request, runEnvironment(this.backend.options.env)));
  }

  /** Asks for more on a finished run's branch. Follow-ups of one branch take turns. */
  async followUp(id: string, request: string | FollowUpRequest): Promise<Started> {
    const { followUp } = await import('./branch/follow-up.js');
    const given = typeof request === 'string' ? { text: request } : request;
    return followUp(this.backend, { id, byPerson: true }, given);
  }

  /**
   * Goes on with another attempt than the chosen one, which is then reviewed and verified.
   * `status` is the run itself while that is open, and a new follow-up once it is done.
   */
  async take(id: string, attempt: number): Promise<Started> {
    const { take } = await import('./branch/take.js');
    return take(this.backend, id, attempt);
  }

  /** The run, or the follow-up that has last taken one of its attempts. */
  async lastWithAttempts(id: string): Promise<RunStatus> {
    const { lastWithAttempts } = await import('./branch/take.js');
    return lastWithAttempts(this.backend, id);
  }

  /** For a request that a model wrote. It waits at a plan gate. */
  async followUpForModel(
    id: string,
    {
      text,
      at,
      stopIf,
      attach,
    }: Pick<FollowUpRequest, 'text' | 'at' | 'stopIf'> & { attach?: string[] },
  ): Promise<Started> {
    const { followUp } = await import('./branch/follow-up.js');
    return followUp(this.backend, { id, byPerson: false }, { text, at, stopIf, attach });
  }

  /**
   * Rebases each run's branch, checks it, and fast-forwards the branch that it started from.
   * Resolves when each has landed or needs a person, which its `delivery` says.
   */
  async land(ids: string[], options: LandOptions = {}): Promise<Delivered[]> {
    const { deliver } = await import('./branch/landing.js');
    return deliver(this.backend, 'land', ids, options);
  }

  /** The last finished run on a run's branch, whose result is what `land` would take. */
  async lastOnBranch(id: string): Promise<RunStatus> {
    const { findBranch } = await import('./branch/runs.js');
    return this.status((await findBranch(this.backend, id)).latest.id);
  }

  /** As `land`, but it moves only the run's own branch. */
  async sync(id: string, options: LandOptions = {}): Promise<Delivered> {
    const { deliver } = await import('./branch/landing.js');
    return known((await deliver(this.backend, 'sync', [id], options))[0], 'status');
  }

  /** The schedules that start a run for each labelled issue. */
  async intakes() {
    const { Intakes } = await import('./intakes.js');
    return new Intakes(this.backend);
  }

  /**
   * The id of the run that a person means by the start of one, or by none. Throws with the
   * candidates when several can be meant. Every other method takes only a whole id.
   */
  resolve(given?: string, use: RunUse = 'steer'): Promise<string> {
    return resolveId(this.backend, given, use);
  }

  /** Whether `text` is a run's id, or the start of one. */
  async startsAnId(text: string): Promise<boolean> {
    return (await runsStartingWith(this.backend, text)).length > 0;
  }

  /** The id of every run and sub-issue. It is quick, and starts no service. */
  ids(): Promise<string[]> {
    return knownIds(this.backend);
  }

  status(id: string): Promise<RunStatus> {
    return statusOfTree(this.backend, id);
  }

  /** What the run's agents and commands are doing at this moment. */
  async activities(id: string): Promise<Snapshot['activities']> {
    return activitiesOf(this.backend, id);
  }

  async list({ search, ...filter }: ListFilter = {}): Promise<RunStatus[]> {
    const runs = await listRuns(this.backend, filter);
    if (search === undefined) return runs;
    const found = new Set((await this.search(search, runs)).map(({ id }) => id));
    return runs.filter(({ id }) => found.has(id));
  }

  /** The runs that have each of the words in their title, task, sub-issues, id, branch or commit. */
  async search(words: string, among?: RunStatus[]): Promise<Found[]> {
    const { RunSearch } = await import('./reading/search.js');
    this.searching ??= new RunSearch(this.backend);
    return this.searching.find(words, among ?? (await this.list()));
  }

  /** What the turns of all runs have cost. `since` is a duration, such as `7d`. */
  async cost(options: { since?: string } = {}): Promise<CostReport> {
    const { costOf } = await import('./cost/cost.js');
    return costOf(this.backend, options);
  }

  /** What this machine's disk holds, by kind and by run. It reads every file's size, so ask seldom. */
  async disk(): Promise<DiskUse> {
    const { diskUse } = await import('./disk/use.js');
    return diskUse(this.backend);
  }

  /** Frees the disk of ended runs. Their records, their branches and a person's work stay. */
  async gc(options: GcOptions = {}): Promise<Collected> {
    const { gc } = await import('./disk/gc.js');
    return gc(this.backend, options);
  }

  inbox(): Promise<(Gate & { runId: string; description: string; paused?: true })[]> {
    return openGates(this.backend);
  }

  async show(id: string): Promise<ShownRun> {
    const snapshot = await requireRun(this.backend, id);
    const status = await withTree(this.backend, snapshot.status);
    return { status, ...(await this.records.read(await this.backend.connect('server'), snapshot)) };
  }

  /** What the members of a lead's team or a panel have told each other, the oldest first. */
  messages(id: string): Promise<Message[]> {
    return messagesOf(this.backend, id);
  }

  follow(id: string, signal?: AbortSignal): AsyncGenerator<RunUpdate> {
    return follow(this.backend, id, signal);
  }

  /** Resolves once the run has ended, or cannot move without a person, or `signal` aborts. */
  wait(
    id: string,
    onUpdate?: (update: RunUpdate) => void,
    signal?: AbortSignal,
  ): Promise<RunStatus> {
    return waitFor(this.backend, id, onUpdate, signal);
  }

  logs(id: string, options: LogOptions = {}): AsyncGenerator<LogEntry> {
    return logsOf(this.backend, this.records, id, options);
  }

  /** The whole change, or what a round or a follow-up changed by itself. */
  async change(id: string, part: ChangePart = {}): Promise<Change> {
    const [shown, { changeOf }] = await Promise.all([this.show(id), import('./reading/change.js')]);
    return changeOf(this.backend, shown, part);
  }

  async *diff(id: string, part?: ChangePart): AsyncGenerator<Buffer> {
    yield* (await this.change(id, part)).patch();
  }

  /** Unanswered questions take their defaults. An old `revision` is recorded, and refused. */
  approve(id: string, options: steer.Approval = {}): Promise<Decided> {
    return this.atPlan(id, () => steer.approve(this.backend, id, options), options.revision);
  }

  /** `answers` hold for every later revision. */
  revise(id: string, feedback: string, answers?: steer.Answers): Promise<Decided> {
    return this.atPlan(id, () => steer.revise(this.backend, id, feedback, answers));
  }

  reject(id: string): Promise<Decided> {
    return this.atPlan(id, () => steer.reject(this.backend, id));
  }

  /** Says yes: the run goes on, whatever `decision` says. To say no, `answer` revise or abort. */
  clear(id: string, condition: string, decision: string): Promise<Decided> {
    const decide = () => steer.clear(this.backend, id, condition, decision);
    return atGate(this.backend, id, () => condition, decide);
  }

  /** `retry` also gives the run this client's environment. */
  answer(
    id: string,
    gateId: string,
    choice: string,
    note?: string,
    answers?: steer.Answers,
  ): Promise<Decided> {
    const decide = () => steer.answer(this.backend, id, { gate: gateId, choice, note, answers });
    return atGate(this.backend, id, () => gateId, decide);
  }

  tell(id: string, text: string): Promise<Decided> {
    return steer.tell(this.backend, id, text);
  }

  /** Edit a checkout only once its run's `state` is `paused`, which `wait` waits for. */
  pause(id: string, options: Pausing = {}): Promise<Decided> {
    return pause(this.backend, id, options);
  }

  /** Pauses a run, calls `work` once its checkout is the person's to edit, and then hands it back. */
  async takeOver(id: string, work: Work, options: TakingOver = {}): Promise<RunStatus> {
    const { takeOver } = await import('./control/taking-over.js');
    return takeOver(this.backend, id, work, options);
  }

  /** Lets a paused run go on, or continues a cancelled or failed one from its last checkpoint. */
  resume(id: string): Promise<Decided> {
    return resume(this.backend, id);
  }

  /** Ends the run's processes, and keeps its work. For one that has ended, it stops the watch of its pull request. */
  cancel(id: string): Promise<Decided> {
    return cancel(this.backend, id);
  }

  /**
   * Removes the checkouts of an ended run and its sub-issues; branches and checkpoints stay.
   * `notices` says where to find what a person had left in them.
   * For a sub-issue at its `close` gate, it first lets it count, and waits for its integration.
   */
  async close(id: string): Promise<RunStatus & { notices: string[] }> {
    const { close } = await import('./control/closing.js');
    return close(this.backend, id);
  }

  disconnect(): Promise<void> {
    return this.backend.close();
  }

  private atPlan(id: string, decide: () => Promise<Decided>, revision?: number): Promise<Decided> {
    return atGate(this.backend, id, (run) => planGateId(revision ?? run.planRevision), decide);
  }
}
