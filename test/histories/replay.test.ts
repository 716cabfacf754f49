// Runs in flight must survive a new build: today's workflow has to replay yesterday's histories.
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { GATE_CHOICES } from '../../src/domain/gate.js';
import type { RunStatus } from '../../src/domain/status.js';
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

function replay(json: string): Promise<void> {
  const history = JSON.parse(json);
  return Worker.runReplayHistory(
    { workflowBundle },
    history,
    history.events[0].workflowExecutionStartedEventAttributes.workflowId,
  );
}

test.each(names)('%s replays', async (name) => {
  await expect(replay(saved(name))).resolves.toBeUndefined();
});

test('they cover every workflow, and every kind of gate', () => {
  const events = names.flatMap((name) => JSON.parse(saved(name)).events);
  const types = events.flatMap(
    (event) => event.workflowExecutionStartedEventAttributes?.workflowType.name ?? [],
  );
  const kinds = events.flatMap((event) => {
    const data = event.workflowPropertiesModifiedEventAttributes?.upsertedMemo.fields.status?.data;
    const status: RunStatus | undefined =
      data && JSON.parse(Buffer.from(data, 'base64').toString());
    return status?.gates.map(({ kind }) => kind) ?? [];
  });
  expect(new Set(types)).toEqual(new Set(Object.keys(workflows)));
  expect(new Set(kinds)).toEqual(new Set(Object.keys(GATE_CHOICES)));
});

test('a renamed activity would not', async () => {
  await expect(
    replay(saved('every-gate.json.gz').replace('"name":"explore"', '"name":"scout"')),
  ).rejects.toThrow(/scout/);
});
