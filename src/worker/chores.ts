// What a worker does beside its activities. None of it is needed for a run to be right.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { Client } from '@temporalio/client';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { type NativeConnection, Runtime } from '@temporalio/worker';
import type { Logger } from 'pino';
import { HELD_FILE } from '../activities/custody.js';
import type { Dependencies } from '../activities/workspace.js';
import { codeOf, messageOf } from '../domain/errors.js';
import { GATE_CHOICES } from '../domain/gate.js';
import {
  cloudRegistrationCommand,
  registrationCommand,
  SEARCH_ATTRIBUTES,
} from '../domain/search-attributes.js';
import { hasEnded, type RunStatus } from '../domain/status.js';
import { isCloud } from '../local/outside.js';

const INDEXED_VALUE_TYPE = { Keyword: 2, KeywordList: 7 };
const ALREADY_EXISTS = 6;

export async function registerSearchAttributes(
  { operatorService }: NativeConnection,
  { namespace, connectionOptions }: Required<ClientConnectConfig>,
  log: Logger,
): Promise<void> {
  try {
    const { customAttributes } = await operatorService.listSearchAttributes({ namespace });
    const missing = Object.entries(SEARCH_ATTRIBUTES)
      .filter(([name]) => !customAttributes[name])
      .map(([name, type]) => [name, INDEXED_VALUE_TYPE[type]] as const);
    if (missing.length === 0) return;
    await operatorService.addSearchAttributes({
      namespace,
      searchAttributes: Object.fromEntries(missing),
    });
  } catch (error) {
    if (codeOf(error) === ALREADY_EXISTS) return;
    const command = isCloud(connectionOptions.address)
      ? cloudRegistrationCommand
      : registrationCommand;
    log.warn(
      { error: messageOf(error), command: command(namespace) },
      'Could not register the search attributes. Runs work without them; to filter by them, run the command',
    );
  }
}

/** Every worker reports the whole namespace's gates. */
export async function countOpenGates(client: Client): Promise<void> {
  const kinds: string[] = [];
  for await (const { memo } of client.workflow.list({ query: "ExecutionStatus = 'Running'" })) {
    const { gates = [] } = (memo?.status ?? {}) as Partial<RunStatus>;
    kinds.push(...gates.map(({ kind }) => kind));
  }
  const gauge = Runtime.instance().metricMeter.createGauge(
    'quintet_open_gates',
    'int',
    undefined,
    'Gates that wait for a person',
  );
  for (const kind of Object.keys(GATE_CHOICES)) {
    gauge.set(kinds.filter((each) => each === kind).length, { kind });
  }
}

/** Removes the folders of runs that have ended or moved away. The checkpoint remote has their work. */
export async function clearOutRuns(client: Client, deps: Dependencies): Promise<void> {
  const { home, host, capacity, custody } = deps;
  const ids = existsSync(home.path('runs')) ? readdirSync(home.path('runs')) : [];
  for (const id of ids.filter((each) => existsSync(home.run(each, HELD_FILE)))) {
    const top = id.replace(/\..*/, '');
    const described = await client.workflow
      .getHandle(top)
      .describe()
      // Perhaps it is of another namespace, or past its retention.
      .catch(() => undefined);
    const status = described?.memo?.status as RunStatus | undefined;
    if (!status?.host || (status.host === host.name && !hasEnded(status))) continue;
    await custody.alone(id, async () => {
      if (capacity.isAtWork(top)) return;
      rmSync(home.run(id, HELD_FILE), { force: true });
      await rm(home.run(id), { recursive: true, force: true });
    });
  }
}
