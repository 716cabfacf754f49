// The TCP ports on which this machine's processes listen.
import { execFileSync } from 'node:child_process';
import { textOrEmpty } from '../../store/files.js';

const IN_PROC = /^ *\d+: [\dA-F]+:([\dA-F]{4}) [\dA-F:]+ 0A /gm;
const IN_NETSTAT = /^tcp\S* +\d+ +\d+ +\S*\.(\d+) +\S+ +LISTEN/gm;

/** From what macOS's `netstat -an` prints. */
export const portsInNetstat = (text: string) =>
  [...text.matchAll(IN_NETSTAT)].map(([, port]) => Number(port));

export function listeningPorts(): number[] {
  if (process.platform === 'darwin') {
    const options = { encoding: 'utf8', maxBuffer: Infinity } as const;
    return portsInNetstat(execFileSync('/usr/sbin/netstat', ['-an', '-p', 'tcp'], options));
  }
  const tables = textOrEmpty('/proc/net/tcp') + textOrEmpty('/proc/net/tcp6');
  return [...tables.matchAll(IN_PROC)].map(([, port = '']) => Number.parseInt(port, 16));
}
