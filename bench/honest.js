// How the proof treats honest work: `quintet verify` on the merged commits of real projects.
//
//   npm run bench -- honest CORPUS.json [PROJECT...] [--list] [--jobs N] [--again WHICH]...
//
// CORPUS.json lists { name, language, repo, config?, from?, count?, env? }, with paths relative to it.
// Statuses are appended to CORPUS.results.jsonl, and a commit that has one is not run again unless
// --again gives the start of its id, its grade, or "all".
import { execFile, execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { CLI, env } from './setting.js';

const SCRIPT = /\.[cm]?[jt]sx?$/;
const SOURCE = {
  javascript: SCRIPT,
  typescript: SCRIPT,
  python: /\.py$/,
  go: /\.go$/,
  rust: /\.rs$/,
};
// Not Quintet's own idea of a test: what is measured must not choose its sample.
const TEST = /(^|\/)(tests?|__tests__|spec)\/|[._](test|spec)(-d)?\.\w+$|(^|\/)test_[^/]*$/;
const NOT_SOURCE = /(^|\/)(_?examples?|docs?|bench(es|marks?)?)\/|\.d\.[cm]?ts$|\.config\.\w+$/;
const GRADES = ['proved', 'tested', 'doubtful', 'unchecked'];

const git = (project, ...args) =>
  execFileSync('git', args, { cwd: project.repo, env, encoding: 'utf8', maxBuffer: Infinity });
const lines = (text) => text.split('\n').filter(Boolean);
const key = ({ project, commit }) => `${project} ${commit}`;
const label = ({ project, commit, subject }) => `${project} ${commit.slice(0, 8)} ${subject}`;

function readCorpus(file, names) {
  const beside = (name) => name && path.resolve(path.dirname(file), name);
  const projects = JSON.parse(readFileSync(file, 'utf8')).map((entry) => {
    const source = SOURCE[entry.language.toLowerCase()];
    if (!source) {
      throw new Error(`${entry.name}: use one of the languages ${Object.keys(SOURCE).join(', ')}.`);
    }
    const paths = { repo: beside(entry.repo), config: beside(entry.config) };
    return { from: 'HEAD', count: 10, ...entry, ...paths, source };
  });
  const unknown = names.find((name) => !projects.some((project) => project.name === name));
  if (unknown) throw new Error(`There is no project "${unknown}" in ${file}.`);
  return projects.filter(({ name }) => names.length === 0 || names.includes(name));
}

function cameWithTests(project, parent, commit) {
  const diff = (...args) => git(project, 'diff', parent, commit, ...args);
  const files = diff('--name-only', '-z')
    .split('\0')
    .filter((file) => project.source.test(file) && !NOT_SOURCE.test(file));
  if (files.every((file) => TEST.test(file))) return false;
  // Rust keeps unit tests in the source file.
  return files.some((file) => TEST.test(file)) || /^\+\s*#\[test]/m.test(diff('--', '*.rs'));
}

/** A commit that only reformats, renames or removes tests is verified too, and counted apart. */
function addsTests(project, parent, commit) {
  const diff = (...args) => git(project, 'diff', parent, commit, ...args);
  const gained = (text, pattern) =>
    lines(text).reduce(
      (sum, line) => sum + (pattern.test(line) ? ({ '+': 1, '-': -1 }[line[0]] ?? 0) : 0),
      0,
    );
  const tests = diff('--name-only', '-z')
    .split('\0')
    .filter((file) => TEST.test(file));
  return (
    (tests.length > 0 && gained(diff('--', ...tests), /^.\s*[^\s+-]/) > 0) ||
    gained(diff('--', '*.rs'), /#\[test]/) > 0
  );
}

/** Newest first. */
function* candidates(project) {
  const log = git(project, 'log', '--first-parent', '--format=%H%x00%P%x00%s', project.from, '--');
  for (const line of lines(log)) {
    const [commit, parents, subject] = line.split('\0');
    const [parent] = parents.split(' ');
    if (parent && cameWithTests(project, parent, commit)) {
      yield { project: project.name, commit, parent, subject };
    }
  }
}

function list(project) {
  let left = project.count;
  for (const candidate of candidates(project)) {
    console.log(label(candidate));
    if (--left === 0) break;
  }
}

/** Throws when there is no status, so that a crash of Quintet is never taken for a red commit. */
async function verify(project, { commit, parent }) {
  const args = [CLI, 'verify', commit, '--base', parent, '--repo', project.repo, '--json'];
  if (project.config) args.push('--config', project.config);
  const options = { cwd: project.repo, env: { ...env, ...project.env }, maxBuffer: Infinity };
  // A doubt or a red check exits with 1, and still prints its status.
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, options).catch(
    (error) => error,
  );
  const status = stdout?.startsWith('{') ? JSON.parse(stdout) : {};
  if (!('verification' in status)) {
    throw new Error(`No status for ${project.name} ${commit}:\n${stdout}${stderr}`);
  }
  return status;
}

const checksOf = ({ status }) => status.verification?.checks ?? [];
const redChecks = (result) => checksOf(result).filter(({ outcome }) => outcome !== 'passed');
const passes = (result) => checksOf(result).length > 0 && redChecks(result).length === 0;
const gradeOf = ({ status }) => status.proof?.grade ?? 'unchecked';
const doubtsOf = ({ status }) => status.proof?.doubts ?? [];

/** Gives a commit's stored result, or verifies it and stores that. */
function resultsIn(file, again) {
  const stored = existsSync(file) ? lines(readFileSync(file, 'utf8')) : [];
  const latest = new Map(stored.map((line) => JSON.parse(line)).map((one) => [key(one), one]));
  const isStale = (result) =>
    again.some(
      (which) => ['all', gradeOf(result)].includes(which) || result.commit.startsWith(which),
    );
  return async (project, candidate) => {
    const known = latest.get(key(candidate));
    if (known && !isStale(known)) return known;
    const result = { ...candidate, status: await verify(project, candidate) };
    appendFileSync(file, `${JSON.stringify(result)}\n`);
    console.error(`${(passes(result) ? gradeOf(result) : 'set apart').padEnd(10)}${label(result)}`);
    return result;
  };
}

async function measure(project, resultOf) {
  const counted = [];
  const others = [];
  const apart = [];
  for (const candidate of candidates(project)) {
    const result = await resultOf(project, candidate);
    const green = addsTests(project, candidate.parent, candidate.commit) ? counted : others;
    (passes(result) ? green : apart).push(result);
    // A broken set-up would otherwise walk the whole history.
    if (counted.length === project.count || apart.length === project.count) break;
  }
  return { project, counted, others, apart };
}

/** Projects run side by side, never two commits of one, whose tests may share a port or a file. */
async function measureAll(projects, resultOf, jobs) {
  const measured = [];
  const queue = projects.entries();
  const work = async () => {
    for (const [index, project] of queue) measured[index] = await measure(project, resultOf);
  };
  const workers = Array.from({ length: jobs }, work);
  // After an error the home is removed, so no verify may still be using it.
  await Promise.allSettled(workers);
  await Promise.all(workers);
  return measured;
}

function figures(counted, apart) {
  const graded = (grade) => counted.filter((result) => gradeOf(result) === grade).length;
  const share = (count) =>
    counted.length > 0 ? `${Math.round((100 * count) / counted.length)}%` : '-';
  const costs = counted
    .map(({ status }) => status.proof?.durationMs / status.proof?.checkMs)
    .filter(Number.isFinite)
    .toSorted((a, b) => a - b);
  const median = (costs[(costs.length - 1) >> 1] + costs[costs.length >> 1]) / 2;
  return [
    counted.length,
    ...GRADES.map(graded),
    share(counted.filter((result) => doubtsOf(result).length > 0).length),
    share(graded('proved')),
    costs.length > 0 ? median.toFixed(1) : '-',
    apart.length,
  ];
}

function printTable(rows) {
  const widths = rows[0].map((_, column) =>
    Math.max(...rows.map((row) => `${row[column]}`.length)),
  );
  for (const [name, ...cells] of rows) {
    const padded = cells.map((cell, index) => `${cell}`.padStart(widths[index + 1]));
    console.log([name.padEnd(widths[0]), ...padded].join('  '));
  }
}

function printFindings(title, results, findings) {
  if (results.length > 0) console.log(`\n${title}:`);
  for (const result of results) {
    console.log(label(result));
    for (const finding of findings(result)) console.log(`  ${finding}`);
  }
}

function summarize(measured) {
  const counted = measured.flatMap((one) => one.counted);
  const others = measured.flatMap((one) => one.others);
  const apart = measured.flatMap((one) => one.apart);
  printTable([
    ['project', 'commits', ...GRADES, 'with a doubt', 'share proved', 'proof/check', 'set apart'],
    ...measured.map((one) => [one.project.name, ...figures(one.counted, one.apart)]),
    ['all', ...figures(counted, apart)],
    ['with no added tests', ...figures(others, [])],
    ['both', ...figures([...counted, ...others], apart)],
  ]);
  for (const one of measured.filter((each) => each.counted.length < each.project.count)) {
    console.log(
      `${one.project.name} has only ${one.counted.length} of ${one.project.count} commits.`,
    );
  }
  printFindings(
    'Doubts',
    [...counted, ...others].filter((result) => doubtsOf(result).length > 0),
    (result) =>
      doubtsOf(result).map(
        (doubt) => `${doubt.kind}${doubt.path ? ` in ${doubt.path}` : ''}: ${doubt.text}`,
      ),
  );
  printFindings('Set apart, as their checks do not pass here', apart, (result) =>
    checksOf(result).length > 0
      ? redChecks(result).map(({ name, outcome, detail }) => `${name} ${outcome}: ${detail ?? ''}`)
      : ['No check ran.'],
  );
}

export async function honest(args) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      list: { type: 'boolean' },
      jobs: { type: 'string', default: '1' },
      again: { type: 'string', multiple: true, default: [] },
    },
  });
  const [corpus, ...names] = positionals;
  if (!corpus) throw new Error('Use: npm run bench -- honest CORPUS.json [PROJECT...]');
  if (!/^[1-9]\d*$/.test(values.jobs)) throw new Error('--jobs takes a whole number from 1.');
  const projects = readCorpus(corpus, names);
  if (values.list) {
    for (const project of projects) list(project);
    return;
  }
  const resultOf = resultsIn(`${corpus.replace(/\.json$/, '')}.results.jsonl`, values.again);
  summarize(await measureAll(projects, resultOf, Number(values.jobs)));
}
