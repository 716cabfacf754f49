// A small project whose past commits are tasks.
import type { EvalRequest, RunStatus } from '../../src/client/index.js';
import { commitFiles, makeRepo } from '../support/repo.js';
import type { Script } from '../support/script.js';
import type { World } from '../support/world.js';

export const sourceOf = (value: number) => `module.exports = ${value};\n`;

export const testOf = (name: string, value: number) =>
  `require('node:test')('${name} is ${value}', () => require('node:assert').equal(require('../${name}.js'), ${value}));\n`;

/** Each of `names` begins as 0, and has a commit that makes it 1 and tests that. */
export function makeHistory(...names: string[]) {
  const repo = makeRepo({
    ...Object.fromEntries(names.map((name) => [`${name}.js`, sourceOf(0)])),
    'old.js': sourceOf(7),
    'test/old.test.js': testOf('old', 7),
  });
  const commits = names.map((name) =>
    commitFiles(
      repo,
      { [`${name}.js`]: sourceOf(1), [`test/${name}.test.js`]: testOf(name, 1) },
      `Make ${name} one`,
    ),
  );
  return { repo, commits };
}

/** Does any task of `makeHistory`, since it gives every name its last value. */
export const SOLVE = `sed -i.bak 's/= 0/= 1/' *.js; rm *.bak`;

export const costs = (costUsd: number) => [
  { type: 'usage', inputTokens: 10, outputTokens: 5, costUsd },
];

export async function startEval(
  world: World,
  { repo, script, config }: { repo: string; script: Script; config?: object },
  request: EvalRequest = {},
) {
  const checks = [{ name: 'test', run: 'node --test test/' }];
  const laid = world.arrange({
    repo,
    script,
    config: { checks, proof: { time: '5s' }, ...config },
  });
  const { status, notices } = await world.client.eval({
    repo,
    config: laid.config,
    yes: true,
    ...request,
  });
  return { ...laid, id: status.id, notices, wait: () => world.client.wait(status.id) };
}

/** For each task, each arm's outcome. */
export const outcomesIn = (status: RunStatus) =>
  status.error ??
  status.eval!.tasks.map(({ results }) =>
    Object.fromEntries(Object.entries(results).map(([arm, { outcome }]) => [arm, outcome])),
  );
