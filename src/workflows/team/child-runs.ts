// A lead's side of its children: their reports, the places among those that work at once, and the
// status that it publishes for each.
import {
  CancellationScope,
  condition,
  getExternalWorkflowHandle,
  setHandler,
  upsertMemo,
} from '@temporalio/workflow';
import type { Gate } from '../../domain/gates/gate.js';
import type {
  ChildReport,
  LeadReply,
  Member,
  MemberState,
  SubIssueStatus,
} from '../../domain/team/team.js';
import { someOf } from '../../domain/text.js';
import { childReport, leadReply } from './lead-link.js';
import type { LiveRun } from '../runtime/live-run.js';
import { SUB_ISSUE_MEMO } from '../signals.js';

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

export class ChildRuns {
  /** The keys of those that are waiting for a permit. */
  readonly asking = new Set<string>();
  /** The keys of those that are integrated, and live on only to report to GitHub. */
  readonly delayed = new Set<string>();
  /** The key of the one whose integration has begun, and so cannot be withdrawn. */
  integrating: string | null = null;
  private readonly places = new Set<string>();

  constructor(private readonly run: LiveRun) {
    setHandler(childReport, (report) => this.hear(report), {
      description: "For this run's children only",
    });
  }

  get members(): Member[] {
    return this.run.state.team?.members ?? [];
  }

  /** Whether the children can move by themselves, wait for a person, or do neither. */
  standing(gates: Gate[]): 'moving' | 'waiting' | 'still' {
    const budgetIsSpent = gates.some(({ kind }) => kind === 'budget');
    const queueIsHeld =
      this.run.paused || gates.some(({ kind }) => ['stuck', 'disk', 'host'].includes(kind));
    const moves = ({ key, state }: Member) =>
      (state === 'ready' && !queueIsHeld) ||
      (state === 'running' && !(budgetIsSpent && this.asking.has(key)));
    if (this.members.some(moves)) return 'moving';
    return this.members.some(({ state }) => state === 'waiting') ? 'waiting' : 'still';
  }

  /** Each has a memo entry of its own, so that the history grows with the changes and not their square. */
  publish(members: (SubIssueStatus & Partial<Member>)[]): void {
    const entries = members.map(({ started: _started, offer: _offer, usage: _usage, ...shown }) => [
      SUB_ISSUE_MEMO + shown.key,
      shown satisfies SubIssueStatus,
    ]);
    if (entries.length > 0) {
      upsertMemo(Object.fromEntries(entries) as Record<string, SubIssueStatus>);
    }
  }

  set(member: Member, state: MemberState): void {
    if (state !== 'running') this.leavePlace(member);
    member.state = state;
    this.publish([member]);
    this.run.publish();
  }

  async takePlace({ key }: Member): Promise<void> {
    const free = () => this.places.has(key) || this.places.size < this.run.spec.team.parallel;
    // Several may be woken for one place.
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
    this.run.stage = 'report';
    this.run.publish();
    await condition(() => this.delayed.size === 0);
  }

  /** Whether some implementer has yet to have its last turn. */
  canStillListen(): boolean {
    return this.members.some(({ state }) =>
      ['pending', 'running', 'waiting', 'failed'].includes(state),
    );
  }

  reply({ key }: Member, reply: LeadReply): Promise<void> {
    return this.signal(key, leadReply.name, reply);
  }

  /** Takes its offer out of the queue untried, and gives it the messages that it may lack. */
  returnOffer(member: Member): void {
    const { messages } = this.run.state;
    const { started } = member;
    const lacked = messages.slice(started?.told ?? 0);
    if (started) started.told = messages.length;
    member.offer = null;
    this.set(member, 'running');
    void this.reply(member, { kind: 'returned', messages: lacked });
  }

  /** Passes a person's signal on to every child that is alive. */
  forward(name: string, argument: object): void {
    for (const { key, state } of this.members) {
      if (ALIVE.includes(state)) void this.signal(key, name, argument);
    }
  }

  private async signal(key: string, name: string, argument: object): Promise<void> {
    const child = getExternalWorkflowHandle(`${this.run.spec.id}.${key}`);
    // It may have ended in this moment, and its end is then heard of in the usual way.
    await CancellationScope.nonCancellable(() => child.signal(name, argument)).catch(() => {});
  }

  private hear(report: ChildReport | undefined): void {
    const { run } = this;
    const member = this.members.find(({ key }) => key === report?.key);
    if (!member || !isWhole(report)) {
      return run.note('ignored', 'childReport was ignored. It is no report of a sub-issue.');
    }
    member.usage = report.usage;
    // Its last one comes after it is integrated.
    if (report.kind === 'reported') {
      member.report = report.url;
      this.publish([member]);
      run.note('info', `${member.key} reported: ${report.url}`);
      return run.publish();
    }
    if (report.kind === 'delayed') return void this.delayed.add(member.key);
    if (!ALIVE.includes(member.state)) return;

    switch (report.kind) {
      case 'started':
        return run.note('info', `${member.key} started: ${member.title}`);
      case 'waiting':
      case 'running':
        if (member.state !== 'ready') this.set(member, report.kind);
        return;
      case 'asks':
        this.asking.add(member.key);
        return run.publish();
      case 'cleared': {
        const { id, text, cleared } = report.condition;
        member.stopConditions = [
          ...member.stopConditions.filter((each) => each.id !== id),
          report.condition,
        ];
        this.publish([member]);
        return run.note(
          'decision',
          `${member.key}: ${cleared?.by} cleared ${id} (${text}): ${cleared?.decision}`,
        );
      }
      case 'reassigned':
        member.reassigned.push(...report.paths);
        this.publish([member]);
        run.grant(report.paths);
        return run.note('decision', `${member.key} was given ${someOf(report.paths)}.`);
      case 'ready':
        member.offer = report.offer;
        return this.set(member, 'ready');
      case 'withdraws':
        if (member.state === 'ready' && this.integrating !== member.key) this.returnOffer(member);
        return;
      case 'ended':
        if (member.started) {
          member.started.unread = report.unread?.filter(
            (text) => !run.state.messages.includes(text),
          );
        }
        return;
    }
  }
}
