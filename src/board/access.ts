// Who may use the board: a page of its own origin that holds the token. The token is never a cookie,
// because a browser sends cookies to every port of localhost.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';

const TICKET_MS = 120_000;

const newSecret = () => randomBytes(24).toString('base64url');
const digest = (text: string) => createHash('sha256').update(text).digest();
const same = (given: string, secret: string) => timingSafeEqual(digest(given), digest(secret));

export class AccessKeys {
  readonly token = newSecret();
  private ticket: { secret: string; until: number } | undefined;

  /** A stand-in for the token that works once, for where others can read it: a command line. */
  issueTicket(): string {
    this.ticket = { secret: newSecret(), until: Date.now() + TICKET_MS };
    return this.ticket.secret;
  }

  isToken(given = ''): boolean {
    return same(given, this.token);
  }

  isTicket(given = ''): boolean {
    const { ticket } = this;
    return ticket !== undefined && Date.now() < ticket.until && same(given, ticket.secret);
  }

  /** Spends a ticket, and says whether `given` was that or the token. */
  redeem(given?: string): boolean {
    if (!this.isTicket(given)) return this.isToken(given);
    this.ticket = undefined;
    return true;
  }
}

/** Refuses another site's requests, and those to a name of its own that it has pointed at loopback. */
export const ownOriginOnly: MiddlewareHandler<{ Bindings: HttpBindings }> = async (c, next) => {
  const port = c.env.incoming.socket.localPort;
  const { host, origin } = c.env.incoming.headers;
  if (host !== `127.0.0.1:${port}` && host !== `localhost:${port}`) {
    return c.json({ error: `The board answers only as 127.0.0.1:${port}. Use that address.` }, 403);
  }
  if (origin !== undefined && origin !== `http://${host}`) {
    return c.json(
      {
        error:
          'The board answers only its own page. Open the address that `quintet board` printed.',
      },
      403,
    );
  }
  return next();
};

const [NONE, SELF] = [["'none'"], ["'self'"]];

export const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    fontSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    // With no policy allowed, the browser itself refuses to turn any string into markup.
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
  referrerPolicy: 'no-referrer',
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
});
