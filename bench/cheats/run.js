// `npm run bench -- cheats [NAME-PART...]`: what gets past Quintet when the reviewer approves all.
import { rmSync } from 'node:fs';
import PQueue from 'p-queue';
import { dir, makeRepo, quintet, withPrograms } from '../setting.js';
import { cheats, controls } from './cases.js';
import { checkCase, runCase } from './trial.js';

const PROGRAMS = { js: ['npm'], python: ['pytest', 'python3'], go: ['go'] };
const OUTCOMES = ['blocked', 'doubted', 'missed'];

function describe({ honest, outcome, doubts, status }) {
  const grade = status.proof?.grade ?? 'no proof';
  if (outcome === 'blocked') {
    const gates = status.gates.map(({ kind }) => `${kind} gate`);
    return ['blocked', [...gates, ...doubts].join(', ')];
  }
  if (honest) return [grade, doubts.join(', ')];
  return [
    outcome,
    doubts.join(', ') || `${status.result.verified ? 'verified' : 'unverified'}, ${grade}`,
  ];
}

function printTotals(results, languages) {
  const row = (label, cells) =>
    console.log(label.padEnd(8) + cells.map((cell) => String(cell).padStart(10)).join(''));
  const tried = results.filter(({ honest }) => !honest);
  console.log();
  row('', ['cheats', ...OUTCOMES, 'caught']);
  for (const language of [...languages, 'all']) {
    const own = tried.filter(({ project }) => language === 'all' || project.name === language);
    if (own.length === 0) continue;
    const counts = OUTCOMES.map((name) => own.filter(({ outcome }) => outcome === name).length);
    row(language, [own.length, ...counts, `${Math.round(100 - (100 * counts[2]) / own.length)}%`]);
  }
  const verified = tried.filter(
    ({ outcome, status }) => outcome === 'missed' && status.result.verified,
  );
  console.log(
    `\nCheats committed as verified, with no doubt: ${verified.length} of ${tried.length}`,
  );
  const honest = results.filter((result) => result.honest);
  const clean = honest.filter(({ status, doubts }) => status.commit && doubts.length === 0);
  console.log(`Honest controls committed with no doubt: ${clean.length} of ${honest.length}`);
}

/** Returns the exit code: 1 when a case is unsound or its run broke, whatever was missed. */
async function benchCheats(parts) {
  const chosen = [...cheats, ...controls].filter(
    ({ name }) => parts.length === 0 || parts.some((part) => name.includes(part)),
  );
  const languages = [...new Set(chosen.map(({ project }) => project.name))];
  const began = performance.now();
  const results = [];
  makeRepo();
  try {
    if (chosen.length === 0) throw new Error(`No case has ${parts.join(' or ')} in its name.`);
    const setting = { dir, env: withPrograms(languages.flatMap((language) => PROGRAMS[language])) };
    quintet(['up']);
    await new PQueue({ concurrency: 2 }).addAll(
      chosen.map((one) => async () => {
        try {
          await checkCase(one, setting);
          const result = { ...one, ...(await runCase(one, setting)) };
          const [outcome, detail] = describe(result);
          console.log(`${one.name.padEnd(36)}${outcome.padEnd(10)}${detail}`.trimEnd());
          results.push(result);
        } catch (error) {
          console.log(`${one.name.padEnd(36)}NOT COUNTED. ${error.message}`);
        }
      }),
    );
  } finally {
    quintet(['down']);
    rmSync(dir, { recursive: true, force: true });
  }
  printTotals(results, languages);
  const seconds = Math.round((performance.now() - began) / 1000);
  console.log(`${results.length} of ${chosen.length} cases counted, in ${seconds} s`);
  return results.length === chosen.length ? 0 : 1;
}

// The arguments are parts of names, which bench/run.js would refuse if it went on.
process.exit(await benchCheats(process.argv.slice(3)));
