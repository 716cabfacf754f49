// The page's requests, each a call or two on the client.
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { etag } from 'hono/etag';
import { stream } from 'hono/streaming';
import type * as z from 'zod';
import type { Found, Message, Quintet, RunRequest, Started } from '../client/index.js';
import { InputError, messageOf } from '../domain/errors.js';
import { LIMITS } from '../domain/limits.js';
import { problemsIn } from '../domain/schema.js';
import { printableJson } from '../domain/text.js';
import { act } from './act.js';
import { changesIn } from './changes.js';
import { inFormWords } from './form-words.js';
import type { Overviews } from './overview.js';
import {
  actionSchema,
  changeQuerySchema,
  type Changes,
  followUpSchema,
  logQuerySchema,
  newRunSchema,
  type Overview,
  type RunView,
} from './protocol.js';

/** The longest task and the largest attachments, with room for JSON's escapes and for base64. */
const BODY_BYTES = 2 * LIMITS.taskBytes + 1.4 * LIMITS.attachmentsBytes;

/** JSON whose text has no escape sequences or marks that reorder it. Ids must come back intact. */
const send = (
  c: Context,
  value: Overview | RunView | Changes | Found[] | Message[],
  intact = 'id',
) => c.body(printableJson(value, intact), 200, { 'content-type': 'application/json' });

const started = (c: Context, { status, notices }: Started) =>
  c.json({ id: status.id, notices: notices.map((notice) => inFormWords(notice).text) });

const RELOAD = 'Reload the page, and try again.';

function parsed<T>(given: unknown, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(given);
  if (error) {
    throw new InputError(`The request is malformed. ${problemsIn(error).join('; ')}`, RELOAD);
  }
  return data;
}

async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const given: unknown = await c.req.json().catch(() => {
    throw new InputError('The request is not JSON.', RELOAD);
  });
  return parsed(given, schema);
}

export function createApi(quintet: Quintet, overviews: Overviews): Hono {
  const api = new Hono();
  const { machine } = quintet;

  const start = async (c: Context, request: RunRequest) => started(c, await quintet.start(request));

  api.get('/overview', etag(), async (c) =>
    send(c, await overviews.read(c.req.query('all') === undefined ? 'latest' : 'all')),
  );

  api.get('/cost', etag(), async (c) =>
    c.json(await quintet.cost({ since: c.req.query('since') })),
  );

  api.get('/disk', etag(), async (c) => c.json(await quintet.disk()));

  api.get('/runs/:id', etag(), async (c) => {
    const id = c.req.param('id');
    const [shown, activities] = await Promise.all([quintet.show(id), quintet.activities(id)]);
    return send(c, { ...shown, activities, temporalUrl: machine.linkTo(id) ?? null });
  });

  api.get('/runs/:id/messages', etag(), async (c) =>
    send(c, await quintet.messages(c.req.param('id'))),
  );

  api.get('/search', etag(), async (c) => send(c, await overviews.search(c.req.query('q') ?? '')));

  api.get('/runs/:id/changes', etag(), async (c) => {
    const change = await quintet.change(
      c.req.param('id'),
      parsed(c.req.query(), changeQuerySchema),
    );
    const [patches, marks] = await Promise.all([changesIn(change.patch()), change.marks()]);
    // The page shows what is unprintable in a patch, because that is under review.
    return send(c, { ...patches, tree: change.tree, marks }, 'patch');
  });

  api.get('/runs/:id/logs', async (c) => {
    const options = parsed(c.req.query(), logQuerySchema);
    const { id } = await quintet.status(c.req.param('id'));
    const gone = new AbortController();
    c.header('content-type', 'application/x-ndjson');
    return stream(c, async (lines) => {
      lines.onAbort(() => gone.abort());
      try {
        for await (const entry of quintet.logs(id, { ...options, signal: gone.signal })) {
          if (gone.signal.aborted) break;
          await lines.writeln(printableJson(entry));
        }
      } catch (error) {
        await lines.writeln(printableJson({ error: messageOf(error) }));
      }
    });
  });

  api.post(
    '*',
    bodyLimit({
      maxSize: BODY_BYTES,
      onError: (c) =>
        c.json({ error: `The request is over ${BODY_BYTES} bytes. Shorten it.` }, 413),
    }),
  );

  api.post('/runs', async (c) => start(c, await bodyOf(c, newRunSchema)));

  api.post('/demo', async (c) => start(c, await machine.demo({ paced: true, split: false })));

  api.post('/runs/:id', async (c) => {
    const { decision } = await act(quintet, c.req.param('id'), await bodyOf(c, actionSchema));
    return c.json({ decision });
  });

  api.post('/runs/:id/follow-up', async (c) => {
    const request = await bodyOf(c, followUpSchema);
    return started(c, await quintet.followUp(c.req.param('id'), request));
  });

  api.post('/up', async (c) => c.json(await machine.up()));

  return api;
}
