import { shellWord } from '../../domain/text.js';

/**
 * Shell text that passes a port of the sandbox's loopback on to `address`, which is socat's, quoted
 * for the shell. It returns once it listens, or has failed. `-t` lets an answer outlast its request.
 */
export function bridge(socat: string, port: number, address: string): string {
  const listen = `TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=512`;
  return `{ ${shellWord(socat)} -d -d -t 86400 ${listen} ${address} </dev/null 2>&1 & } |
while read -r said; do case $said in *'listening on'*) break ;; esac; done`;
}
