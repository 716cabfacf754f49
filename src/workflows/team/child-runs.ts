// A lead's side of its children: their reports, the places among those that work at once, and the
// status that it publishes for each.
import { CancellationScope, condition, getExternalWorkflowHandle } from '@temporalio/workflow';
import type { Gate } from '../../domain/gates/gate.js';
import type { StopCondition } from '../../domain/gates/stop-condition.js';
import type {
  ChildReport,
  LeadReply,
  Member,
  MemberState,
  SubIssueStatus,
  Team,
} from '../../domain/team/team.js';
import { someOf } from '../../domain/text.js';
import { childReport, leadReply } from './lead-link.js';
import type { Core } from '../runtime/core.js';
import type { Memo } from '../runtime/status/memo.js';
import type { Steering } from '../runtime/person/steering.js';
import { type Children, type SignalHandlers, SUB_ISSUE_MEMO } from '../signals.js';

const ALIVE: MemberState[] = ['running', 'waiting', 'ready'];

/** Anyone can send any JSON from the Temporal UI, and an exception here would stall the run. */
function isWhole(report: ChildReport | undefined): report is ChildReport {
  if (!report?.usage) return false;
  if (report.kind === 'cleared') return typeof report.condition?.id === 'string';
  if (report.kind === 'reassigned') return Array.isArray(report.paths);
  if (report.kind === 'ended') {
    const { unread = [] } = report;
    return Array.isArray(unread) && unread.every((text) => typeof text === 'string');
  }
  if (report.kind === 'ready') {
    return typeof report.offer?.message === 'string' && !!report.offer.missing;
  }
  return true;
}

/** Each has a memo entry of its own, so that the history grows with the changes and not their square. */
export function memoEntriesOf(members: (SubIssueStatus & Partial<Member>)[]) {
  const entries = members.map(
    ({ started: _started, offer: _offer, usage: _usage, ...shown }) =>
      [SUB_ISSUE_MEMO + shown.key, shown satisfies SubIssueStatus] as const,
  );
  return Object.fromEntries(entries);
}

export class ChildRuns implements Children {
  /** The keys of those that are waiting for a permit. */
  readonly asking = new Set<string>();
  /** The keys of those that are integrated, and live on only to report to the forge. */
  readonly delayed = new Set<string>();
  /** The key of the one whose integration has begun, and so cannot be withdrawn. */
  integrating: string | null = null;
  readonly signals: SignalHandlers = {
    [childReport.name]: ["For this run's children only", (report) => this.receiveReport(report)],
  };
  private readonly places = new Set<string>();

  constructor(
    public team: Team | null,
    private readonly run: Pick<Core, 'spec' | 'journal' | 'pace' | 'lead'>,
    private readonly steering: Steering,
    private readonly memo: Memo,
  ) {}

  get members(): Member[] {
    return this.team?.members ?? [];
  }

  has(runId: string): boolean {
    return this.members.some(({ key }) => `${this.run.spec().id}.${key}` === runId);
  }

  /** Whether the children can move by themselves, wait for a person, or do neither. */
  standing(gates: Gate[]): 'moving' | 'waiting' | 'still' {
    const budgetIsSpent = gates.some(({ kind }) => kind === 'budget');
    const queueIsHeld =
      this.run.pace.paused || gates.some(({ kind }) => ['stuck', 'disk', 'host'].includes(kind));
    const moves = ({ key, state }: Member) =>
      (state === 'ready' && !queueIsHeld) ||
      (state === 'running' && !(budgetIsSpent && this.asking.has(key)));
    if (this.members.some(moves)) return 'moving';
    return this.members.some(({ state }) => state === 'waiting') ? 'waiting' : 'still';
  }

  publish(members: SubIssueStatus[]): void {
    if (members.length > 0) this.memo.set(memoEntriesOf(members));
  }

  set(member: Member, state: MemberState): void {
    if (state !== 'running') this.leavePlace(member);
    member.state = state;
    this.publish([member]);
    this.run.journal.changed();
  }

