// A run whose pull request is watched: its page, and its watcher's gates.
import { expect, test } from '@jest/globals';
import { does } from '../branch/support.js';
import { standInPeople } from '../forge/people.js';
import { StandIn } from '../forge/stand-in.js';
import { deliverySays } from '../pulls/support.js';
import { commitFiles, git } from '../support/repo.js';
import { until } from '../support/scratch.js';
import { World } from '../support/world.js';
import { inChromium, shared, sharedTab } from './support.js';

const hub = await StandIn.start();

inChromium(() => {
  const people = standInPeople(hub);
  const world = World.shared(hub.env);
  const { client } = world;
  const tab = sharedTab(world);
  const { load, button, expectShown, texts } = tab;
  const pull = { owner: 'acme', repo: 'app', number: 1 };

  /** A person's own pull request, so the run that watches it has made no commit. */
  const watched = shared(async () => {
    const { repo, site } = hub.open();
    git(repo, 'switch', '--create', 'topic');
    commitFiles(repo, { 'topic.txt': 'One\n' }, 'feat: topic');
    git(repo, 'push', 'origin', 'topic');
    site.add({ title: 'Topic', body: 'Mine.', pull: { head: 'topic', base: 'main' } });
    const run = await world.run({
      repo,
      config: { checks: [], forge: { poll: '500ms' } },
      request: { task: '', pr: 1, watch: true, allow: ['push', 'pr', 'merge'] },
      script: { 'f1/implementer': does('echo Later > later.txt', 'feat: later') },
    });
    await deliverySays(client, run.id, 'CI to report');
    return { ...run, site };
  });

  test('its page leads to the pull request, and a comment goes there with its line quoted', async () => {
    const { id, agent, status } = await watched();
    await load(`runs/${id}`);
    await expectShown('.sheet p', /^Watching.*CI to report/);
    const link = tab.page.getByRole('link', { name: 'Open the pull request' });
    expect(await link.getAttribute('href')).toBe(status.github!.pullRequest);

    await tab.open(`runs/${id}/changes`);
    await button('Comment on line 1').click();
    await tab.page.keyboard.type('Say more');
    await button('Send as a follow-up').click();
    await expectShown('dialog', 'will be pushed');
    expect(await tab.page.getByLabel('Fold it').count()).toBe(0);
    await button('Start the follow-up').click();
    await expectShown('h1', 'Address 1 comment');
    await client.wait(`${id}-f1`);
    expect(agent.prompt('implementer')).toContain('line 1: About the line `One`: Say more');
  });

  test("a watcher's gate takes no note, asks before it stops, and is in no landing queue", async () => {
    const { id } = await watched();
    await deliverySays(client, id, 'CI to report');
    hub.fault = () => ({ status: 401, body: { message: 'Bad credentials' } });
    // A look that was under way is refused at a later call, and its gate gives way to this one.
    const { gates, repo } = await deliverySays(client, id, 'pulls/1 (401)');
    await load(`runs?repo=${encodeURIComponent(repo)}`);
    await expectShown('.run-card', 'Needs you');
    expect(await texts('.landing')).toEqual([]);

    await load(`inbox/${id}/${gates[0]!.id}`);
    await button(/^Stop/).click();
    await button(/^Yes, stop/).waitFor();
    expect(await texts('.gate textarea, .in-hand .proof')).toEqual([]);
    await button('Back').click();
    hub.fault = undefined;
    await deliverySays(client, id, 'CI to report');
    await expectShown('.gate [role=alert]', /^Not sent.*CI to report/);
  });

  test('a merge gate shows the head that would be merged, and the watch can be stopped', async () => {
    const { id, site } = await watched();
    const head = await people.push('topic', { 'colleague.txt': 'Pushed by a colleague\n' });
    await people.setStatus(head, { name: 'ci', state: 'success' });
    await people.review(pull, { by: 'maintainer', verdict: 'approved', body: '' });
    await deliverySays(client, id, `${head.slice(0, 7)} is unverified`);

    await load(`runs/${id}`);
    await tab.page.locator('a.gate', { hasText: 'Merge' }).click();
    await expectShown('.in-hand p', new RegExp(`judged by ${id}-v\\d`));
    await tab.page.locator('[data-path="colleague.txt"]').scrollIntoViewIfNeeded();
    await expectShown('.line.added', 'Pushed by a colleague');
    await button(/^Accept/).waitFor();

    await tab.open(`runs/${id}`);
    await button('Stop watching').click();
    await button('Yes, stop').click();
    await until('it is no longer watched', async () => !(await client.status(id)).delivery);
    expect(site.pulls[0]!.state).toBe('open');
  });
});
