// Turns a folder of Temporal databases into history files, one for each execution.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { Client, Connection } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/proto-utils';
import pRetry from 'p-retry';
import { choosePorts } from '../../dist/local/server/ports.js';

/** Serves a copy, because a server writes to its database. */
async function withServer(temporal, database, signal, use) {
  const dir = mkdtempSync(path.join(os.tmpdir(), 'quintet-'));
  for (const suffix of ['', '-wal'].filter((each) => existsSync(database + each))) {
    copyFileSync(database + suffix, path.join(dir, `copy.db${suffix}`));
  }
  const { grpc } = await choosePorts(undefined);
  const args = [
    ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', `${grpc}`],
    ['--db-filename', 'copy.db', '--log-level', 'error'],
    ['--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=OFF'],
    ['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'],
  ];
  const env = { HOME: dir, TEMPORAL_VERSION_CHECK_DISABLED: '1' };
  const server = spawn(temporal, args.flat(), { cwd: dir, env });
  const closed = once(server, 'close');
  const stop = () => server.kill('SIGKILL');
  signal.addEventListener('abort', stop);
  try {
    await new Promise((resolve, reject) => {
      let said = '';
      const hear = (chunk) => (said += chunk).includes(`:${grpc}\n`) && resolve();
      for (const stream of [server.stdout, server.stderr]) stream.on('data', hear);
      closed.then(() => reject(new Error(`The server ended: ${said.slice(-300).trim()}`)), reject);
    });
    const connection = await Connection.connect({ address: `127.0.0.1:${grpc}` });
    return await use(connection).finally(() => connection.close());
  } finally {
    signal.removeEventListener('abort', stop);
    stop();
    await closed;
    rmSync(dir, { recursive: true, force: true });
  }
}

async function* historiesOn(connection) {
  const { namespaces } = await connection.workflowService.listNamespaces({ pageSize: 100 });
  for (const namespace of namespaces.map(({ namespaceInfo }) => namespaceInfo.name)) {
    if (namespace === 'temporal-system') continue;
    const { workflow } = new Client({ connection, namespace });
    for await (const { workflowId, runId } of workflow.list()) {
      yield {
        workflowId,
        runId,
        history: await workflow.getHandle(workflowId, runId).fetchHistory(),
      };
    }
  }
}

/** Only the test that recorded it had the key. */
function isEncrypted({ events }) {
  const payloads = events[0].workflowExecutionStartedEventAttributes.input?.payloads ?? [];
  return payloads.some(({ metadata }) => Buffer.from(metadata.encoding).includes('encrypted'));
}

/** Writes `WORKFLOW-ID.RUN-ID.json.gz`. The same input gives the same names, so it can be repeated. */
export async function exportHistories({ temporal, databases, histories, signal }) {
  mkdirSync(histories, { recursive: true });
  const total = { saved: 0, encrypted: 0, unreadable: [] };

  async function save(connection) {
    const count = { saved: 0, encrypted: 0 };
    for await (const { workflowId, runId, history } of historiesOn(connection)) {
      if (isEncrypted(history)) {
        count.encrypted += 1;
        continue;
      }
      const name = `${workflowId.replace(/[^\w.-]/g, '_').slice(0, 100)}.${runId}.json.gz`;
      writeFileSync(path.join(histories, name), gzipSync(historyToJSON(history)));
      count.saved += 1;
    }
    return count;
  }

  for (const name of readdirSync(databases).filter((each) => each.endsWith('.db'))) {
    try {
      const serve = () => withServer(temporal, path.join(databases, name), signal, save);
      const { saved, encrypted } = await pRetry(serve, { retries: 1, signal });
      total.saved += saved;
      total.encrypted += encrypted;
      console.error(`${name}: ${saved} histories`);
    } catch (error) {
      signal.throwIfAborted();
      // Some tests kill a server while it makes its database, or damage one on purpose.
      total.unreadable.push(name);
      console.error(`${name}: ${error.message}`);
    }
  }
  return total;
}
