// Whether `quintet eval` finds tasks in real projects, and scores agents of known quality rightly.
//
//   npm run bench -- eval CORPUS.json [PROJECT...] [--kind bare|team]...
//
// CORPUS.json lists { name, repo, config?, from?, count?, env? }, with paths relative to it.
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { parse } from 'yaml';
import { CLI, dir, env, here } from '../setting.js';

/** A status is printed whatever the exit code. */
async function quintet(project, ...args) {
  const options = { env: { ...env, ...project.env }, maxBuffer: Infinity };
  const running = promisify(execFile)(process.execPath, [CLI, ...args, '--json'], options);
  running.child.stderr.pipe(process.stderr, { end: false });
  const status = JSON.parse((await running.catch((error) => error)).stdout);
  if (status.error || status.state === 'cancelled') {
    throw new Error(`${project.name}: ${status.error ?? status.state}`);
  }
  return status;
}

function configFor(project, answers) {
  const agent = (...args) => ({
    type: 'command',
    command: [process.execPath, here('eval/agent.js'), ...args],
    sandbox: true,
  });
  const own = project.config ? parse(readFileSync(project.config, 'utf8')) : {};
  const file = path.join(answers, 'quintet.yaml');
  const agents = { real: agent(answers), idle: agent() };
  writeFileSync(file, JSON.stringify({ ...own, agent: 'real', agents }));
  return file;
}

function writeAnswers({ repo }, answers, tasks) {
  writeFileSync(path.join(answers, 'tasks.json'), JSON.stringify(tasks));
  for (const { parent, commit } of tasks) {
    const output = `--output=${path.join(answers, `${commit}.patch`)}`;
    execFileSync('git', ['diff', '--binary', output, parent, commit], { cwd: repo, env });
  }
}

async function measure(project, kinds) {
  const { name, repo, from = 'HEAD', count = 10 } = project;
  const answers = path.join(dir, 'answers', name);
  mkdirSync(answers, { recursive: true });
  const arms = kinds.flatMap((kind) => ['real', 'idle'].map((it) => `--arm=${kind}:agent=${it}`));
  const where = ['--repo', repo, '--base', from, '--config', configFor(project, answers)];
  const what = [`--tasks=${count}`, '--no-issues', '--only', ...arms];
  // It waits at its gate with the tasks found, which is when the real patches can be laid out.
  const { id, tasks, gates } = await quintet(project, 'eval', ...where, ...what);
  writeAnswers(project, answers, tasks);
  await quintet(project, 'answer', id, gates[0].id, 'start');
  const report = await quintet(project, 'wait', id);

  const { commits, passedOver } = report.search;
  console.log(`${name}: ${tasks.length} tasks in ${commits} commits`, passedOver);
  for (const [arm, { resolved, of, proved }] of Object.entries(report.arms)) {
    const graded = proved.of > 0 ? `; proved, and right: ${proved.count} of ${proved.of}` : '';
    console.log(`  ${arm.padEnd(16)}${resolved} of ${of}${graded}`);
  }
  const surprises = report.tasks.flatMap(({ commit, results }) =>
    Object.entries(results)
      .filter(
        ([arm, { outcome }]) => outcome !== (arm.endsWith('real') ? 'resolved' : 'unresolved'),
      )
      .map(([arm, { outcome, why }]) => `  ${commit.slice(0, 7)} ${arm}: ${outcome}. ${why}`),
  );
  for (const line of surprises) console.log(line);
  if (surprises.length > 0 || tasks.length < count) process.exitCode = 1;
}

export async function evals(args) {
  const options = { kind: { type: 'string', multiple: true, default: ['bare', 'team'] } };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const [file, ...names] = positionals;
  if (!file) throw new Error('Name a corpus: npm run bench -- eval CORPUS.json');
  const beside = (name) => name && path.resolve(path.dirname(file), name);
  const projects = JSON.parse(readFileSync(file, 'utf8'))
    .filter(({ name }) => names.length === 0 || names.includes(name))
    .map((each) => ({ ...each, repo: beside(each.repo), config: beside(each.config) }));
  if (projects.length < Math.max(names.length, 1)) throw new Error(`${file} lacks that project.`);
  for (const project of projects) await measure(project, values.kind);
}
