// Runs in flight must survive a new build: today's workflow has to replay yesterday's histories.
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { beforeAll, expect, test } from '@jest/globals';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { GATE_CHOICES } from '../../src/domain/gates/gate.js';
import type { RunStatus } from '../../src/domain/run/status.js';
import * as workflows from '../../src/workflows/index.js';

Runtime.install({
  logger: new DefaultLogger('ERROR'),
  telemetryOptions: { logging: { filter: 'ERROR' } },
});

const names = readdirSync(new URL('.', import.meta.url)).filter((name) =>
  name.endsWith('.json.gz'),
);
const saved = (name: string) => gunzipSync(readFileSync(new URL(name, import.meta.url))).toString();
const workflowBundle = {
  codePath: fileURLToPath(new URL('../../dist/workflow-bundle.js', import.meta.url)),
};

const histories = {
  ...Object.fromEntries(names.map((name) => [name, saved(name)])),
  renamed: saved('every-gate.json.gz').replace('"name":"explore"', '"name":"scout"'),
};

// One worker replays them all, in order.
const errors = new Map<string, Error | undefined>();
beforeAll(async () => {
  const all = Object.values(histories).map((json) => {
    const history = JSON.parse(json);
    const { workflowId } = history.events[0].workflowExecutionStartedEventAttributes;
    return { workflowId, history };
  });
  for await (const { error } of Worker.runReplayHistories({ workflowBundle }, all)) {
    errors.set(Object.keys(histories)[errors.size]!, error);
  }
});

test.each(names)('%s replays', (name) => {
  expect([errors.has(name), errors.get(name)]).toEqual([true, undefined]);
});

test('they cover every workflow, and every kind of gate', () => {
  const events = names.flatMap((name) => JSON.parse(saved(name)).events);
  const types = events.flatMap(
    (event) => event.workflowExecutionStartedEventAttributes?.workflowType.name ?? [],
  );
  const kinds = events.flatMap((event) => {
    const fields = event.workflowPropertiesModifiedEventAttributes?.upsertedMemo.fields;
    const data = (fields?.status ?? fields?.watch)?.data;
    const status: Pick<RunStatus, 'gates'> | undefined =
      data && JSON.parse(Buffer.from(data, 'base64').toString());
    return status?.gates.map(({ kind }) => kind) ?? [];
  });
  expect(new Set(types)).toEqual(new Set(Object.keys(workflows)));
  expect(new Set(kinds)).toEqual(new Set(Object.keys(GATE_CHOICES)));
});

test('a renamed activity would not', () => {
  expect(errors.get('renamed')?.message).toContain('scout');
});
