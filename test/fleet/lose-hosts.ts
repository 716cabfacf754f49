import path from 'node:path';
import { Cluster, type Host, makeRemote } from '../support/cluster.js';
import { until, writeFiles } from '../support/scratch.js';

const PATIENCE_MS = 480_000;

/**
 * Three hosts with default settings take `count` runs. While each is full of implementers, one is
 * killed and its home deleted, and one is frozen until its runs have finished elsewhere.
 */
export async function loseHosts(count: number) {
  const cluster = new Cluster();
  await cluster.start();
  const hosts = await Promise.all([0, 1, 2].map(() => cluster.host()));
  const [killed, frozen, survivor] = hosts as [Host, Host, Host];
  const remote = makeRemote();
  const { client } = cluster.world;

  // Each writes its run's id. The agents of the freeze leave it spoilt, which must never count.
  const runOf = '$RUN';
  const write = `echo ${runOf} > change.txt`;
  const { agent, config } = cluster.world.arrange({
    repo: remote.url,
    script: {
      implementer: [
        {
          sh: `${write}; echo unfinished >> change.txt`,
          holdUntil: 'go',
          later: `test -e "$HOST_HOME/late/${runOf}" || ${write}`,
        },
        { sh: write },
      ],
    },
  });
  const ids = Array.from({ length: count }, (_, index) => `task-${index + 1}`);
  for (const id of ids) {
    await client.start({
      id,
      task: id,
      repo: remote.url,
      checkpoints: 'origin',
      config,
      yes: true,
    });
  }

  const heldOn = ({ home }: Host) =>
    agent.calls('implementer').filter(({ env }) => env.HOST_HOME === home);
  await until(
    'every host is full',
    () => hosts.every((host) => heldOn(host).length === 4),
    PATIENCE_MS,
  );
  const stranded = new Map(
    [killed, frozen].flatMap((host) => heldOn(host).map(({ runId }) => [runId, host] as const)),
  );
  const late = heldOn(frozen).map(({ runId }) => runId);
  frozen.signal('SIGSTOP');
  // By run, because the host may take others once it is back.
  for (const id of late) writeFiles(frozen.home, { [`late/${id}`]: '' });
  await killed.destroy();
  agent.release('go');

  const finish = (some: string[]) => Promise.all(some.map((id) => client.wait(id)));
  await finish(late);
  const refsOfLate = () =>
    remote.git('for-each-ref', ...late.map((id) => path.posix.join('refs/quintet', id)));
  const refsBeforeThaw = refsOfLate();
  frozen.signal('SIGCONT');

  const statuses = await finish(ids);
  await Promise.all([frozen.end('SIGTERM'), survivor.end('SIGTERM')]);
  return {
    statuses,
    agent,
    remote,
    stranded,
    refsBeforeThaw,
    refsAfterThaw: refsOfLate(),
  };
}
