import { renameSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Cluster, makeRemote } from '../support/cluster.js';
import { startBoard } from './support.js';

test('a team on another machine is read from its remote, which is left alone at a gate', async () => {
  const cluster = new Cluster();
  await cluster.start();
  const [{ url, token }] = await Promise.all([startBoard(cluster.world), cluster.host()]);
  const read = async (route: string) => {
    const headers = { authorization: `Bearer ${token}` };
    return (await fetch(new URL(`/api/runs/${route}`, url), { headers })).json();
  };
  const remote = makeRemote();
  const { id, wait } = await cluster.run(remote.url, {
    graph: [
      { key: 'api', stopConditions: ['A route changes'] },
      { key: 'ui', after: ['api'] },
    ],
    script: {
      'api/implementer': [
        {
          sh: 'mkdir api; echo route | tee api/file',
          tools: [['message_teammate', { to: 'ui', text: 'It is /v2.' }]],
          output: { stopCondition: { id: 'sc-1', situation: 'It must move.' } },
        },
      ],
    },
  });
  await wait();

  expect(await read(`${id}/messages`)).toMatchObject([
    { from: 'api', to: 'ui', text: 'It is /v2.' },
  ]);
  expect(await read(`${id}.api/changes`)).toMatchObject({
    files: [{ patch: expect.stringContaining('+route') }],
  });

  // Once the log has begun, another fetch would fail. Following ends after one more look at the run.
  let looks = 0;
  const signal = Object.defineProperty(new AbortController().signal, 'aborted', {
    get: () => looks++ > 0,
  });
  const texts: string[] = [];
  for await (const { text } of cluster.world.client.logs(`${id}.api`, { follow: true, signal })) {
    if (texts.push(text) === 1) renameSync(remote.dir, `${remote.dir}.away`);
  }
  expect(looks).toBe(2);
  expect(texts).toContain('route');
});
