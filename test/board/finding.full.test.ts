// Finding a run among others, seeing how its team stands, and starting one.
import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { makeRepo } from '../support/repo.js';
import { until, writeFiles } from '../support/scratch.js';
import { standing, World } from '../support/world.js';
import { wideTeam } from './scenarios.js';
import { inChromium, shared, sharedTab } from './support.js';

inChromium(() => {
  const world = new World();
  const { client } = world;
  const tab = sharedTab(world);
  const { load, button, expectShown, texts } = tab;
  const field = (label: string) => tab.page.getByLabel(label, { exact: true });
  const done = shared(() =>
    world.run({
      request: { task: 'Mend it\n\nThe Invoice of PAY-4711 is wrong.', id: 'first' },
      config: { branch: 'billing/{id}' },
    }),
  );
  const team = shared(() => world.start(wideTeam()));
  const expectCards = (...titles: string[]) =>
    until(
      `the cards are ${titles.join()}`,
      async () => (await texts('.run-card > strong')).join() === titles.join(),
    );

  test("search reads the task, a sub-issue's title, the branch and the commit", async () => {
    const [{ status }] = await Promise.all([done(), team()]);
    await load('runs');
    for (const [words, excerpt] of [
      ['invoice', 'Task: Mend it The Invoice'],
      ['ledger', 'Sub-issue: api: Serve the ledger'],
      ['pay-4711 change', 'PAY-4711'],
      ['billing/first', 'Branch: billing/first'],
      [status.commit!.slice(0, 7), `Commit: ${status.commit}`],
    ] as const) {
      await field('Search').fill(words);
      await expectShown('.run-card small', excerpt);
      await expectCards(words === 'ledger' ? 'The whole' : 'Add the change file');
    }
    await field('Search').fill('invoice ledger');
    await expectShown('h2', 'No run matches');
    const { stdout } = await world.cli(['list', '--search', 'PAY-4711', '--json']);
    expect(JSON.parse(stdout)).toMatchObject([{ id: 'first' }]);
  });

  test('the filters are in the address, and Back returns to the same place', async () => {
    const [{ repo }] = await Promise.all([done(), team()]);
    await load('runs');
    await field('Search').fill('invoice');
    await field('Repository').selectOption(repo);
    await button(/^Done/).click();
    await tab.page.reload();
    await expectCards('Add the change file');
    expect([
      await field('Search').inputValue(),
      await field('Repository').inputValue(),
      await texts('[aria-pressed=true]'),
    ]).toEqual(['invoice', repo, ['Done 1']]);

    await tab.page.setViewportSize({ width: 400, height: 300 });
    await tab.page.evaluate('scrollTo(0, 120)');
    await tab.page.locator('.run-card').dispatchEvent('click');
    await tab.expectTrue("document.querySelector('.sheet') && scrollY === 0");
    await tab.page.goBack();
    await tab.expectTrue("document.querySelector('.run-card') && scrollY === 120");
    await tab.page.setViewportSize({ width: 1280, height: 720 });
  });

  test('a graph of eight can be read whole, and says how each sub-issue stands', async () => {
    const { id, agent } = await team();
    const node = (key: string) => `.node[data-key=${key}]`;
    await load(`runs/${id}`);
    await expectShown(node('deep'), 'Needs you');
    expect(await tab.page.locator('.graph > div > svg > path').count()).toBe(6);
    const frame = (await tab.page.locator('.graph').boundingBox())!;
    for (const each of await tab.page.locator('.node').all()) {
      const { x, y, width, height } = (await each.boundingBox())!;
      expect(width).toBeGreaterThan(190);
      expect(
        Math.min(
          x - frame.x,
          frame.x + frame.width - x - width,
          frame.y + frame.height - y - height,
        ),
      ).toBeGreaterThan(0);
    }

    await agent.called('api/implementer');
    await client.cancel(`${id}.api`);
    await tab.page.locator('.gate', { hasText: 'The sub-issue api' }).waitFor();
    await expectShown(node('api'), 'Cancelled');
    await tab.open(`runs/${id}.api`);
    await button('Resume').waitFor();
    await client.answer(id, 'sub_issue-1', 'drop');
    await expectShown('.heading', 'has dropped it');
    expect(await button('Resume').count()).toBe(0);
    expect((await world.cli(['status', `${id}.api`])).stdout).not.toContain('quintet resume');

    await client.pause(id, { wait: true });
    await tab.open('runs');
    await expectShown('.run-card', /Needs you.*Paused.*1 sub-issue dropped, 6 blocked/);
  });

  test('a new run keeps all its fields, names them in its errors, and takes ~, quick mode and images', async () => {
    const repo = makeRepo();
    const { agent } = world.arrange({ repo });
    const agents = { scripted: { type: 'command', command: agent.command } };
    writeFiles(repo, {
      'quintet.yaml': JSON.stringify({
        agent: 'scripted',
        agents,
        checks: [{ name: 'test', run: 'true' }],
      }),
    });
    symlinkSync(repo, path.join(world.env.HOME!, 'blog'));
    const typed = {
      Task: 'Match the picture',
      Repository: '~/nowhere',
      Base: 'none',
      'Budget in USD': '3',
      'Stop conditions, one a line': 'A route changes',
    };
    const inDialog = (label: string) => tab.page.locator('dialog').getByLabel(label);

    await load('inbox');
    await button('New run').click();
    await button('Quick').click();
    await tab.page.getByText('More options').click();
    for (const [label, text] of Object.entries(typed)) await inDialog(label).fill(text);
    await tab.page.keyboard.press('Escape');
    await tab.page.reload();
    await button('New run').click();
    for (const [label, text] of Object.entries(typed)) {
      expect(await inDialog(label).inputValue()).toBe(text);
    }
    expect(await texts('dialog [aria-pressed=true]')).toEqual(['Quick']);

    for (const [label, error, mended] of [
      ['Repository', 'nowhere is not a folder. Give “Repository” the path', '~/blog'],
      ['Base', 'Give “Base” a branch', ''],
    ] as const) {
      await button('Start').click();
      await expectShown('dialog [role=alert]', error);
      await inDialog(label).and(tab.page.locator(':focus')).fill(mended);
    }

    const picture = await tab.page.screenshot({ clip: { x: 0, y: 0, width: 40, height: 20 } });
    await tab.page.evaluate(`{
      const holding = (name, bytes) => {
        const data = new DataTransfer();
        data.items.add(new File([bytes], name));
        return data;
      };
      const [box, picture] = [document.querySelector('dialog textarea'), Uint8Array.from([${[...picture].join()}])];
      box.dispatchEvent(new ClipboardEvent('paste', { bubbles: true, clipboardData: holding('image.png', picture) }));
      for (const [name, bytes] of [['dropped.png', picture], ['stray.txt', 'x'], ['huge.png', new Uint8Array(25_000_001)]]) {
        box.dispatchEvent(new DragEvent('drop', { bubbles: true, dataTransfer: holding(name, bytes) }));
      }
    }`);
    await expectShown('dialog [role=alert]', 'huge.png is over 25 MB');
    await tab.page.locator('canvas[aria-label="image.png"][height="96"]').waitFor();
    await button('Remove stray.txt').click();
    await button('Start').click();
    await expectShown('.task', /Attached: .*image\.png/);

    const { attachments = [], runId } = await agent.called('implementer');
    expect(
      attachments
        .map(({ name, path: file }) => [name, readFileSync(file).equals(picture)])
        .sort(([a], [b]) => String(a).localeCompare(String(b))),
    ).toEqual([
      ['dropped.png', true],
      ['image.png', true],
    ]);
    expect([standing(await client.wait(runId)), agent.roles()]).toEqual([
      'stop_condition',
      ['implementer', 'reviewer'],
    ]);
    expect((await client.show(runId)).spec.limits.budgetUsd).toBe(3);
    await button('New run').click();
    expect([await inDialog('Task').inputValue(), await texts('.attachment')]).toEqual(['', []]);
  });
});
