import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import { inPackage } from '../../domain/package.js';
import { gitIn } from '../../git/git.js';
import type { Home } from '../../store/home.js';
import type { RunRequest } from '../request.js';

const inDemo = (name: string) => inPackage(`demo/${name}`);

/** So that the demo works whatever the user's git is set up to do, or is not. */
const GIT_SETTINGS = {
  'user.name': 'Quintet demo',
  'user.email': 'demo@quintet.invalid',
  'commit.gpgSign': 'false',
  'core.hooksPath': '/dev/null',
};

/** Makes a sample repository under the home, and returns the request that runs the demo on it. */
export async function demoRequest(
  home: Home,
  env: Environment,
  { paced, split }: { paced: boolean; split: boolean },
): Promise<RunRequest> {
  mkdirSync(home.path('demos'), { recursive: true, mode: 0o700 });
  const dir = mkdtempSync(home.path('demos', 'demo-'));
  const repo = path.join(dir, 'sample');
  cpSync(inDemo('sample'), repo, { recursive: true });

  const git = gitIn(repo, { env });
  await git(['init', '--initial-branch=main']);
  for (const setting of Object.entries(GIT_SETTINGS)) await git(['config', ...setting]);
  await git(['add', '--all', '--force']);
  await git(['commit', '--message=feat: add login']);

  const config = path.join(dir, 'quintet.yaml');
  const command = [
    process.execPath,
    inDemo(split ? 'team-agent.js' : 'agent.js'),
    ...(paced ? ['--paced'] : []),
  ];
  writeFileSync(
    config,
    JSON.stringify({ agent: 'scripted', agents: { scripted: { type: 'command', command } } }),
  );
  return { task: split ? 'Add a password policy' : 'Reject empty passwords', repo, config, split };
}
