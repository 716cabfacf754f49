import { mkdirSync, rmdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { World } from '../support/world.js';

test("wait gives up when the run's history can be read, and its status keeps failing", async () => {
  const world = new World();
  const { id, agent } = await world.start({
    script: { implementer: [{ holdUntil: 'go' }] },
    request: { quick: true },
  });
  const unreadable = path.join(world.home, 'runs', id, 'removed.json');
  await agent.called('implementer');

  const waiting = world.client.wait(id, () => {
    mkdirSync(unreadable, { recursive: true });
    agent.release('go');
  });

  await expect(waiting).rejects.toThrow('EISDIR');
  rmdirSync(unreadable);
});
