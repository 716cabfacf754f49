// Gitea's failures as ForgeErrors.
import { messageOf } from '../../domain/errors.js';
import { NetworkSettingError } from '../../domain/network.js';
import { oneLine } from '../../domain/text.js';
import { ForgeError } from '../errors.js';

export const TOKEN_HINT = "Set GITEA_TOKEN, and GITEA_URL to the address of the token's server.";

const REASONS: Record<number, ForgeError['reason']> = {
  403: 'forbidden',
  404: 'missing',
  405: 'invalid',
  410: 'missing',
  422: 'invalid',
};

const unavailable = (address: string, why: string) =>
  new ForgeError({ message: `Gitea (${address}) is unavailable: ${why}.`, lasting: false });

export const notGitea = (address: string, what: string) =>
  new ForgeError({
    message: `${address} ${what}, which Gitea's API does not do. Set forge.url to the address of its home page.`,
    lasting: true,
  });

export function unanswered(address: string, error: unknown): ForgeError {
  if (error instanceof ForgeError) return error;
  if (!(error instanceof NetworkSettingError)) {
    return unavailable(address, oneLine(messageOf((error as Error).cause ?? error), 500));
  }
  const message = `Gitea (${address}) cannot be used. ${error.message}`;
  return new ForgeError({ message, lasting: true });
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
  const { status, headers } = response;
  const said = await saidIn(response);
  // Gitea has no limit of its own, but a public one has a proxy that does.
  if (status === 429) {
    const after = headers.get('retry-after') ?? '';
    const at = /^\d{1,6}$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after);
    const retryAt = new Date(at || Date.now() + 60_000).toISOString();
    const message = `Gitea's rate limit is spent until ${retryAt}.`;
    return new ForgeError({ message, lasting: false, retryAt });
  }
  if (status >= 500 || status === 408) return unavailable(address, said);
  if (status === 405 && /try again later/i.test(said)) {
    // It says the same of a conflict, so waiting may not help.
    const message = 'Gitea has not found that the pull request fits its base.';
    return new ForgeError({ message, lasting: true }, 'busy');
  }
  const isDenial = status === 403 || status === 404;
  const hint =
    status === 401 || (isDenial && !token)
      ? ` ${TOKEN_HINT}`
      : isDenial
        ? ' Check that it exists, and that the token has the right to it.'
        : '';
  const message = `Gitea refused ${call} (${status}): ${said}.${hint}`;
  return new ForgeError({ message, lasting: true }, REASONS[status]);
}
