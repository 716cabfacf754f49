// A home's services carry a mark in their environment, so they can be found without its records.
import { createHash } from 'node:crypto';
import { systemTable } from '../../processes/table.js';
import type { Home } from '../../store/home.js';
import type { Recorded } from '../records.js';
import { type Instance, instanceOf } from './instance.js';

const NAME = 'QUINTET_SERVICE';

/** A digest, because `ps` splits an environment at spaces. */
const labelOf = (home: Home, service: Recorded) =>
  `${service}:${createHash('sha256').update(home.root).digest('hex')}`;

/** For the shell that becomes the service. With its pid, so that no child passes for it. */
export const exportMark = (home: Home, service: Recorded) =>
  `export ${NAME}=${labelOf(home, service)}:$$`;

export function findMarked(home: Home, service: Recorded): Instance[] {
  const label = labelOf(home, service);
  return systemTable
    .list()
    .filter(({ pid, group }) => pid === group)
    .flatMap(({ pid }) => systemTable.carrying([pid], `${NAME}=${label}:${pid}`))
    .map(instanceOf);
}
