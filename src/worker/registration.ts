import type { NativeConnection } from '@temporalio/worker';
import type { Logger } from 'pino';
import { ALREADY_EXISTS, codeOf, messageOf } from '../domain/errors.js';
import {
  cloudRegistrationCommand,
  registrationCommand,
  SEARCH_ATTRIBUTES,
} from '../domain/render/search-attributes.js';
import { isCloud } from '../local/outside.js';
import type { Target } from './connection.js';

const INDEXED_VALUE_TYPE = { Keyword: 2, KeywordList: 7 };

export async function registerSearchAttributes(
  { operatorService }: NativeConnection,
  { namespace, connectionOptions }: Target,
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
