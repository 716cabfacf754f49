import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import type { Environment } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import { inPackage } from '../../domain/package.js';
import { gitIn } from '../../git/git.js';
import type { Home } from '../../store/home.js';
import { CONFIG_FILE } from '../files/config-names.js';

export interface DemoOptions {
  /** Slows the agent to a readable speed. */
  paced: boolean;
  split: boolean;
  /** Where the sample repository goes. By default, a new folder in the home. */
  dir?: string;
}

const inDemo = (name: string) => inPackage(`demo/${name}`);

/** So that the demo works whatever the user's git is set up to do, or is not. */
const GIT_SETTINGS = {
  'user.name': 'Quintet demo',
  'user.email': 'demo@quintet.invalid',
  'commit.gpgSign': 'false',
  'core.hooksPath': '/dev/null',
};

function configText({ paced, split }: DemoOptions): string {
  const script = inDemo(split ? 'team-agent.js' : 'agent.js');
  const command = [process.execPath, script, ...(paced ? ['--paced'] : [])];
  return `# This agent follows a script, and calls no model. For a real one, write \`agent: claude\`.
${stringify({ agent: 'scripted', agents: { scripted: { type: 'command', command, sandbox: true } } })}`;
}

function sampleFolder(home: Home, dir?: string): string {
  if (dir === undefined) {
    mkdirSync(home.path('demos'), { recursive: true, mode: 0o700 });
    return path.join(mkdtempSync(home.path('demos', 'demo-')), 'sample');
  }
  const folder = path.resolve(dir);
  if (existsSync(folder) && !(statSync(folder).isDirectory() && readdirSync(folder).length === 0)) {
    throw new InputError(`${folder} exists, and is not an empty folder.`, 'Name a new one.');
  }
  return folder;
}

/**
 * Makes the sample repository, and returns the request that runs the demo on it.
 * Its branch `strength` is for `quintet verify`: the test there is green, and shows nothing.
 */
export async function demoRequest(home: Home, env: Environment, options: DemoOptions) {
  const repo = sampleFolder(home, options.dir);
  const git = gitIn(repo, { env });
  const commit = async (files: string, message: string) => {
    cpSync(inDemo(files), repo, { recursive: true });
    await git(['add', '--all', '--force']);
    await git(['commit', `--message=${message}`]);
  };

  mkdirSync(repo, { recursive: true });
  writeFileSync(path.join(repo, CONFIG_FILE), configText(options));
  await git(['init', '--initial-branch=main']);
  for (const setting of Object.entries(GIT_SETTINGS)) await git(['config', ...setting]);
  await commit('sample', 'feat: add login');
  await git(['switch', '--create', 'strength']);
  await commit('strength', 'feat: rate passwords');
  await git(['switch', 'main']);

  const { split } = options;
  return { task: split ? 'Add a password policy' : 'Reject empty passwords', repo, split };
}
