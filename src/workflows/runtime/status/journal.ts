// Records a run's stage, its events and its warnings.
import type { HistoryRecord } from '../../../domain/run/records.js';
import type { Stage } from '../../../domain/run/stage.js';
import type { RunEvent } from '../../../domain/run/status.js';
import { clip, oneLine } from '../../../domain/text.js';
import type { Memo } from './memo.js';

const KEPT_WARNINGS = 20;

interface About {
  /** The signal that it answers, and the gate that this closed. */
  request?: string;
  gate?: string;
  /** For work that goes on beside the run's own stage. */
  stage?: Stage;
}

export class Journal {
  constructor(
    public stage: Stage,
    public warnings: string[],
    private readonly memo: Memo,
    private readonly round: () => number,
    /** Tells those who act on the status that it may have changed: search, the forge and a lead. */
    readonly changed: () => void,
  ) {}

  record(record: HistoryRecord): void {
    this.memo.add(record);
  }

  note(kind: RunEvent['kind'], text: string, about: About = {}) {
    const { request, gate, stage = this.stage } = about;
    const at = new Date().toISOString();
    const event: RunEvent = { at, kind, stage, text: oneLine(text, 1000), request };
    this.record({ type: 'event', event, round: this.round(), gate });
  }

  warn(text: string): void {
    this.warnings = [...this.warnings, clip(text, 1000)].slice(-KEPT_WARNINGS);
    this.note('warning', text);
  }
}
