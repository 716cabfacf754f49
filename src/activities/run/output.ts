import type { Progress } from '../../domain/run/status.js';
import { oneLine } from '../../domain/text.js';
import { LogWriter } from '../../store/run-log.js';

/** What a person sees of an activity: the run's log, and one line in the live view. */
export class RunOutput {
  /** Sent with each heartbeat. */
  readonly progress: Progress = { action: null, usage: null };

  constructor(
    private readonly file: string,
    private readonly redact: (text: string) => string,
  ) {}

  log(source: string): LogWriter {
    return new LogWriter(this.file, source, this.redact);
  }

  show(action: string): void {
    this.progress.action = oneLine(this.redact(action.slice(0, 5000)));
  }

  /** Shows it in the log as well. */
  announce(log: LogWriter, action: string): void {
    this.show(action);
    log.write('action', action);
  }

  waitingFor<T>(what: string, waiting: Promise<T>): Promise<T> {
    this.show(`Waiting for ${what}`);
    return waiting.finally(() => (this.progress.action = null));
  }
}
