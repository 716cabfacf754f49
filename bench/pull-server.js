// As much of GitHub as an idle watcher asks for, with GitHub's own example bodies, and ETags.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { createRequire } from 'node:module';

const HOURLY_LIMIT = 5000;

function examples() {
  const description = createRequire(import.meta.url)(
    '@octokit/openapi/generated/api.github.com.json',
  );
  return (name) => description.components.examples[name].value;
}

/** Pull request N is the branch `topic-N`, with the commit `heads[N - 1]`, green CI and one review. */
export async function startPullServer({ base, heads }) {
  const example = examples();
  const server = http.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const counts = { all: 0, counted: 0, polls: 0, pollsOfLast: 0 };

  function pullOf(number) {
    const pull = example('pull-request');
    const end = (side, ref, sha) => ({
      ...side,
      ref,
      sha,
      repo: { ...side.repo, full_name: 'acme/app' },
    });
    return {
      ...pull,
      number,
      html_url: `${url}/acme/app/pull/${number}`,
      head: end(pull.head, `topic-${number}`, heads[number - 1]),
      base: end(pull.base, 'main', base),
    };
  }
  const [review] = example('pull-request-review-items');
  const routes = [
    [/\/pulls\/(\d+)$/, (number) => pullOf(Number(number))],
    [/\/reviews$/, () => [review]],
    [/\/comments$/, () => []],
    [/\/permission$/, () => ({ permission: 'write' })],
    [/\/status$/, () => example('combined-commit-status')],
    [/\/check-runs$/, () => example('check-run-paginated')],
    [/\/branches\/main$/, () => ({ commit: { sha: base } })],
    [/\/branches\/topic-(\d+)$/, (number) => ({ commit: { sha: heads[number - 1] } })],
    [/\/acme\/app$/, () => ({ default_branch: 'main' })],
  ];

  server.on('request', (request, response) => {
    const { pathname } = new URL(request.url, url);
    const [pattern, answer] = routes.find(([each]) => each.test(pathname));
    const body = JSON.stringify(answer(pattern.exec(pathname)[1]));
    const etag = `"${createHash('sha1').update(body).digest('hex')}"`;
    const unchanged = request.headers['if-none-match'] === etag;
    counts.all++;
    if (!unchanged) counts.counted++;
    if (pathname.endsWith('/status')) counts.polls++;
    if (pathname.endsWith(`${heads.at(-1)}/status`)) counts.pollsOfLast++;
    response.writeHead(unchanged ? 304 : 200, {
      etag,
      'content-type': 'application/json',
      'x-ratelimit-limit': HOURLY_LIMIT,
      'x-ratelimit-remaining': HOURLY_LIMIT - counts.counted,
      'x-ratelimit-reset': Math.floor(performance.timeOrigin / 1000) + 3600,
    });
    response.end(unchanged ? undefined : body);
  });
  return { url, counts, close: () => server.close().closeAllConnections() };
}
