// A page asks for its run every second, and a history may be megabytes. It is read only when it has grown.
import type { RunStatus } from '../../domain/run/status.js';
import type { Snapshot } from '../reading/find-run.js';
import { recordOf, type RunRecord } from './run-record.js';
import type { Transport } from '../transport/transport.js';

/** A run's record, with where the run stands now. */
export type ShownRun = RunRecord & { status: RunStatus };

const KEPT_RUNS = 16;

export class RecordCache {
  /** By run, the least recently read first. */
  private readonly kept = new Map<string, { version: string; record: RunRecord }>();

  /** At least as new as the snapshot, and the caller's own copy. */
  async read(temporal: Transport, snapshot: Snapshot): Promise<RunRecord> {
    const { id } = snapshot.status;
    const version = `${snapshot.execution} ${snapshot.historyLength}`;
    const last = this.kept.get(id);
    const record = last?.version === version ? last.record : await recordOf(temporal, id);
    this.kept.delete(id);
    this.kept.set(id, { version, record });
    for (const old of [...this.kept.keys()].slice(0, -KEPT_RUNS)) this.kept.delete(old);
    return structuredClone(record);
  }
}
