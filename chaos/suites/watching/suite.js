// An issue becomes a pull request on a real Gitea. CI goes red, a review comes, and it is merged.
import path from 'node:path';
import { CRASHES } from '../../harness/faults.js';
import { COMMITS, times, turnsOf } from '../../harness/moments.js';
import { done, insisting, until } from '../../harness/patience.js';
import { commitsIn } from '../../harness/record.js';
import { makeRepository } from '../../harness/repository.js';
import { Stage } from '../../harness/stage.js';
import { PROMISES, WORDS } from './promises.js';
import { findGitea, openSite } from './site.js';

const EVERYTHING = ['comment', 'push', 'pr', 'merge'];
const AUTHORITIES = [EVERYTHING, ['comment', 'push', 'pr'], EVERYTHING, ['push', 'pr']];
const LOST = 'lost answer';
/** These strike when Gitea has done the write, and Quintet has not heard so yet. */
const WRITES = { 'forge-push': 3, 'forge-edit': 3, 'forge-comment': 3 };
const AT_A_WRITE = [LOST, 'worker', 'worker', 'worker and server'];

function scenarioOf({ die: { traps, below }, number }) {
  return {
    allow: AUTHORITIES[(number - 1) % AUTHORITIES.length],
    traps: {
      ...traps(6, WRITES, AT_A_WRITE),
      ...traps(2, times(1, ['forge-pull', 'forge-merge']), AT_A_WRITE),
      ...traps(8, { 'forge-read': 120 }, [LOST, LOST, LOST, 'worker', 'server']),
      ...traps(3, times(3, [...turnsOf(['implementer', 'reviewer']), ...COMMITS]), CRASHES),
      ...traps(2, { 'implementer-working': 1, 'reviewer-working': 3 }, ['agent']),
    },
    blind: { afterMs: below(30_000), fault: 'worker' },
  };
}

/** The part of CI, the maintainer and a stranger. Returns the pull request once it is merged. */
async function review(trial, { api }, scenario, approve) {
  const { id, setting, signal } = trial;
  const { github, commit: first } = await done(trial, id);
  const pull = `pulls/${github.pullRequest.split('/').at(-1)}`;
  const ci = (head, state) => api('POST', `statuses/${head}`, { context: 'lint', state });
  const submit = (by, event, body) =>
    api('POST', `${pull}/reviews`, { event, body, comments: commentsIn(event, body) }, by);
  const commentsIn = (event, body) =>
    event === 'APPROVED' ? [] : [{ path: `${id}.txt`, new_position: 1, body }];

  /** Throws when the watcher or one of its runs needs a person. */
  const watchUntil = (what, holds) =>
    until(
      what,
      async () => {
        const { delivery } = await setting.client.status(id).catch(() => ({}));
        if (delivery?.state === 'waiting') throw new Error(`The watcher waits: ${delivery.text}`);
        return delivery && holds(delivery);
      },
      signal,
    );
  const says = (words) => watchUntil(`it says "${words}"`, ({ text }) => text.includes(words));
  const pushedAfter = (head) =>
    watchUntil('it has pushed', async () => {
      const { sha } = (await api('GET', pull)).head;
      return sha !== head && sha;
    });

  await ci(first, 'failure');
  const second = await pushedAfter(first);
  await ci(second, 'success');
  await submit('stranger', 'COMMENT', WORDS.stranger);
  await submit('stranger', 'APPROVED', WORDS.stranger);
  await says('waits for an approval');
  await submit('maintainer', 'REQUEST_CHANGES', WORDS.maintainer);
  await ci(await pushedAfter(second), 'success');
  await says('to review again');
  approve();
  await submit('maintainer', 'APPROVED', 'Thanks.');
  if (!(scenario.given ?? scenario.allow).includes('merge')) {
    await watchUntil('it has seen the approval', ({ text }) => !text.includes('to review again'));
    await insisting(() => api('POST', `${pull}/merge`, { Do: 'merge' }, 'maintainer'));
  }
  await watchUntil('it is merged', ({ state }) => state === 'merged');
  return api('GET', pull);
}

async function play(trial) {
  const { id, shared: site, sabotage } = trial;
  const planned = scenarioOf(trial);
  const scenario = sabotage?.scenario?.(planned) ?? planned;
  const repo = makeRepository(trial);
  const stage = new Stage(trial, {
    agent: path.join(import.meta.dirname, 'agent.js'),
    config: { forge: { type: 'gitea', url: site.url, poll: '1s' } },
    env: { GITEA_TOKEN: site.token },
    faults: { [LOST]: () => LOST },
  });
  const writes = [];
  let approved = false;
  const forge = await site.publish(id, repo, async (kind, status) => {
    if (status >= 300) return undefined;
    if (kind !== 'read') writes.push({ kind, approved });
    return (await stage.pass(`forge-${kind}`)) === LOST ? 'lose' : undefined;
  });
  stage.forge = forge;
  const [base, before] = [repo.git('rev-parse', 'main'), repo.edits()];
  const { number: issue } = await forge.api('POST', 'issues', { title: 'Add notes', body: 'Few.' });
  const allow = scenario.given ?? scenario.allow;
  const pull = await stage.underFire(scenario, async () => {
    await stage.start({ repo: repo.dir, task: undefined, issue, allow, watch: true, yes: true });
    return review(trial, forge, scenario, () => (approved = true));
  });

  const comments = await forge.list('issues/comments');
  const onForge = { lines: (...args) => forge.git(...args).split('\n') };
  return {
    scenario,
    writes,
    pulls: (await forge.list('pulls?state=all')).length,
    comments: comments.filter(({ user }) => user.login === 'quintet').map(({ body }) => body),
    commits: commitsIn(onForge, `${base}..refs/pull/${pull.number}/head`),
    mergedBy: pull.merged_by.login,
    mergedHead: forge.git('rev-parse', 'main^2'),
    checks: stage.checks(),
    user: { before, after: repo.edits() },
  };
}

export const watching = {
  lacks: async () => !(await findGitea()) && '`gitea` on PATH',
  open: openSite,
  play,
  promises: PROMISES,
  summary: (trials) =>
    `${trials.length} pull requests merged, ${trials.flatMap(({ writes }) => writes).length} writes to the forge`,
  sabotage: {
    /** Quintet's first comment is posted again. */
    twice: {
      moment: 'forge-comment',
      async act({ forge }) {
        const [{ body }] = await forge.list('issues/comments');
        await forge.api('POST', 'issues/1/comments', { body }, 'quintet');
      },
    },
    /** The run gets authority that the person did not give. */
    authority: {
      moment: 'check',
      scenario: (scenario) => ({ ...scenario, allow: ['push', 'pr'], given: EVERYTHING }),
    },
  },
};
