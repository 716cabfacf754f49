import { expect, test } from '@jest/globals';
import type { Snapshot } from '../../src/client/reading/find-run.js';
import { RecordCache } from '../../src/client/history/record-cache.js';
import { encode, type Transport } from '../../src/client/transport/transport.js';

test('a history is read again only once it has grown, been resumed, or been crowded out', async () => {
  const input = { payloads: [encode({ spec: { stopConditions: [], limits: {} } })] };
  const events = [{ eventId: '1', workflowExecutionStartedEventAttributes: { input } }];
  let reads = 0;
  const temporal = { call: async () => (reads++, { history: { events } }) } as unknown as Transport;
  const records = new RecordCache();
  const read = (id: string, execution = 'first', historyLength = 1) =>
    records.read(temporal, { status: { id }, execution, historyLength } as Snapshot);

  (await read('a')).rounds.push({ round: 1 });
  expect([(await read('a')).rounds, reads]).toEqual([[], 1]);
  await read('a', 'first', 2);
  await read('a', 'second', 2);
  expect(reads).toBe(3);

  for (let other = 0; other < 16; other++) await read(`other-${other}`);
  await read('a', 'second', 2);
  expect(reads).toBe(20);
});
