// The few lines at the bottom of the terminal that show what a run is doing now.
import { createLogUpdate } from 'log-update';
import wrapAnsi from 'wrap-ansi';
import type { Quintet, RunStatus } from '../../client/index.js';
import { stepsOf } from '../../domain/render/steps.js';
import { clip, duration, lines } from '../../domain/text.js';
import { addUsage } from '../../domain/run/turns/usage.js';
import { colour, sanitized, say } from '../terminal.js';
import { dollars } from '../views/parts.js';
import { treeView } from '../views/tree.js';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;
const POLL_MS = 500;

export class LiveView {
  private readonly draw = createLogUpdate(process.stderr);
  private status: RunStatus | undefined;
  private height = 0;
  private stageSince = Date.now();
  private activities: Awaited<ReturnType<Quintet['activities']>> = [];
  private timers: NodeJS.Timeout[] = [];

  constructor(private readonly quintet: Quintet) {}

  show(status: RunStatus): void {
    if (status.stage !== this.status?.stage) {
      this.stageSince = Date.now();
      this.activities = [];
    }
    this.status = sanitized(status);
    if (this.timers.length > 0) return;
    const poll = async () => {
      // While the server is being revived there is nothing new to show.
      this.activities = sanitized(await this.quintet.activities(status.id).catch(() => []));
    };
    this.timers = [
      setInterval(() => this.render(), FRAME_MS),
      setInterval(() => void poll(), POLL_MS),
    ];
  }

  /** Prints above the live lines. */
  print(text: string): void {
    this.draw.clear();
    say(text);
  }

  hide(): void {
    for (const timer of this.timers.splice(0)) clearInterval(timer);
    this.draw.clear();
    this.draw.done();
  }

  private frame(text: string): void {
    // log-update misplaces the cursor when a frame's height changes, and erases lines above it.
    const height = wrapAnsi(text, process.stderr.columns || 80, {
      hard: true,
      wordWrap: false,
      trim: false,
    }).split('\n').length;
    if (height !== this.height) this.draw.clear();
    this.height = height;
    this.draw(text);
  }

  private render(): void {
    const { status, activities } = this;
    if (!status) return;
    const now = Date.now();
    const spinner = SPINNER[Math.floor(now / FRAME_MS) % SPINNER.length];
    const stages = stepsOf(status, status.subIssues.length > 0).map(({ stage, state }) => {
      if (stage === status.stage || activities.some(({ name }) => name === stage)) {
        return colour.cyan(`${spinner} ${stage}`);
      }
      return state === 'past' ? `${colour.green('✓')} ${stage}` : colour.dim(`  ${stage}`);
    });

    const { costUsd } = activities.reduce(
      (sum, { usage }) => (usage ? addUsage(sum, usage) : sum),
      status.usage,
    );
    const facts = [
      status.pausing && 'pausing',
      status.state === 'paused' && 'paused',
      status.waitingUntil && `goes on in ${duration(Date.parse(status.waitingUntil) - now)}`,
      status.round > 0 && `round ${status.round}`,
      `${status.stage} ${duration(now - this.stageSince)}`,
      `total ${duration(now - Date.parse(status.startedAt))}`,
      costUsd !== null && dollars(costUsd),
      'Ctrl-C detaches',
    ];
    const width = (process.stderr.columns || 80) - 3;
    const actions = activities.flatMap(({ name, action }) =>
      action ? `  ${clip(`${name}: ${action}`, width)}` : [],
    );
    this.frame(
      `\n${lines(`  ${stages.join('  ')}`, treeView(status), ...actions, colour.dim(`  ${facts.filter(Boolean).join(' · ')}`))}`,
    );
  }
}
