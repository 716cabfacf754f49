// Replays history files on the built workflow.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';

export const BUNDLE = path.resolve(import.meta.dirname, '../../dist/workflow-bundle.js');

/** Each path is a history file, or a folder of them. */
export function historyFiles(paths) {
  const isHistory = (file) => file.endsWith('.json.gz');
  const inside = (dir) => readdirSync(dir).map((name) => path.join(dir, name));
  return paths.flatMap((each) => (isHistory(each) ? each : inside(each).filter(isHistory)));
}

/** Yields each file, with its error if it does not replay. */
export async function* replay(files, codePath = BUNDLE, options = {}) {
  Runtime.install({
    logger: new DefaultLogger('ERROR', () => {}),
    telemetryOptions: { logging: { filter: 'ERROR', forward: {} } },
    shutdownSignals: [],
  });
  // One at a time, because all of them would not fit in memory.
  function* histories() {
    for (const file of files) {
      const history = JSON.parse(gunzipSync(readFileSync(file)).toString());
      const { workflowId } = history.events[0].workflowExecutionStartedEventAttributes;
      yield { workflowId, history };
    }
  }
  const results = Worker.runReplayHistories(
    { ...options, workflowBundle: { codePath } },
    histories(),
  );
  let index = 0;
  for await (const { error } of results) yield { file: files[index++], error };
}
