// The stand-in's bare repository over HTTP, for a git that has no credentials of its own.
import type http from 'node:http';
import { execa } from 'execa';
import { scratchEnv } from '../support/scratch.js';

export async function serveGit(
  bare: string,
  token: string,
  url: URL,
  request: http.IncomingMessage,
  response: http.ServerResponse,
): Promise<void> {
  if (request.headers.authorization !== `Basic ${btoa(`x-access-token:${token}`)}`) {
    return void response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
  }
  const env = scratchEnv({
    GIT_PROJECT_ROOT: bare,
    GIT_HTTP_EXPORT_ALL: '1',
    REMOTE_USER: 'tester',
    REQUEST_METHOD: request.method!,
    PATH_INFO: url.pathname.replace('/acme/app.git', ''),
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: request.headers['content-type'] ?? '',
  });
  const options = { env, extendEnv: false, stripFinalNewline: false, encoding: 'buffer' } as const;
  const output = Buffer.from(
    (await execa('git', ['http-backend'], { ...options, input: request })).stdout,
  );
  const end = output.indexOf('\r\n\r\n');
  const headers = output.subarray(0, end).toString().split('\r\n');
  response.writeHead(200, Object.fromEntries(headers.map((line) => line.split(': '))));
  response.end(output.subarray(end + 4));
}