  async takePlace({ key }: Member): Promise<void> {
    const free = () => this.places.has(key) || this.places.size < this.run.spec().team.parallel;
    // Several children may wake up for one free place.
    while (!free()) await condition(free);
    this.places.add(key);
  }

  leavePlace({ key }: Member): void {
    this.places.delete(key);
  }

  /** A lead's end would cancel those that have yet to report. */
  async lastReports(): Promise<void> {
    if (this.delayed.size === 0) return;
    this.run.lead?.report({ kind: 'delayed' });
    this.run.journal.stage = 'report';
    this.run.journal.changed();
    await condition(() => this.delayed.size === 0);
  }

  reply({ key }: Member, reply: LeadReply): Promise<void> {
    return this.signal(key, leadReply.name, reply);
  }

  /** Takes its offer out of the queue untried, and gives it the messages that it may lack. */
  returnOffer(member: Member): void {
    const { messages } = this.steering.state;
    const { started } = member;
    const lacked = messages.slice(started?.told ?? 0);
    if (started) started.told = messages.length;
    member.offer = null;
    this.set(member, 'running');
    void this.reply(member, { kind: 'returned', messages: lacked });
  }

  forward(name: string, argument: object): void {
    for (const { key, state } of this.members) {
      if (ALIVE.includes(state)) void this.signal(key, name, argument);
    }
  }

  passOnDecision({ text }: StopCondition, decision: string, by: string): void {
    this.forward('tell', { by, text: `On "${text}": ${decision}`, fromLead: true });
  }

  private async signal(key: string, name: string, argument: object): Promise<void> {
    const child = getExternalWorkflowHandle(`${this.run.spec().id}.${key}`);
    // It may have ended in this moment, and its end is then heard of in the usual way.
    await CancellationScope.nonCancellable(() => child.signal(name, argument)).catch(() => {});
  }

  private receiveReport(report: ChildReport | undefined): void {
    const { journal } = this.run;
    const member = this.members.find(({ key }) => key === report?.key);
    if (!member || !isWhole(report)) {
      return journal.note('ignored', 'childReport was ignored. It is no report of a sub-issue.');
    }
    member.usage = report.usage;
    // Its last one comes after it is integrated.
    if (report.kind === 'reported') {
      member.report = report.url;
      this.publish([member]);
      journal.note('info', `${member.key} reported: ${report.url}`);
      return journal.changed();
    }
    if (report.kind === 'delayed') return void this.delayed.add(member.key);
    if (!ALIVE.includes(member.state)) return;

    switch (report.kind) {
      case 'started':
        return journal.note('info', `${member.key} started: ${member.title}`);
      case 'waiting':
      case 'running':
        if (member.state !== 'ready') this.set(member, report.kind);
        return;
      case 'asks':
        this.asking.add(member.key);
        return journal.changed();
      case 'cleared': {
        const { id, text, cleared } = report.condition;
        member.stopConditions = [
          ...member.stopConditions.filter((each) => each.id !== id),
          report.condition,
        ];
        this.publish([member]);
        return journal.note(
          'decision',
          `${member.key}: ${cleared?.by} cleared ${id} (${text}): ${cleared?.decision}`,
        );
      }
      case 'reassigned':
        member.reassigned.push(...report.paths);
        this.publish([member]);
        this.steering.grant(report.paths);
        return journal.note('decision', `${member.key} was given ${someOf(report.paths)}.`);
      case 'ready':
        member.offer = report.offer;
        return this.set(member, 'ready');
      case 'withdraws':
        if (member.state === 'ready' && this.integrating !== member.key) this.returnOffer(member);
        return;
      case 'ended':
        if (member.started) {
          member.started.unread = report.unread?.filter(
            (text) => !this.steering.state.messages.includes(text),
          );
        }
        return;
      default:
        return;
    }
  }
}
