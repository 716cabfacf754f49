import { until } from '../../support/scratch.js';
import type { Json } from '../description.js';
import type { GiteaServer } from './server.js';

/** Plays a runner of Gitea Actions, over the server's own protocol: it takes one job, and fails it. */
export async function failNextJob(server: GiteaServer, log: string[]): Promise<void> {
  let login = {};
  async function call(method: string, body: object): Promise<Json> {
    const response = await fetch(`${server.direct}/api/actions/runner.v1.RunnerService/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...login },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
    return response.json();
  }

  const { token } = await server.api('POST', 'admin/actions/runners/registration-token');
  const { runner } = await call('Register', { name: 'test', token, labels: ['any'] });
  login = { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token };
  let task: Json;
  await until('there is a job', async () => Boolean(({ task } = await call('FetchTask', {})).task));
  const time = new Date().toISOString();
  const rows = log.map((content) => ({ time, content }));
  await call('UpdateLog', { taskId: task.id, rows, noMore: true });
  await call('UpdateTask', { state: { id: task.id, result: 'RESULT_FAILURE', stoppedAt: time } });
}
