// What a hundred watchers cost while nothing happens, and what polls add to a history.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection, WorkflowClient } from '@temporalio/client';
import PQueue from 'p-queue';
import { Quintet } from '../dist/client/index.js';
import { watcherId } from '../dist/store/watchers.js';
import { cpuSeconds, memoryMb } from './process-figures.js';
import { startPullServer } from './pull-server.js';
import { dir, env, makeRepo, ownHome } from './setting.js';

const WATCHERS = 100;
const AT_ONCE = 4;
const IDLE_SECONDS = 180;

/** A repository with a commit for each pull request. */
function makeTopics(root, count) {
  makeRepo(root);
  const git = (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8' }).trim();
  const base = git('rev-parse', 'HEAD');
  writeFileSync(path.join(root, 'topic.txt'), 'New\n');
  git('add', '--all');
  const tree = git('write-tree');
  git('reset', '--hard');
  const heads = Array.from({ length: count }, (_, n) =>
    git('commit-tree', tree, '-p', base, '-m', `Topic ${n}`),
  );
  git('remote', 'add', 'origin', 'https://github.com/acme/app.git');
  // Nothing is fetched, and nothing could leave this machine.
  git('config', `url.${root}.insteadOf`, 'https://github.com/acme/app.git');
  return { base, heads };
}

export function watchers() {
  return ownHome('watchers', async (home) => {
    const repo = path.join(dir, 'watched');
    const server = await startPullServer(makeTopics(repo, WATCHERS + 1));
    const client = new Quintet({
      env: { ...env, ...home, GITHUB_API_URL: server.url, GH_TOKEN: 'bench' },
    });
    const { workerPid, serverPid, address } = await client.machine.up();
    const connection = await Connection.connect({ address });

    async function watch(pr, poll) {
      const config = path.join(dir, `poll-${pr}.json`);
      const usual = JSON.parse(readFileSync(path.join(repo, 'quintet.yaml'), 'utf8'));
      writeFileSync(config, JSON.stringify({ ...usual, forge: { poll } }));
      const { id } = (await client.start({ repo, config, pr, watch: true, allow: ['push'] }))
        .status;
      await client.wait(id);
      return id;
    }
    async function untilIdle(id) {
      for (let status; !(status = await client.status(id)).delivery?.text.includes('approval');) {
        if (status.delivery?.state !== 'watching') throw new Error(JSON.stringify(status));
        await sleep(1000);
      }
    }
    async function historyOf(pr) {
      const handle = new WorkflowClient({ connection }).getHandle(
        watcherId(`${server.url}/acme/app/pull/${pr}`),
      );
      const { historyLength, historySize } = await handle.describe();
      return `${historyLength} events, ${(historySize / 1000).toFixed(1)} kB`;
    }

    try {
      const numbers = Array.from({ length: WATCHERS }, (_, index) => index + 1);
      const starts = numbers.map((pr) => () => watch(pr, '1m'));
      for (const id of await new PQueue({ concurrency: AT_ONCE }).addAll(starts)) {
        await untilIdle(id);
      }
      console.log(
        `${WATCHERS} watchers, each polling every minute, took ${server.counts.counted} counted requests to start.`,
      );

      const [before, cpu] = [{ ...server.counts }, [workerPid, serverPid].map(cpuSeconds)];
      await sleep(IDLE_SECONDS * 1000);
      const [polls, all, counted] = ['polls', 'all', 'counted'].map(
        (name) => server.counts[name] - before[name],
      );
      console.log(
        `  in ${IDLE_SECONDS} s: ${polls} polls, ${all} requests, of which ${counted} count against the hourly limit`,
      );
      for (const [index, [name, pid]] of [
        ['worker', workerPid],
        ['server', serverPid],
      ].entries()) {
        const busy = (100 * (cpuSeconds(pid) - cpu[index])) / IDLE_SECONDS;
        const { now, peak } = memoryMb(pid);
        console.log(
          `  the ${name}: ${now} MB (${peak} at its peak), ${busy.toFixed(1)}% of a core`,
        );
      }

      const idle = await historyOf(1);
      const quick = WATCHERS + 1;
      await untilIdle(await watch(quick, '10ms'));
      const [first, from] = [await historyOf(quick), server.counts.pollsOfLast];
      await sleep(60_000);
      console.log(
        `An idle watcher's history: ${idle}. One that polls as fast as it can: ${first},`,
      );
      console.log(
        `  and after ${server.counts.pollsOfLast - from} more polls: ${await historyOf(quick)}`,
      );
    } finally {
      await Promise.all([client.disconnect(), connection.close()]);
      server.close();
    }
  });
}
