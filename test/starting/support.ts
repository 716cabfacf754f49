import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import type { RunRequest } from '../../src/request/request.js';
import { buildSpec } from '../../src/request/spec.js';
import { Home } from '../../src/store/home.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

/** What a request becomes, with no server. `settings` add to the configuration. */
export function specFor(repo: string, request: RunRequest, settings: object = {}) {
  const agents = { idle: { type: 'command', command: ['true'] } };
  const dir = writeFiles(scratchDir(), {
    'quintet.yaml': JSON.stringify({ agent: 'idle', agents, ...settings }),
  });
  return buildSpec(
    { task: 'Do it', repo, config: path.join(dir, 'quintet.yaml'), ...request },
    { env: scratchEnv(), home: new Home(path.join(dir, 'home')), fleet: null },
  );
}

/** A PNG of noise, which does not compress. */
export function png(side = 8): Buffer {
  const chunk = (type: string, data: Buffer) => {
    const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    framed.writeUInt32BE(data.length);
    framed.writeUInt32BE(crc32(framed.subarray(4, -4)), framed.length - 4);
    return framed;
  };
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
  for (const at of [0, 4]) header.writeUInt32BE(side, at);
  const rows = Array.from({ length: side }, () => [Buffer.alloc(1), randomBytes(3 * side)]).flat();
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(Buffer.concat(rows), { level: 0 })),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

export function saved(name: string, content: string | Buffer, dir = scratchDir()): string {
  const file = path.join(dir, name);
  writeFileSync(file, content);
  return file;
}
