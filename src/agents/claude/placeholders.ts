// On Linux the sandbox protects a path that does not exist by mounting over an empty, read-only
// file that it creates there. Claude Code removes these after each command, unless it is killed.
import fs from 'node:fs';
import path from 'node:path';
import { cutLinks, isStandIn } from '../../store/files.js';

const PROTECTED = [
  '.bash_profile',
  '.bashrc',
  '.gitconfig',
  '.gitmodules',
  '.idea',
  '.mcp.json',
  '.profile',
  '.ripgreprc',
  '.vscode',
  '.zprofile',
  '.zshrc',
  '.git/config.lock',
];
const STAGING = '.cc-writes';

function statsOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file);
  } catch {
    return undefined; // Missing, or under something that is not a folder.
  }
}

// A real file cannot pass for one: git checks out nothing read-only, and the agent's shell cannot
// create these names.
function isPlaceholder(file: string): boolean {
  const stats = statsOf(file);
  return stats !== undefined && isStandIn(stats);
}

function removeIfEmpty(dir: string): void {
  if (statsOf(dir)?.isDirectory() && fs.readdirSync(dir).length === 0) fs.rmdirSync(dir);
}

/** Claude Code adds its staging folder to the user's global ignore file, unless it is ignored. */
export function ignoreStaging(checkout: string): void {
  if (!statsOf(path.join(checkout, '.git'))?.isDirectory()) return;
  cutLinks(checkout, '.git/info/exclude');
  const file = path.join(checkout, '.git/info/exclude');
  const line = `\n**/.claude/${STAGING}/\n`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  if (!statsOf(file) || !fs.readFileSync(file, 'utf8').includes(line)) {
    fs.appendFileSync(file, line);
  }
}

export function removePlaceholders(checkout: string): void {
  const own = path.join(checkout, '.claude');
  const isFolder = statsOf(own)?.isDirectory();
  const candidates = [
    ...PROTECTED.map((name) => path.join(checkout, name)),
    ...(isFolder ? fs.readdirSync(own) : []).map((name) => path.join(own, name)),
  ];
  for (const file of candidates.filter(isPlaceholder)) fs.rmSync(file);
  if (!isFolder) return;
  removeIfEmpty(path.join(own, STAGING));
  removeIfEmpty(own);
}
