// A host's side of large inputs: it keeps their parts in memory, so that the next need only name them.
import { ApplicationFailure, ApplicationFailureCategory } from '@temporalio/common';
import { type PackedInput, PART_MISSING, unpack } from '../../domain/run/input-parts.js';

const KEPT_CHARS = 32_000_000;

type Activity = (input: never) => Promise<unknown>;

/** The same activities, each of which also takes a packed input. */
export function takingPackedInputs<All extends Record<string, Activity>>(activities: All): All {
  /** The least recently used first. */
  const kept = new Map<string, string>();
  let chars = 0;

  function open({ packed, parts }: PackedInput): unknown {
    const input = unpack(packed, (name) => {
      const json = parts[name] ?? kept.get(name);
      if (json === undefined) {
        throw ApplicationFailure.create({
          message: 'This worker lacks a part of the input, which the run now sends again.',
          type: PART_MISSING,
          nonRetryable: true,
          category: ApplicationFailureCategory.BENIGN,
        });
      }
      if (!kept.delete(name)) chars += json.length;
      kept.set(name, json);
      return json;
    });
    for (const [name, json] of kept) {
      if (chars <= KEPT_CHARS) break;
      kept.delete(name);
      chars -= json.length;
    }
    return input;
  }

  const wrapped = Object.entries(activities).map(([name, activity]) => [
    name,
    async (input: object) =>
      activity(('packed' in input ? open(input as PackedInput) : input) as never),
  ]);
  return Object.fromEntries(wrapped) as All;
}
