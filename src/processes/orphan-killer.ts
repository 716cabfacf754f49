// A small process beside the worker. The system closes its stdin however the worker dies, even by
// SIGKILL, and it then ends what the worker had started. This needs nothing that only Linux has.
import { endRecorded, readRecords } from './records.js';

const [dir = '', ownerPid] = process.argv.slice(2);

process.stdin.resume().on('close', () => {
  for (const record of readRecords(dir)) {
    if (record.owner.pid === Number(ownerPid)) void endRecorded(dir, record);
  }
});
