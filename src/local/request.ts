import http from 'node:http';
import { text } from 'node:stream/consumers';

/** Asks a service on loopback. Not with `fetch`, which later Nodes may send through a proxy. */
export async function request(url: string | URL, options: http.RequestOptions, body?: string) {
  const response = await new Promise<http.IncomingMessage>((resolve, reject) =>
    http
      .request(url, { method: body ? 'POST' : 'GET', agent: false, ...options }, resolve)
      .on('error', reject)
      .end(body),
  );
  return { status: response.statusCode, text: await text(response) };
}
