import path from 'node:path';
import type { RunRequest } from '../../src/request/request.js';
import { buildSpec } from '../../src/request/spec.js';
import { Home } from '../../src/store/home.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

/** What a request becomes, with no server. `settings` add to the configuration. */
export function specFor(repo: string, request: RunRequest, settings: object = {}) {
  const agents = { idle: { type: 'command', command: ['true'] } };
  const dir = writeFiles(scratchDir(), {
    'quintet.yaml': JSON.stringify({ agent: 'idle', agents, ...settings }),
  });
  return buildSpec(
    { task: 'Do it', repo, config: path.join(dir, 'quintet.yaml'), ...request },
    { env: scratchEnv(), home: new Home(path.join(dir, 'home')), fleet: null },
  );
}
