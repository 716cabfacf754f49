// Keeps out of the history the parts of an activity's input that the host has been sent before.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { type ActivityOptions, scheduleActivity } from '@temporalio/workflow';
import { pack, type PackedInput, PART_MISSING } from '../../../domain/run/input-parts.js';
import { isCurrent } from '../../format-1.js';
import { reasonOf } from './failures.js';

/** Most inputs are smaller, and stay readable in the Temporal UI. */
const LARGE_CHARS = 16_000;

export class LargeInputs {
  /** The names of the parts that the host has, by their JSON. */
  private readonly sent = new Map<string, string>();

  schedule(name: string, input: object, options: ActivityOptions): Promise<unknown> {
    return isCurrent() && JSON.stringify(input).length > LARGE_CHARS
      ? this.schedulePacked(name, input, options)
      : scheduleActivity(name, [input], options);
  }

  private async schedulePacked(name: string, input: object, options: ActivityOptions) {
    for (;;) {
      const parts: PackedInput['parts'] = {};
      const packed = pack(input, (json) => {
        const earlier = this.sent.get(json);
        if (earlier) return earlier;
        const hash = bytesToHex(sha256(new TextEncoder().encode(json))).slice(0, 32);
        parts[hash] = json;
        return hash;
      });
      try {
        const result: unknown = await scheduleActivity(name, [{ packed, parts }], options);
        for (const [hash, json] of Object.entries(parts)) this.sent.set(json, hash);
        return result;
      } catch (error) {
        // The worker has restarted, or the run has moved.
        if (reasonOf(error)?.type !== PART_MISSING) throw error;
        this.sent.clear();
      }
    }
  }
}
