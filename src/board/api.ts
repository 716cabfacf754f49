// The page's requests, each a call or two on the client.
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { etag } from 'hono/etag';
import { stream } from 'hono/streaming';
import type * as z from 'zod';
import type { Message, Quintet, RunRequest } from '../client/index.js';
import { InputError, messageOf } from '../domain/errors.js';
import { LIMITS } from '../domain/limits.js';
import { problemsIn } from '../domain/schema.js';
import { printableJson } from '../domain/text.js';
import { act } from './act.js';
import { changesIn } from './changes.js';
import type { Overviews } from './overview.js';
import {
  actionSchema,
  followUpSchema,
  newRunSchema,
  type Overview,
  type RunView,
} from './protocol.js';

/** The longest task, with room for JSON's escapes. */
const BODY_BYTES = 2 * LIMITS.taskBytes;

/** JSON whose text has no escape sequences or marks that reorder it. Ids must come back intact. */
const readable = (value: unknown) => printableJson(value, 'id');

const send = (c: Context, value: Overview | RunView | Message[]) =>
  c.body(readable(value), 200, { 'content-type': 'application/json' });

async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const given: unknown = await c.req.json().catch(() => {
    throw new InputError('The request is not JSON.');
  });
  const { data, error } = schema.safeParse(given);
  if (error) throw new InputError(`The request is malformed. ${problemsIn(error).join('; ')}`);
  return data;
}

export function createApi(quintet: Quintet, overviews: Overviews): Hono {
  const api = new Hono();
  const { machine } = quintet;

  async function start(c: Context, request: RunRequest) {
    const { status, notices } = await quintet.start(request);
    return c.json({ id: status.id, notices });
  }

  api.get('/overview', etag(), async (c) => send(c, await overviews.read()));

  api.get('/runs/:id', etag(), async (c) => {
    const id = c.req.param('id');
    const [shown, activities] = await Promise.all([quintet.show(id), quintet.activities(id)]);
    return send(c, { ...shown, activities, temporalUrl: machine.linkTo(id) ?? null });
  });

  api.get('/runs/:id/messages', etag(), async (c) =>
    send(c, await quintet.messages(c.req.param('id'))),
  );

  api.get('/runs/:id/changes', etag(), async (c) =>
    c.json(await changesIn(quintet.diff(c.req.param('id')))),
  );

  api.get('/runs/:id/logs', async (c) => {
    const { id } = await quintet.status(c.req.param('id'));
    const gone = new AbortController();
    c.header('content-type', 'application/x-ndjson');
    return stream(c, async (lines) => {
      lines.onAbort(() => gone.abort());
      try {
        for await (const entry of quintet.logs(id, { follow: true, signal: gone.signal })) {
          await lines.writeln(readable(entry));
        }
      } catch (error) {
        await lines.writeln(readable({ error: messageOf(error) }));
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
    const { status, notices } = await quintet.followUp(c.req.param('id'), request);
    return c.json({ id: status.id, notices });
  });

  api.post('/up', async (c) => c.json(await machine.up()));

  return api;
}
