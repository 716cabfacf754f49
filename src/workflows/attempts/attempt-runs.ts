// A run's side of its attempts: what they report, and what it passes on to them.
import { CancellationScope, getExternalWorkflowHandle } from '@temporalio/workflow';
import {
  type Attempt,
  attemptKey,
  type AttemptsState,
  isAtWork,
} from '../../domain/attempts/state.js';
import type { AttemptPhase, Winner } from '../../domain/attempts/status.js';
import type { Gate } from '../../domain/gates/gate.js';
import type { StopCondition } from '../../domain/gates/stop-condition.js';
import { attemptOutcome } from '../../domain/render/attempt-lines.js';
import type { ChildReport, LeadReply, PassedUp } from '../../domain/team/team.js';
import { clip, oneLine } from '../../domain/text.js';
import type { Journal } from '../runtime/status/journal.js';
import type { Children, SignalHandlers } from '../signals.js';
import { childReport, leadReply } from '../team/lead-link.js';

const ERROR_CHARS = 700;

/** Anyone can send any JSON from the Temporal UI, and an exception here would stall the run. */
function isWhole(report: ChildReport | undefined): report is ChildReport {
  if (!report?.usage) return false;
  if (report.kind === 'question') return typeof report.question?.text === 'string';
  if (report.kind === 'needsPlan') return typeof report.why === 'string';
  if (report.kind !== 'finished') return true;
  return Array.isArray(report.work?.shown?.checks) && !!report.verdicts?.verification;
}

export class AttemptRuns implements Children {
  /** Those that wait for leave to take a turn, for the baseline, and for a person's answer. */
  readonly askingForTurn = new Set<Attempt>();
  readonly askingForBaseline = new Set<Attempt>();
  readonly questions = new Map<Attempt, PassedUp>();
  readonly signals: SignalHandlers = {
    [childReport.name]: ["For this run's attempts only", (report) => this.receiveReport(report)],
  };
  /** The last thing sent to each, so that its start, messages and answers arrive in order. */
  private readonly sent = new Map<Attempt, Promise<unknown>>();

  constructor(
    readonly state: AttemptsState,
    private readonly journal: Journal,
  ) {}

  has(runId: string): boolean {
    return this.state.all.some(({ id }) => id === runId);
  }

  /** Whether the attempts can move by themselves, wait for a person, or do neither. */
  standing(gates: Gate[]): 'moving' | 'waiting' | 'still' {
    const { all, winner } = this.state;
    // Those that are left are being stopped, whatever they waited for.
    if (winner && all.some(isAtWork)) return 'moving';
    const isHeld = (attempt: Attempt) =>
      gates.length > 0 && (this.askingForTurn.has(attempt) || this.askingForBaseline.has(attempt));
    if (all.some((each) => each.phase === 'running' && !isHeld(each))) return 'moving';
    const isPaused = (each: Attempt) => each.phase === 'waiting' && !this.questions.has(each);
    return all.some(isPaused) ? 'waiting' : 'still';
  }

  set(attempt: Attempt, phase: AttemptPhase): void {
    attempt.phase = phase;
    if (!isAtWork(attempt)) {
      for (const each of [this.askingForTurn, this.askingForBaseline, this.questions]) {
        each.delete(attempt);
      }
    }
    this.journal.changed();
  }

  /** Nothing is sent to it until `start` has settled. */
  begin(attempt: Attempt, start: Promise<unknown>): void {
    this.sent.set(
      attempt,
      start.catch(() => {}),
    );
    Object.assign(attempt, { error: null, needsPlan: undefined });
    this.set(attempt, 'running');
  }

  fail(attempt: Attempt, why: string): void {
    attempt.error = clip(why, ERROR_CHARS);
    this.journal.note('info', `Attempt ${attempt.number} is out. ${oneLine(why, 300)}`);
    this.set(attempt, 'failed');
  }

  /** The run goes on with this one. */
  choose(winner: Winner): void {
    Object.assign(this.state, { winner, taking: true });
    for (const attempt of this.state.all) attempt.verdicts = undefined;
  }

  reply(attempt: Attempt, reply: LeadReply): void {
    this.signal(attempt, leadReply.name, reply);
  }

  forward(name: string, argument: object): void {
    for (const attempt of this.state.all.filter(isAtWork)) {
      this.signal(attempt, name, argument);
      // Otherwise the run would seem to wait for a person until the attempt has answered.
      if (name === 'resume' && !this.questions.has(attempt)) attempt.phase = 'running';
    }
  }

  passOnDecision({ id }: StopCondition, decision: string, by: string): void {
    this.forward('clearStopCondition', { id, decision, by, fromLead: true });
  }

  private signal(attempt: Attempt, name: string, argument: object): void {
    const send = () => getExternalWorkflowHandle(attempt.id).signal(name, argument);
    const before = this.sent.get(attempt) ?? Promise.resolve();
    // It may have ended in this moment, and its end is then heard of in the usual way.
    this.sent.set(
      attempt,
      before.then(() => CancellationScope.nonCancellable(send)).catch(() => {}),
    );
  }

  private receiveReport(report: ChildReport | undefined): void {
    const attempt = this.state.all.find(({ number }) => attemptKey(number) === report?.key);
    if (!attempt || !isWhole(report)) {
      return this.journal.note(
        'ignored',
        'childReport was ignored. It is no report of an attempt.',
      );
    }
    attempt.usage = report.usage;
    if (!isAtWork(attempt)) return;

    switch (report.kind) {
      case 'waiting':
      case 'running':
        return this.set(attempt, this.questions.has(attempt) ? 'waiting' : report.kind);
      case 'asks':
        return void this.askingForTurn.add(attempt);
      case 'needsBaseline':
        return void this.askingForBaseline.add(attempt);
      case 'needsPlan':
        return void (attempt.needsPlan = report.why);
      case 'question':
        this.questions.set(attempt, report.question);
        return this.set(attempt, 'waiting');
      case 'finished':
        attempt.work = report.work;
        if (!this.state.winner) attempt.verdicts = report.verdicts;
        this.journal.note(
          'handoff',
          `Attempt ${attempt.number} finished: ${attemptOutcome(report.work.shown)}.`,
        );
        return this.set(attempt, 'finished');
      default:
        return;
    }
  }
}
