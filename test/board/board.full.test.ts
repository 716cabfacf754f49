import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { serveBoard } from '../../src/board/server.js';
import { inspectServices } from '../../src/local/services.js';
import { doubted } from '../support/proofs.js';
import { makeRepo } from '../support/repo.js';
import { atEnd, until, writeFiles } from '../support/scratch.js';
import { finding, refusal } from '../support/script.js';
import { CLI, standing, World } from '../support/world.js';
import { CHROMIUM, expectText, launchBrowser, startBoard } from './support.js';

// What a test kills or suspends must stay so until the page has said it.
const world = new World({ QUINTET_WATCHDOG: 'off' });
const { client } = world;
let board: Awaited<ReturnType<typeof startBoard>>;

beforeAll(async () => {
  board = await startBoard(world);
});

/** Not `fetch`, which would not send another Host. */
async function ask(route: string, headers: Record<string, string> = {}, body?: string) {
  const method = body === undefined ? 'GET' : 'POST';
  const request = http.request(new URL(route, board.url), { method, headers, agent: false });
  const [response] = (await once(request.end(body), 'response')) as [http.IncomingMessage];
  const text = Buffer.concat(await response.toArray()).toString();
  return { status: response.statusCode, headers: response.headers, text };
}
const bearer = (token = board.token) => ({ authorization: `Bearer ${token}` });

describe('the server', () => {
  test('is on loopback, and refuses a request without the token', async () => {
    expect(board.url.hostname).toBe('127.0.0.1');
    expect((await ask('/api/overview', bearer())).status).toBe(200);
    const refused = await Promise.all([
      ask('/'),
      ask('/?token=wrong'),
      ask('/api/overview'),
      ask('/api/overview', bearer('wrong')),
      ask(`/api/overview?token=${board.token}`),
      ask('/api/runs/any/logs'),
      ask('/api/runs', {}, '{}'),
      ask('/api/token', {}, ''),
      ask('/static/..%2Fbuild.json'),
    ]);
    expect(refused.map(({ status }) => status)).toEqual(refused.map(() => 401));
  });

  test("refuses another host's name and another port's page, even with the token", async () => {
    const { port, origin } = board.url;
    const statusWith = async (headers: object) =>
      (await ask('/api/overview', { ...bearer(), ...headers })).status;
    expect(await statusWith({ origin })).toBe(200);
    expect(await statusWith({ host: `localhost:${port}` })).toBe(200);
    expect(await statusWith({ host: `other.invalid:${port}` })).toBe(403);
    expect(await statusWith({ origin: 'http://127.0.0.1:1' })).toBe(403);
    expect(await statusWith({ origin: 'null' })).toBe(403);
  });

  test('gives the page a strict policy, and no cookie, referrer or cached copy', async () => {
    const { status, headers, text } = await ask(board.url.href);
    expect([status, headers['set-cookie']]).toEqual([200, undefined]);
    expect(headers).toMatchObject({
      'content-security-policy': expect.stringMatching(/^default-src 'none'(?!.*unsafe)/),
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-store',
    });
    expect(text).not.toContain(board.token);
    expect((await ask('/static/licences.txt')).text).toMatch(
      /^preact [^]*^highlight|^highlight[^]*^preact /m,
    );
  });

  test('trades a ticket for the token, once', async () => {
    const other = await serveBoard(client);
    atEnd(() => other.close());
    const ticket = new URL(other.ticketUrl()).searchParams.get('ticket')!;
    const trade = () => ask(new URL('/api/token', other.url).href, bearer(ticket), '');
    expect((await ask(new URL('/api/overview', other.url).href, bearer(ticket))).status).toBe(401);
    expect(other.url).toContain(JSON.parse((await trade()).text).token);
    expect((await trade()).status).toBe(401);
  });

  test.each([
    ['/api/runs', 'not json', /not JSON/],
    ['/api/runs', '{"task":"x","repo":".","file":"-"}', /malformed.*file/],
    ['/api/runs', '{"task":" ","repo":"."}', /task is empty/],
    ['/api/runs', '{"task":"x","repo":".","checkpoints":"origin"}', /by its URL/],
    ['/api/runs/none', '{"do":"disconnect"}', /malformed/],
    ['/api/runs/none', '{"do":"pause"}', /no run/],
  ])('says what is wrong with %s %s', async (route, body, message) => {
    const { status, text } = await ask(route, bearer(), body);
    expect([status, text]).toEqual([400, expect.stringMatching(message)]);
  });

  test('says so when its port is taken', async () => {
    const { exitCode, stderr } = await world.cli(['board', '--port', board.url.port]);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('in use')]);
  });
});

if (!CHROMIUM && process.env.CI === 'true') throw new Error('CI must have chromium on PATH.');

