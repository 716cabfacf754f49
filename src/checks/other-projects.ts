// Projects of kinds that get no checks. Their tests are named, so that they are not silently left out.
import path from 'node:path';
import { globSync } from 'tinyglobby';
import type { Check } from '../domain/verdicts/check.js';
import type { LeftOut } from '../domain/verdicts/tests-run.js';
import { trace } from './definitions/trace.js';
import { isInside } from './files.js';

/** The usual command, what shows that a check runs it, and the project's manifest, sources and tests. */
const KINDS: [command: string, runs: RegExp, manifest: string, sources: RegExp, tests: string][] = [
  [
    'python manage.py test',
    /manage\.py|\b(pytest|tox|unittest)\b/,
    'manage.py',
    /\.py$/,
    '**/{tests.py,test_*.py}',
  ],
  ['mvn test', /\bmvnw?\b/, 'pom.xml', /\.(java|kt|scala)$/, '**/src/test/**'],
  ['gradle test', /\bgradlew?\b/, 'build.gradle{,.kts}', /\.(java|kt|groovy)$/, '**/src/test/**'],
  ['bundle exec rake', /\b(rake|rspec|rails|ruby)\b/, 'Gemfile', /\.rb$/, '{spec,test}/**/*.rb'],
  ['dotnet test', /\bdotnet\b/, '*.{sln,slnx,csproj,fsproj}', /\.(cs|fs)$/, '**/*Test*.{cs,fs}'],
  ['composer test', /\b(composer|phpunit|pest|php)\b/, 'composer.json', /\.php$/, '**/*Test.php'],
  ['mix test', /\bmix\b/, 'mix.exs', /\.exs?$/, 'test/**/*_test.exs'],
  ['swift test', /\b(swift|xcodebuild)\b/, 'Package.swift', /\.swift$/, 'Tests/**/*.swift'],
  ['dart test', /\b(dart|flutter)\b/, 'pubspec.yaml', /\.dart$/, 'test/**/*_test.dart'],
];

/** Those in `folders` whose sources are among the `changed` files, and whose tests no check runs. */
export function otherProjects(root: string, folders: string[], changed: string[], checks: Check[]) {
  const has = (dir: string, pattern: string) =>
    globSync(pattern, { cwd: path.join(root, dir), ignore: ['**/{node_modules,vendor}/**'] })
      .length > 0;
  return KINDS.flatMap(([command, runs, manifest, sources, tests]): LeftOut[] => {
    const files = changed.filter((file) => sources.test(file)).map((file) => path.join(root, file));
    const dir = folders.find(
      (each) =>
        files.some((file) => isInside(path.join(root, each), file)) &&
        has(each, manifest) &&
        has(each, tests),
    );
    const isRun = (check: Check) =>
      trace(root, check.dir, check.run).commands.some((words) => runs.test(words.join(' ')));
    return dir === undefined || checks.some(isRun) ? [] : [{ dir, command, why: 'unknown' }];
  });
}
