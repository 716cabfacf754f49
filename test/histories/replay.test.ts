// Runs in flight must survive a new build: today's workflow has to replay yesterday's histories.
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';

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

test('a renamed activity would not', async () => {
  await expect(
    replay(saved('every-gate.json.gz').replace('"name":"explore"', '"name":"scout"')),
  ).rejects.toThrow(/scout/);
});
