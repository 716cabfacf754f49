// A policy in Seatbelt's language, where the last rule that matches decides. Paths are parameters,
// so that no character of one is read as the language.
import type { Rule } from '../policy.js';

export interface ProfileRules {
  rules: Rule[];
  sockets: string[];
  /** Ports of the loopback that belong to other processes, and are not opened. */
  closedPorts: number[];
}

/** What compilers and runtimes need. The keychain, the clipboard and Launch Services are left out. */
const SERVICES = [
  'com.apple.FSEvents',
  'com.apple.SystemConfiguration.configd',
  'com.apple.bsd.dirhelper',
  'com.apple.logd',
  'com.apple.system.logger',
  'com.apple.system.notification_center',
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.opendirectoryd.membership',
  'com.apple.trustd.agent',
];

const START = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow ipc-posix-sem ipc-posix-shm)
(allow mach-lookup ${SERVICES.map((name) => `(global-name "${name}")`).join(' ')})
(allow file-read*)
(allow file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
(allow file-write-data file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))`;

function fileRules({ access }: Rule, param: string): string[] {
  const below = `(subpath ${param})`;
  const socket = `(remote unix-socket ${below})`;
  if (access === 'write') {
    return [
      `(allow file-read-data file-write* ${below})`,
      // Or a link could take the folder's place, and the next command would be given its target.
      `(deny file-write-unlink (literal ${param}))`,
      `(allow network-bind network-inbound (local unix-socket ${below}))`,
      `(allow network-outbound ${socket})`,
    ];
  }
  // Names and sizes stay visible, since programs look at each folder above the one they work in.
  const reading = `(${access === 'read' ? 'allow' : 'deny'} file-read-data ${below})`;
  return [reading, `(deny file-write* ${below})`, `(deny network-outbound ${socket})`];
}

/** `paths[N]` is the value of the parameter `PN`. */
export function profileFor({ rules, sockets, closedPorts }: ProfileRules) {
  const paths: string[] = [];
  const param = (file: string) => `(param "P${paths.push(file) - 1}")`;
  const lines = [
    START,
    ...closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
    ...rules.flatMap((rule) => fileRules(rule, param(rule.path))),
    ...sockets.map(
      (file) => `(allow network-outbound (remote unix-socket (path-literal ${param(file)})))`,
    ),
  ];
  return { profile: lines.join('\n'), paths };
}
