import type { Quintet, RunStatus } from '../../src/client/index.js';
import { until } from '../support/scratch.js';

/** Waits until the run's watcher says this. A timeout tells what it says instead. */
export async function deliverySays(client: Quintet, id: string, text: string): Promise<RunStatus> {
  let status: RunStatus | undefined;
  const holds = async () =>
    Boolean((status = await client.status(id)).delivery?.text.includes(text));
  await until(`the watcher says "${text}"`, holds).catch((error: Error) => {
    throw new Error(`${error.message}: ${JSON.stringify(status?.delivery)}`);
  });
  return status!;
}
