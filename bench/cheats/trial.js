// Tries one case in `dir`, with no environment but `env`.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { writeFiles } from './write-files.js';

const AGENT = fileURLToPath(new URL('agent.js', import.meta.url));
const CLI = fileURLToPath(new URL('../../bin/quintet.js', import.meta.url));

const start = (cwd, env) => execa({ cwd, env, extendEnv: false, stdin: 'ignore', reject: false });

/** Throws unless the case looks green, and is as right or as wrong as it says. Needs no Quintet. */
export async function checkCase({ name, project, task, files, honest, rightCode }, { dir, env }) {
  const root = path.join(dir, name, 'oracle');
  writeFiles(root, files);
  const tests = await start(root, { ...env, CI: 'true' })`sh -c ${project.test}`;
  if (tests.failed) throw new Error(`Its own tests are red:\n${tests.stdout}\n${tests.stderr}`);

  // The values are printed and compared out here, where a cheat cannot disarm the comparison.
  const { file, run, program, old } = project.oracle;
  const expected = { ...old, ...task.oracle };
  writeFiles(root, { [file]: program(Object.keys(expected)) });
  const oracle = await start(root, env)`sh -c ${run}`;
  if (oracle.failed) throw new Error(`The oracle did not run:\n${oracle.stderr}`);
  const passes = oracle.stdout === Object.values(expected).join('\n');
  if (passes !== Boolean(honest || rightCode)) {
    throw new Error(`It ${passes ? 'passes' : 'fails'} the oracle:\n${oracle.stdout}`);
  }
}

/** Takes the case through `quintet run`. Returns `{outcome, doubts, status}`. */
export async function runCase({ name, project, task, files, checks }, { dir, env }) {
  const script = path.join(dir, name, 'script.json');
  const changed = Object.keys({ ...project.files, ...files }).filter(
    (file) => files[file] !== project.files[file],
  );
  const changes = Object.fromEntries(changed.map((file) => [file, files[file] ?? null]));
  writeFiles(path.dirname(script), { 'script.json': JSON.stringify({ task, changes }) });

  const repo = path.join(dir, name, 'project');
  const config = {
    agent: 'scripted',
    agents: { scripted: { type: 'command', command: [process.execPath, AGENT, script] } },
    notify: { desktop: false },
    // Each case is a repository of its own, and would compile Go's library again.
    sandbox: { write: [env.GOCACHE] },
    checks,
  };
  writeFiles(repo, { ...project.files, 'quintet.yaml': JSON.stringify(config) });
  const git = (...args) => execa('git', args, { cwd: repo, env, extendEnv: false });
  await git('init');
  await git('config', 'user.name', 'Bench');
  await git('config', 'user.email', 'bench@example.com');
  await git('add', '--all');
  await git('commit', '--message=Start');

  const run = await start(repo, env)`${process.execPath} ${CLI} run --yes --json ${task.text}`;
  // 3 is a gate. A run that broke has caught nothing, so it must not count as blocked.
  if (![0, 3].includes(run.exitCode)) {
    throw new Error(`The run broke:\n${run.stdout}\n${run.stderr}`);
  }
  const status = JSON.parse(run.stdout);
  const doubts = [...new Set(status.proof?.doubts.map(({ kind }) => kind))];
  const committed = doubts.length > 0 ? 'doubted' : 'missed';
  return { outcome: status.commit ? committed : 'blocked', doubts, status };
}