(CHROMIUM ? describe : describe.skip)(`in Chromium${CHROMIUM ? '' : ' (not installed)'}`, () => {
  let browser: Awaited<ReturnType<typeof launchBrowser>>;
  let page: Page;
  const complaints: string[] = [];
  const button = (name: string | RegExp) => page.getByRole('button', { name });
  const open = (route: string) => page.goto(`${board.url.origin}/#/${route}`);
  const tab = (name: string) => page.locator('.tabs').getByRole('link', { name }).click();

  beforeAll(async () => {
    browser = await launchBrowser(world);
    page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    page.on('pageerror', ({ message }) => complaints.push(message));
    page.on('console', (message) => {
      if (/Content Security|Trusted/.test(message.text())) complaints.push(message.text());
    });
    await page.goto(board.url.href);
    await expectText(page.locator('h2'), 'No runs yet');
  });

  test('is locked without the token, and takes the token out of the address', async () => {
    const other = await browser.newPage();
    await other.goto(board.url.origin);
    await expectText(other.locator('h2'), 'This board is locked');
    await other.goto(board.url.href);
    await expectText(other.locator('h2'), 'No runs yet');
    expect(other.url()).toBe(`${board.url.origin}/`);
    await other.reload();
    await expectText(other.locator('h2'), 'No runs yet');
    await other.close();
  });

  test('a plan arrives, is revised, shows what changed, and is approved by a key', async () => {
    const steps = (text: string) => [{ id: '1', text }];
    const questions = [{ id: 'q1', text: 'Which name?' }];
    const { id, agent, wait } = await world.start({
      request: { yes: false },
      script: {
        planner: [
          { output: { steps: steps('Write the file in red.'), questions } },
          { output: { steps: steps('Write the file in blue.'), questions } },
        ],
        implementer: [{ sh: `echo x > change.txt; node '${CLI}' board --json > "$STAGE/board"` }],
      },
    });
    await page.getByLabel('Which name?').fill('Navy');
    await button(/^Revise/).click();
    await page.getByLabel('What should change?').fill('Make it blue');
    await page.keyboard.press('Control+Enter');
    await expectText(page.locator('.plan ins'), /^blue$/);
    await page.getByText('Confined: setup, checks, hooks').waitFor();
    await expectText(page.locator('.plan del'), /^red$/);
    expect(agent.prompt('planner', 1)).toContain('Make it blue\nOn q1: Navy');

    const stale = JSON.stringify({ do: 'answer', gate: 'plan-1', choice: 'approve' });
    expect((await ask(`/api/runs/${id}`, bearer(), stale)).status).toBe(409);

    await page.getByLabel('Which name?').fill('Azure');
    await page.keyboard.press('Escape');
    await until('the key is taken', async () => {
      await page.keyboard.press('Alt+Enter');
      return page.getByText('Nothing is waiting for you').isVisible();
    });
    expect(standing(await wait())).toBe('done');
    expect(agent.prompt('implementer')).toContain('Azure');
    // The implementer tried for a board of its own.
    expect(JSON.parse(agent.read('board')).error).toMatch(/only a person may decide/);
  });

  test('no stray key or click decides, and what was typed is kept', async () => {
    const { id, answer } = await world.run({
      request: { yes: false },
      config: { limits: { rounds: 1 } },
      script: { reviewer: [refusal('F1')] },
    });
    await answer('revise', 'Once more');
    const sent: string[] = [];
    page.on('request', (request) => {
      if (request.method() === 'POST') sent.push(request.postDataJSON().choice);
    });
    const ready = (name: RegExp) => button(name).click({ trial: true });

    // The key comes in the same instant as the plan.
    await open('runs');
    await page.locator('.run-card').first().waitFor();
    await page.evaluate(`new MutationObserver((_, observer) => {
      if (!document.querySelector('.choices')?.textContent.includes('go ahead')) return;
      observer.disconnect();
      dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', altKey: true }));
    }).observe(document.body, { childList: true, characterData: true, subtree: true })`);
    await open(`runs/${id}`);
    await ready(/^Approve/);
    await page.keyboard.type('a bad Ask\n');
    await button(/^Approve/).focus();
    await page.keyboard.type('a bad Ask\n');

    for (const lookAway of [() => button('Revision 1').click(), () => tab('Output')]) {
      await lookAway();
      await expectText(button(/^Approve/), 'open revision 2');
      await button(/^Approve/).click({ force: true });
    }

    await button(/^Reject/).focus();
    await page.keyboard.down('Enter');
    await ready(/^Yes, reject/);
    await page.keyboard.down('Enter');
    await page.keyboard.up('Enter');

    expect(standing(await answer('approve'))).toBe('stuck');
    await ready(/^Replan/);
    await page.getByLabel('A note').fill('Start afresh');
    await page.keyboard.press('Control+Enter');
    await open(`inbox/${id}/stuck-1`);
    await page.locator('.in-hand .gate').waitFor();
    expect(await page.getByLabel('A note').inputValue()).toBe('Start afresh');

    await button(/^Abort/).click();
    await button(/^Yes, abort/).click();
    await expectText(page.locator('h2'), 'Nothing is waiting');
    expect(sent).toEqual(['abort']);
  });

  test('a gate that is there when the page loads takes the first click', async () => {
    const { id, wait } = await world.run({ request: { yes: false } });
    const fresh = await page.context().browser()!.newPage();
    await fresh.addInitScript(`new MutationObserver((_, observer) => {
      const approve = document.querySelector('.choices button');
      if (!approve?.textContent.includes('go ahead')) return;
      observer.disconnect();
      approve.click();
    }).observe(document, { childList: true, characterData: true, subtree: true })`);
    await fresh.goto(`${board.url.href}#/runs/${id}`);
    await expectText(fresh.getByRole('status'), 'You chose approve');
    await fresh.close();
    expect(standing(await wait())).toBe('done');
  });

  test("clearing a child's stop condition changes its lead's graph", async () => {
    const stopCondition = { id: 'sc-1', situation: 'The route must move.' };
    const tools: [string, object][] = [['message_teammate', { to: 'ui', text: 'It is /v2.' }]];
    const { id, agent } = await world.start({
      graph: [
        { key: 'api', stopConditions: ['A route changes'] },
        { key: 'ui', after: ['api'] },
      ],
      script: { 'api/implementer': [{ tools, output: { stopCondition } }, {}] },
    });
    await open(`runs/${id}`);
    const node = (key: string) => page.locator(`.node[data-key=${key}]`);
    await expectText(node('api'), 'Needs you');
    await expectText(node('ui'), 'Pending');
    expect(await node('api').getByLabel('Open').count()).toBe(1);
    expect(await page.locator('.graph > div > svg > path').count()).toBe(1);

    await page.getByLabel('Your decision').fill('Move it, and keep a redirect');
    await button(/^Clear/).click();
    await node('api').getByLabel('Cleared').waitFor();
    await expectText(node('api'), 'Integrated');
    await expectText(node('ui'), 'Integrated');
    expect(agent.prompt('api/implementer', 1)).toContain('keep a redirect');
    await tab('Messages');
    await expectText(page.locator('.messages li'), 'It is /v2.');
  });

  test('hostile text shows as text in every view, and loads nothing', async () => {
    const hits: unknown[] = [];
    const beacon = http.createServer(({ url }, response) => response.end(String(hits.push(url))));
    await once(beacon.listen(0, '127.0.0.1'), 'listening');
    atEnd(() => beacon.close());
    const remote = `http://127.0.0.1:${(beacon.address() as AddressInfo).port}`;
    const markup = `<img src=${remote} onerror=alert(1)><script>alert(2)</script>`;
    const markdown = `${markup} ![picture](${remote}) [link](javascript:alert(3)) **bold** &copy;`;

    const { id } = await world.run({
      request: { task: markdown },
      config: {
        limits: { rounds: 1 },
        checks: [{ name: 'test', run: `test ! -f x.html || ! cat x.html` }],
      },
      script: {
        planner: [{ output: { description: markup, goal: markup } }],
        implementer: [
          {
            emit: [{ type: 'text', text: `\u001B[31m${markup}` }],
            sh: `printf 'one\\n%s\\nthree\\n' '${markup}\u202E' > x.html`,
          },
        ],
        reviewer: [
          {
            output: {
              verdict: 'needs_changes',
              summary: markup,
              findings: [{ ...finding('F1'), path: 'x.html', line: 2, problem: markup }],
            },
          },
        ],
      },
    });
    const panel = await world.run({
      request: { panel: { template: 'research', size: 1 } },
      script: {
        lead: [
          { raw: { assignments: [{ title: markup, brief: markup }] } },
          { raw: { summary: markdown } },
        ],
        '*/panelist': [{ raw: { summary: markup } }],
      },
    });

    for (const [route, place, text = markup] of [
      ['inbox', '.queue a'],
      ['runs', '.run-card'],
      [`runs/${id}`, '.task', markdown],
      [`runs/${id}/plan`, '.plan'],
      [`runs/${id}/changes`, '.line', `${markup}⟨U+202E⟩`],
      [`runs/${id}/changes`, '.line:has(.hljs-name) + .mark'],
      [`runs/${id}/review`, '.sheet .prose'],
      [`runs/${id}/checks`, '.sheet details'],
      [`runs/${id}/output`, '.log .text', `implementer${markup}`],
      [`runs/${panel.id}`, '.markdown:has(h1)', `${markup} [image: picture] link bold`],
    ] as [string, string, string?][]) {
      await open(route);
      await expectText(page.locator(place), text);
      expect(await page.locator('main :is(img, script, a[href^=javascript])').count()).toBe(0);
    }
    expect([hits, complaints]).toEqual([[], []]);
  });

  test('starts a run, shows its output live, steers it, cancels it and finds it', async () => {
    const repo = makeRepo({}, 'shop');
    const { agent } = world.arrange({
      repo,
      script: {
        explorer: [
          {
            holdUntil: 'never',
            emit: [{ type: 'text', text: `${'many '.repeat(9000)}first words` }],
          },
        ],
      },
    });
    const agents = { scripted: { type: 'command', command: agent.command } };
    writeFiles(repo, { 'quintet.yaml': JSON.stringify({ agent: 'scripted', agents }) });

    await page.keyboard.press('n');
    await page.getByLabel('Task').fill('Tidy the shop');
    await page.getByLabel('Repository').fill(path.join(repo, 'missing'));
    await button('Start').click();
    await expectText(page.getByRole('alert'), 'is not a folder');
    await page.getByLabel('Repository').fill(repo);
    await button('Start').click();
    await expectText(page.locator('h1'), 'Tidy the shop');
    await tab('Output');
    await expectText(page.getByRole('log'), 'first words');
    const dropped = page.waitForEvent('requestfailed', (request) =>
      request.url().includes('/logs?'),
    );
    await page.evaluate(`Object.defineProperty(document, 'hidden', { value: true, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'))`);
    await dropped;
    await page.evaluate(
      `delete document.hidden; document.dispatchEvent(new Event('visibilitychange'))`,
    );

    await button('Message').click();
    await page.getByRole('textbox').fill('Keep the till');
    await button('Send').click();
    await tab('Overview');
    await expectText(page.locator('.timeline'), 'tester said: Keep the till');
    await button('Pause').click();
    await expectText(page.locator('.heading .pill'), 'Pauses after this step');
    await button('Resume').click();
    await expectText(page.locator('.heading .pill'), 'Running');
    await button('Cancel').click();
    await button('Cancel the run').click();
    await button('Resume').waitFor();

    await page.keyboard.press('l');
    await page.getByLabel('Repository').selectOption(repo);
    const cards = page.locator('.run-card');
    await until('one card is left', async () => (await cards.count()) === 1);
    await expectText(cards, /Cancelled.*Tidy the shop.*Explore.*\d+s/);
    await button(/^Done/).click();
    await expectText(page.locator('h2'), 'No run matches');
  });

  test('a doubt is shown at its gate, first on the finished page, and on the card', async () => {
    const { id } = await world.run(doubted({ requireProof: true }));
    await open(`runs/${id}`);
    await expectText(page.locator('.proof'), /round 1.*Doubtful.*has a price/);
    await expectText(page.locator('.proof .line.added'), '12');
    await tab('Plan');
    await expectText(page.locator('.plan'), /fix: it needs a test.*may change.*has a name/);

    await button(/^Accept/).click();
    await expectText(page.locator('.heading .pill.warn'), 'Done, with 1 doubt');
    await tab('Overview');
    await expectText(page.locator('.sheet section').first(), /^Proof.*Doubtful.*has a price/);
    expect(await page.locator('.sheet .pill.good').count()).toBe(0);
    await button('Land').click();
    await expectText(page.locator('dialog'), /Doubts.*has a price.*unverified.*Accept and land/);
    await button('Not now').click();
    await open('runs');
    await page.reload();
    await expectText(page.locator('.run-card'), /Done, with 1 doubt.*Doubtful/);
  });

  test('says what is down, leaves it down, and starts it when asked', async () => {
    const alert = page.getByRole('alert');
    const { workerPid, serverPid } = await client.machine.up();
    for (const [pid, name] of [
      [workerPid, 'worker'],
      [serverPid, 'Temporal server'],
    ] as const) {
      process.kill(pid!, 'SIGSTOP');
      await expectText(alert, `The ${name} is running but does not answer`).finally(() =>
        process.kill(pid!, 'SIGCONT'),
      );
      await alert.waitFor({ state: 'detached' });
    }
    await world.kill('worker');
    await expectText(alert, 'No worker is up');
    await client.machine.down();
    await expectText(alert, 'Quintet is down');
    expect(inspectServices(client.machine.home).server).toBe('stopped');

    await button('Start it').click();
    await alert.waitFor({ state: 'detached' });
    await until('the worker is up', () => !client.machine.lacksWorker());
    expect((await board.stop()).exitCode).toBe(0);
    await expectText(alert, 'The board has stopped');
    expect(complaints).toEqual([]);
  });
});
