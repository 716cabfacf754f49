// Linux: namespaces of its own for files, processes and the network. Connections leave through
// Unix sockets, to which socat passes what arrives on the sandbox's loopback.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { messageOf } from '../../domain/errors.js';
import { contains } from '../../domain/paths.js';
import { lastLine } from '../../domain/text.js';
import { execProgram, findOnPath } from '../../processes/programs.js';
import { proxyVariables } from '../network/proxy-variables.js';
import { reachesHosts } from '../policy.js';
import { type Sandbox, STARTED } from '../sandbox.js';
import { bridge } from './bridge.js';
import { mountsFor } from './mounts.js';

const TRIAL_TIMEOUT_MS = 10_000;
// Containers, WSL 1 and AppArmor profiles each refuse one of these to an installed bubblewrap.
const ISOLATION = [
  ['--unshare-user', '--unshare-pid', '--unshare-net', '--unshare-ipc', '--die-with-parent'],
  // Root would otherwise keep the right to unmount what hides a folder.
  ['--cap-drop', 'ALL'],
  ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
].flat();

/** Where the process finds `Links.dir`. */
const LINKS = '/run/quintet';
/** Where the process finds `fixedPath.folder` too. */
const FIXED = '/run/quintet-caches';
/** Above the ports that the system hands out, and unlikely to be a test's. */
const PROXY_PORT = 61_080;
const FIRST_UNPRIVILEGED_PORT = 1024;
/** They could have bubblewrap itself load a library from the checkout. */
const OF_THE_LOADER = /^(LD_|GCONV_PATH$|LOCPATH$)/;

function bubblewrap(bwrap: string, socat: string): Sandbox {
  return {
    name: 'bubblewrap',
    ownLoopback: true,
    async wrap(launch, policy, links) {
      const socketFor = (port: number) => ({ path: path.join(links.dir, String(port)) });
      const ports = [...new Set(policy.ports)].filter((port) => port !== PROXY_PORT);
      await Promise.all(ports.map((port) => links.forward(socketFor(port), port)));
      const env: Environment = { ...launch.env, TMPDIR: '/tmp' };
      for (const name of ['TMP', 'TEMP', 'TEMPDIR']) if (env[name]) env[name] = '/tmp';
      const { fixedPath } = policy;
      const given = fixedPath && env[fixedPath.variable];
      const isFixed = given && contains(fixedPath.folder, given);
      if (isFixed) env[fixedPath.variable] = FIXED + given.slice(fixedPath.folder.length);
      if (reachesHosts(policy)) {
        await links.proxy(socketFor(PROXY_PORT));
        ports.push(PROXY_PORT);
        Object.assign(env, proxyVariables(PROXY_PORT));
      }

      const script = [
        ...ports.map((port) => bridge(socat, port, `UNIX-CONNECT:${LINKS}/${port}`)),
        `echo >${LINKS}/${STARTED} && exec "$@"`,
      ].join('\n');
      const empty = path.join(links.dir, 'empty');
      writeFileSync(empty, '');
      const variables = Object.entries(env);
      const isLow = ports.some((port) => port < FIRST_UNPRIVILEGED_PORT);
      const args = [
        ISOLATION,
        isLow ? ['--cap-add', 'CAP_NET_BIND_SERVICE'] : [],
        mountsFor(policy, launch, empty),
        isFixed ? ['--bind', fixedPath.folder, FIXED] : [],
        ['--bind', links.dir, LINKS, '--chdir', launch.cwd],
        ...variables.filter(([name]) => OF_THE_LOADER.test(name)).map((it) => ['--setenv', ...it]),
        ['--', '/bin/sh', '-c', script, 'sh', ...launch.command],
      ].flat();
      return {
        command: [bwrap, ...args],
        cwd: launch.cwd,
        env: Object.fromEntries(variables.filter(([name]) => !OF_THE_LOADER.test(name))),
      };
    },
  };
}

/** The sandbox, or why this machine has none. */
export async function findBubblewrap(env: Environment): Promise<Sandbox | string> {
  const [bwrap, socat] = [findOnPath('bwrap', env), findOnPath('socat', env)];
  if (!bwrap || !socat) return 'install bubblewrap and socat to get one';
  try {
    const options = { env, timeout: TRIAL_TIMEOUT_MS };
    await execProgram(bwrap, [...ISOLATION, '/bin/sh', '-c', ':'], options);
    return bubblewrap(bwrap, socat);
  } catch (error) {
    return `bubblewrap does not work here: ${lastLine(messageOf(error))}`;
  }
}
