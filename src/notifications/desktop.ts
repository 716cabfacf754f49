// A notice on the desktop, through the program that each system has for it. The text is only ever
// an argument or a variable, and never part of a script.
import type { Environment } from '../domain/environment.js';
import type { Notice } from '../domain/render/notice.js';
import { clip } from '../domain/text.js';
import { findOnPath } from '../processes/programs.js';
import { escaped } from './escape.js';

export interface Launch {
  command: [string, ...string[]];
  env?: Environment;
}

interface Desktop {
  program: string;
  /** Variables of which a shell on that desktop has one, and a server's shell none. */
  variables: string[];
  launch: (program: string, title: string, body: string) => Launch;
}

const APPLE_SCRIPT = [
  'on run argv',
  'display notification (item 2 of argv) with title (item 1 of argv)',
  'end run',
];

const POWERSHELL = [
  'Add-Type -AssemblyName System.Windows.Forms',
  '$icon = New-Object System.Windows.Forms.NotifyIcon',
  '$icon.Icon = [System.Drawing.SystemIcons]::Information',
  '$icon.Visible = $true',
  '$icon.ShowBalloonTip(5000, $env:QUINTET_TITLE, $env:QUINTET_TEXT, 0)',
  'Start-Sleep 3',
  '$icon.Dispose()',
].join('; ');

/** notify-send reads backslashes in the body, and the desktop reads markup. */
const forNotifySend = (body: string) => escaped(body.replaceAll('\\', '\\\\'));

const DESKTOPS: Desktop[] = [
  {
    program: 'powershell.exe',
    variables: ['WSL_DISTRO_NAME'],
    launch: (program, title, body) => ({
      command: [program, '-NoProfile', '-NonInteractive', '-Command', POWERSHELL],
      env: { QUINTET_TITLE: title, QUINTET_TEXT: body, WSLENV: 'QUINTET_TITLE:QUINTET_TEXT' },
    }),
  },
  {
    program: 'osascript',
    variables: ['__CFBundleIdentifier'],
    launch: (program, title, body) => ({
      command: [program, ...APPLE_SCRIPT.flatMap((line) => ['-e', line]), '--', title, body],
    }),
  },
  {
    program: 'notify-send',
    variables: ['DISPLAY', 'WAYLAND_DISPLAY'],
    launch: (program, title, body) => ({
      command: [program, '--app-name=Quintet', '--', title, forNotifySend(body)],
    }),
  },
];

function installed(env: Environment) {
  return DESKTOPS.flatMap((desktop) => {
    const found = findOnPath(desktop.program, env);
    return found ? { ...desktop, program: found } : [];
  });
}

const isPresent = (env: Environment) => (desktop: Desktop) =>
  desktop.variables.some((name) => env[name]);

/** Whether this is the environment of a shell on a desktop that can show a notice. */
export function hasDesktop(env: Environment): boolean {
  return DESKTOPS.some(isPresent(env)) && installed(env).some(isPresent(env));
}

export function desktopLaunch(notice: Notice, env: Environment): Launch {
  const found = installed(env);
  const desktop = found.find(isPresent(env)) ?? found[0];
  if (!desktop) throw new Error('None of notify-send, osascript and powershell.exe is on PATH.');
  const body = [notice.description, clip(notice.text, 300), notice.command].join('\n');
  return desktop.launch(desktop.program, notice.title, body);
}
