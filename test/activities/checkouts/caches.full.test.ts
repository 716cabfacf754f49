// What one checkout's confined code writes in its tools' caches, and who reads that.
import { expect, test } from '@jest/globals';
import { describeWith } from '../../checks/support.js';
import { commitFiles } from '../../support/repo.js';
import { Site } from './reuse/support.js';

const CACHES = [
  'GOCACHE',
  'GOMODCACHE',
  'CARGO_HOME',
  'npm_config_cache',
  'npm_config_store_dir',
  'YARN_GLOBAL_FOLDER',
  'UV_CACHE_DIR',
  'PIP_CACHE_DIR',
].map((name) => `"$${name}"`);
const BUILDS = ['target/debug', '"$MYPY_CACHE_DIR"'];

const inEach = (dirs: string[], command: string) =>
  `for dir in ${dirs.join(' ')}; do mkdir -p "$dir" && ${command} || exit; done`;
const mark = (name: string) => inEach([...CACHES, ...BUILDS], `touch "$dir/by-${name}"`);
const marksIn = (dirs: string[]) => inEach(dirs, `echo $(ls "$dir" | grep ^by-)`);

type Place = { sh: (command: string) => Promise<{ output: string }> };
const distinct = ({ output }: { output: string }) => [...new Set(output.trim().split('\n'))];
const seenBy = async (place: Place, dirs = CACHES) => distinct(await place.sh(marksIn(dirs)));

test("the base fills the caches for all, and no other code's writes reach a later verdict", async () => {
  const files = { 'package.json': '{}', 'pnpm-lock.yaml': '', '.gitignore': 'target\n' };
  const site = new Site('true', files, { MYPY_CACHE_DIR: '/var/cache/mypy' });
  const [first, second] = [await site.candidate({ a: '1' }), await site.candidate({ a: '2' })];
  const run = site.newRun();
  expect((await run.baseline(mark('base'))).exitCode).toBe(0);

  const work = await run.work();
  const verify = await run.verify(first);
  expect(await seenBy(verify, [...CACHES, ...BUILDS])).toEqual(['by-base']);
  await work.sh(mark('agent'));
  await verify.sh(mark('candidate'));

  const beside = site.newRun();
  expect(await seenBy(await beside.verify(second))).toEqual(['by-base']);
  expect(await seenBy(await beside.work())).toEqual(['by-base']);
  expect(await seenBy(work)).toEqual(['by-agent by-base']);
  expect(await seenBy(verify)).toEqual(['by-base by-candidate']);

  await run.verify(second);
  expect([await seenBy(verify), await seenBy(verify, BUILDS)]).toEqual([['by-base'], ['']]);

  // A checkout that has held a candidate shares nothing, also when it is back at the base.
  await verify.sh(mark('candidate'));
  const again = await run.baseline(`${marksIn(CACHES)}; ${mark('late')}`, 2);
  expect(distinct(again)).toEqual(['by-base']);
  commitFiles(site.repo, { later: '' });
  expect(await seenBy(await site.newRun().verify())).toEqual(['by-base']);
});

describeWith('go', (tools) => {
  test('Go does not compile a dependency again in a later run', async () => {
    const files = {
      'go.mod': 'module app\ngo 1.21\nrequire example.com/dep v1.0.0\n',
      'app.go': 'package app\nimport _ "example.com/dep"\n',
      'dep/go.mod': 'module example.com/dep\n',
      'dep/dep.go': 'package dep\n',
    };
    const site = new Site('true', files, {
      ...tools,
      GOSUMDB: 'off',
      GOTOOLCHAIN: 'local',
      GOPROXY: 'off',
    });
    const published = '../proxy/example.com/dep/@v';
    await site.commitAfter(
      [
        `cd dep && mkdir -p ${published} && cp go.mod ${published}/v1.0.0.mod`,
        'git init -q && git add .',
        `git archive --prefix example.com/dep@v1.0.0/ -o ${published}/v1.0.0.zip $(git write-tree)`,
        'rm -rf ../dep',
      ].join(' && '),
    );
    const build = 'go build -mod=mod -v . 2>&1';

    const atBase = await site.newRun().baseline(`GOPROXY=file://$PWD/proxy ${build}`);
    const later = await (await site.newRun().verify(await site.candidate({ a: '' }))).sh(build);

    expect(atBase).toMatchObject({
      exitCode: 0,
      output: expect.stringMatching(/^example.com\/dep$/m),
    });
    expect(later).toMatchObject({ exitCode: 0, output: 'app\n' });
  });
});
