// A notice as the body of a Slack incoming webhook, which Mattermost and others take too.
import pRetry, { AbortError } from 'p-retry';
import { withoutMentions } from '../domain/render/inert-text.js';
import type { Environment } from '../domain/environment.js';
import { codeOf } from '../domain/errors.js';
import { NetworkSettingError } from '../domain/network.js';
import { type Notice, WEBHOOK_VARIABLE } from '../domain/render/notice.js';
import { timeLimit } from '../domain/time-limit.js';
import { type Fetch, fetchIn } from '../network/fetch.js';
import { escaped } from './escape.js';

const TIMEOUT_MS = 10_000;
const RETRY = { retries: 2, minTimeout: 500, factor: 4 };

/** `<!channel>` and `<url|label>` are Slack's commands; a bare `@here` is other chats'. */
const inert = (text: string) => escaped(withoutMentions(text));

function webhookBody(notice: Notice) {
  const { title, description, text, command } = notice;
  return {
    text: inert(`${title}: ${description}\n${text}\n${command}`),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    quintet: notice,
  };
}

/** Says what is wrong with a webhook's address, without repeating it. */
export function webhookProblem(url: string | undefined): string | undefined {
  if (!url?.trim()) return `${WEBHOOK_VARIABLE} is not set.`;
  return /^\s*https?:\/\/[^@/]+(\/|$)/i.test(url) && URL.canParse(url)
    ? undefined
    : `${WEBHOOK_VARIABLE} must be an http or https URL, with no user name.`;
}

async function attempt(fetch: Fetch, url: string, body: string, signal: AbortSignal) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
    redirect: 'manual',
    signal: timeLimit(TIMEOUT_MS, signal),
  }).catch((error: unknown) => {
    if (error instanceof NetworkSettingError) throw new AbortError(error);
    // The error's own text may hold the address. With no code it is a timeout, and may have arrived.
    const code = codeOf(error instanceof Error ? error.cause : undefined);
    throw typeof code === 'string'
      ? new Error(`It cannot be reached (${code}).`)
      : new AbortError('It did not answer.');
  });
  await response.body?.cancel();
  const { ok, status } = response;
  if (ok) return;
  const why = `It answered ${status}.`;
  throw status === 429 || status >= 500 ? new Error(why) : new AbortError(why);
}

export async function postWebhook(
  notice: Notice,
  url = '',
  { env, signal }: { env: Environment; signal: AbortSignal },
): Promise<void> {
  const problem = webhookProblem(url);
  if (problem) throw new Error(problem);
  const body = JSON.stringify(webhookBody(notice));
  const fetch = await fetchIn(env);
  await pRetry(() => attempt(fetch, url, body, signal), { ...RETRY, signal });
}
