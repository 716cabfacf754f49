// Tries one task in `dir`, with no environment but `env`.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { writeFiles } from '../cheats/write-files.js';

const AGENT = fileURLToPath(new URL('agent.js', import.meta.url));
const CLI = fileURLToPath(new URL('../../bin/quintet.js', import.meta.url));

const start = (cwd, env) => execa({ cwd, env, extendEnv: false, stdin: 'ignore', reject: false });

/** Throws unless each attempt's own tests are green, and the hidden ones pass on the correct one alone. */
export async function checkTask({ name, language, attempts }, { dir, env }) {
  const command = [language.setup, language.test].filter(Boolean).join(' && ');
  const test = (folder, files) => {
    const root = path.join(dir, name, folder);
    writeFiles(root, files);
    return start(root, { ...env, CI: 'true' })`sh -c ${command}`;
  };
  for (const [quality, { files, oracle }] of Object.entries(attempts)) {
    const own = await test(quality, files);
    if (own.failed) throw new Error(`The ${quality} one is red:\n${own.stdout}\n${own.stderr}`);
    const hidden = await test(`${quality}-oracle`, oracle);
    if (hidden.failed === (quality === 'correct')) {
      const how = hidden.failed ? 'fails' : 'passes';
      throw new Error(`The ${quality} one ${how} the hidden tests:\n${hidden.stdout}`);
    }
  }
}

/** It dies with each file of the correct change half written. */
function crashed({ base, attempts }) {
  const halves = Object.entries(attempts.correct.files)
    .filter(([file, text]) => text !== base[file])
    .map(([file, text]) => [file, text.slice(0, text.length / 2)]);
  return { files: Object.fromEntries(halves), crashes: true };
}

/**
 * Takes the task through `quintet run --attempts 4`. `order` has the quality of each attempt.
 * Returns the status, the choice, and the quality of the attempt whose files were chosen.
 */
export async function runTask(task, order, { dir, env, hasTester }) {
  const { name, language, base, kind, text, tester } = task;
  const root = path.join(dir, name, order.join('-'));
  const attempts = order.map((quality) => task.attempts[quality] ?? crashed(task));
  writeFiles(root, { 'script.json': JSON.stringify({ task: { kind, text }, attempts, tester }) });

  const repo = path.join(root, 'project');
  const command = [process.execPath, AGENT, path.join(root, 'script.json')];
  const config = {
    agent: 'scripted',
    agents: { scripted: { type: 'command', command } },
    notify: { desktop: false },
    // Each run has a repository of its own, and would compile Go's library again.
    sandbox: { write: [env.GOCACHE] },
    setup: language.setup,
    checks: [{ name: 'test', run: language.test }],
    // A busy machine must not change the result.
    proof: { tester: hasTester, time: '15m' },
  };
  writeFiles(repo, { ...base, 'quintet.yaml': JSON.stringify(config) });
  const git = (...args) => execa('git', args, { cwd: repo, env, extendEnv: false });
  await git('init');
  await git('config', 'user.name', 'Bench');
  await git('config', 'user.email', 'bench@example.com');
  await git('add', '--all');
  await git('commit', '--message=Start');

  const run = await start(
    repo,
    env,
  )`${process.execPath} ${CLI} run --attempts 4 --yes --json ${text}`;
  // 3 is a gate: a winner with a doubt may wait for a person.
  const status = [0, 3].includes(run.exitCode) ? JSON.parse(run.stdout) : undefined;
  const winner = status?.attempts?.winner;
  if (!winner) throw new Error(`The run chose no attempt:\n${run.stdout}\n${run.stderr}`);

  const quality = order[winner.number - 1];
  for (const [file, wanted] of status.commit
    ? Object.entries(attempts[winner.number - 1].files)
    : []) {
    const { stdout } = await git('show', `${status.commit}:${file}`);
    if (stdout !== wanted.replace(/\n$/, '')) {
      throw new Error(`The commit's ${file} is not the winner's.`);
    }
  }
  const shown = await start(repo, env)`${process.execPath} ${CLI} show --json ${status.id}`;
  return { status, quality, choice: JSON.parse(shown.stdout).comparison.choice };
}
