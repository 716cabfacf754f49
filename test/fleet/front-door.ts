// What a secured cluster has and the dev server lacks: TLS, client certificates and API keys.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http2 from 'node:http2';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import type { TLSSocket } from 'node:tls';
import { execaSync } from 'execa';
import { atEnd, scratchDir, scratchEnv } from '../support/scratch.js';

export const SERVER_NAME = 'temporal.test';

const [PERMISSION_DENIED, UNAUTHENTICATED] = [7, 16];

/** NAME.pem and NAME.key for `ca`, and for the `server` and the `client` that it vouches for. */
function makeCertificates(): (file: string) => string {
  const cwd = scratchDir();
  const make = (name: string, more: string) => {
    const args = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`;
    execaSync('openssl', args.trim().split(' '), { cwd, env: scratchEnv(), extendEnv: false });
  };
  const signed = '-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE';
  make('ca', '');
  make('server', `${signed} -addext subjectAltName=DNS:${SERVER_NAME}`);
  make('client', signed);
  return (file) => path.join(cwd, file);
}

/** A gRPC proxy. It passes a call on only with both the client's certificate and the API key. */
export async function frontDoor(temporal: string, apiKey: string) {
  const file = makeCertificates();
  const door = { address: '', file, allowsOperator: false };
  const upstream = http2.connect(`http://${temporal}`).on('error', () => {});
  const server = http2.createSecureServer({
    ca: readFileSync(file('ca.pem')),
    cert: readFileSync(file('server.pem')),
    key: readFileSync(file('server.key')),
    requestCert: true,
    // Refused for each call instead, so that a test can tell why.
    rejectUnauthorized: false,
  });

  server.on('stream', (call, headers) => {
    call.on('error', () => {});
    const refuse = (code: number, why: string) =>
      call.respond(
        { 'content-type': 'application/grpc', 'grpc-status': code, 'grpc-message': why },
        { endStream: true },
      );
    if (!(call.session!.socket as TLSSocket).authorized) {
      return refuse(UNAUTHENTICATED, 'no certificate');
    }
    if (headers.authorization !== `Bearer ${apiKey}`) return refuse(UNAUTHENTICATED, 'wrong key');
    if (!door.allowsOperator && headers[':path']!.includes('OperatorService')) {
      return refuse(PERMISSION_DENIED, 'not an operator');
    }

    const passed = upstream.request({ ...headers, ':scheme': 'http' });
    let trailers = {};
    passed.on('error', () => call.destroy());
    passed.on('trailers', (given) => (trailers = given));
    passed.on('response', (answer) => {
      if (call.destroyed) return;
      if (answer['grpc-status']) return call.respond(answer, { endStream: true });
      call.respond(answer, { waitForTrailers: true });
      passed.pipe(call);
    });
    call.on('wantTrailers', () => call.sendTrailers(trailers));
    call.on('close', () => passed.close(http2.constants.NGHTTP2_CANCEL));
    call.pipe(passed);
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => (server.close(), upstream.destroy()));
  door.address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return door;
}
