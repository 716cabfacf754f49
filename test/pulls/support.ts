import type { Quintet, RunStatus } from '../../src/client/index.js';
import { until } from '../support/scratch.js';

/** Waits for something that the run's watcher should bring about. A timeout tells what it says. */
export async function untilWatcher(client: Quintet, id: string, ...wait: Parameters<typeof until>) {
  await until(...wait).catch(async (error: Error) => {
    throw new Error(`${error.message}: ${JSON.stringify((await client.status(id)).delivery)}`);
  });
}

export async function deliverySays(client: Quintet, id: string, text: string): Promise<RunStatus> {
  let status: RunStatus | undefined;
  const holds = async () =>
    Boolean((status = await client.status(id)).delivery?.text.includes(text));
  await untilWatcher(client, id, `the watcher says "${text}"`, holds);
  return status!;
}
