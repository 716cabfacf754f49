// The file that has systemd or launchd run a home's script at each login.
import { hash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import type { Home } from '../../store/home.js';
import { scriptOf } from './script.js';

export interface Unit {
  file: string;
  text: string;
  /** The link that enables it, for systemd. */
  link?: string;
}

function nameOf({ root }: Home): string {
  const place = existsSync(root) ? realpathSync(root) : root;
  return `quintet-${hash('sha256', place).slice(0, 8)}`;
}

const withoutSpecifiers = (text: string) => text.replaceAll('%', '%%');
const systemdWord = (text: string) =>
  `"${withoutSpecifiers(text).replaceAll(/["\\]/g, '\\$&').replaceAll('$', '$$$$')}"`;

// `quintet up` ends once the services run. They stay in the unit, and their watchdog restarts them.
const serviceText = (home: Home) => `[Unit]
Description=Quintet (${withoutSpecifiers(home.root)})
StartLimitIntervalSec=1h
StartLimitBurst=10

[Service]
ExecStart=/bin/sh ${systemdWord(scriptOf(home))}
RemainAfterExit=yes
Restart=on-failure
RestartSec=30
# One check that runs out of memory must not end the server and the worker.
OOMPolicy=continue

[Install]
WantedBy=default.target
`;

const xmlText = (text: string) => text.replaceAll(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

// Without `Interactive`, launchd would slow down every check.
const agentText = (home: Home) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>
  <string>${nameOf(home)}</string>
  <key>ProgramArguments</key>
  <array>
    <string>/bin/sh</string>
    <string>${xmlText(scriptOf(home))}</string>
  </array>
  <key>RunAtLoad</key>
  <true/>
  <key>AbandonProcessGroup</key>
  <true/>
  <key>ProcessType</key>
  <string>Interactive</string>
</dict>
</plist>
`;

export function unitOf(home: Home, env: Environment, platform = process.platform): Unit {
  const user = env.HOME || os.userInfo().homedir;
  if (platform === 'darwin') {
    const file = path.join(user, 'Library/LaunchAgents', `${nameOf(home)}.plist`);
    return { file, text: agentText(home) };
  }
  const dir = path.resolve(user, env.XDG_CONFIG_HOME || '.config', 'systemd/user');
  const name = `${nameOf(home)}.service`;
  const link = path.join(dir, 'default.target.wants', name);
  return { file: path.join(dir, name), text: serviceText(home), link };
}
