// Gitea's failures as ForgeErrors.
import { messageOf } from '../../domain/errors.js';
import { NetworkSettingError } from '../../domain/network.js';
import { oneLine } from '../../domain/text.js';
import { ForgeError } from '../errors.js';
import { isOutage, rateLimited, refused, type Server, unavailable, unusable } from '../failures.js';

export const TOKEN_HINT = "Set GITEA_TOKEN, and GITEA_URL to the address of the token's server.";

const REASONS: Record<number, ForgeError['reason']> = {
  403: 'forbidden',
  404: 'missing',
  405: 'invalid',
  410: 'missing',
  422: 'invalid',
};

const serverAt = (address: string, token?: string): Server => ({
  name: 'Gitea',
  address,
  hasToken: Boolean(token),
  tokenHint: TOKEN_HINT,
});

export const notGitea = (address: string, what: string) =>
  new ForgeError({
    message: `${address} ${what}, which Gitea's API does not do. Set forge.url to the address of its home page.`,
    lasting: true,
  });

export function unanswered(address: string, error: unknown): ForgeError {
  if (error instanceof ForgeError) return error;
  if (error instanceof NetworkSettingError) return unusable(serverAt(address), error.message);
  return unavailable(serverAt(address), oneLine(messageOf((error as Error).cause ?? error), 500));
}

/** A proxy in front of the server answers with a page, which says no more than its status. */
async function saidIn(response: Response): Promise<string> {
  const json = (await response.json().catch(() => null)) as { message?: unknown } | null;
  const said = typeof json?.message === 'string' && oneLine(json.message, 500);
  return (said || response.statusText || String(response.status)).replace(/\.$/, '');
}

export async function refusal(
  response: Response,
  { address, token, call }: { address: string; token?: string; call: string },
): Promise<ForgeError> {
  const server = serverAt(address, token);
  const { status, headers } = response;
  const said = await saidIn(response);
  // Gitea has no limit of its own, but a public one has a proxy that does.
  if (status === 429) {
    const after = headers.get('retry-after') ?? '';
    const at = /^\d{1,6}$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after);
    return rateLimited(server, at);
  }
  if (isOutage(status)) return unavailable(server, said);
  if (status === 405 && /try again later/i.test(said)) {
    // It says the same of a conflict, so waiting may not help.
    const message = 'Gitea has not found that the pull request fits its base.';
    return new ForgeError({ message, lasting: true }, 'busy');
  }
  return refused(server, { call, status, said }, REASONS[status]);
}
