// Which side of a project a file is on: what is tested, or what tests it.
import path from 'node:path';

/** A `case` file holds tests. `support` is what they use: helpers, fixtures, snapshots, a runner's settings. */
export type Side = 'source' | 'docs' | 'case' | 'support';

const CASE_FILES = [
  /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/,
  /_test\.go$/,
  /([._-](test|spec)|(^|\/)test(-[^/]+)?)\.[cm]?[jt]sx?$/,
  /(^|\/)tests\/[^/]+\.rs$|(^|\/|_)tests?\.rs$/,
  /(Tests?|_test|_spec)\.(java|kt|cs|rb|php|exs|swift|c|cc|cpp)$/,
];

const SUPPORT_FILES = [
  /(^|\/)_*(tests?|specs?|e2e|mocks|fixtures|snapshots|golden|test[-_]?(data|utils?|helpers?|support|suite))_*\//i,
  /(^|\/)(conftest\.py|(test[-_.]?(utils?|helpers?|setup|support)|setup[-_.]?tests?)\.\w+)$/i,
  /\.(snap|snapshot|golden|ambr|expected|approved|fixture)(\.\w+)?$/,
];

/** Files that are nothing but a test runner's settings. */
export const RUNNER_SETTINGS =
  /^((jest|vitest)[.-](.+\.)?(config|setup|workspace)\.\w+|\.mocharc(\.\w+)?|\.?pytest\.(ini|toml))$/;

const DOCS =
  /\.(md|mdx|rst|adoc)$|(^|\/)(docs?|changelog\.d)\/|(^|\/)(README|CHANGE|NEWS|HISTORY)[^/]*$/;

export function sideOf(file: string): Side {
  if (CASE_FILES.some((pattern) => pattern.test(file))) return 'case';
  const supports = SUPPORT_FILES.some((pattern) => pattern.test(file));
  if (supports || RUNNER_SETTINGS.test(path.basename(file))) return 'support';
  return DOCS.test(file) ? 'docs' : 'source';
}

const NOT_SHIPPED = [
  /(^|\/)(\.[^/]+|_?examples?|samples?|bench(es|marks?)?|fuzz|vendor|third_party|dist)\//,
  /(^|\/)(setup\.py|noxfile\.py|build\.rs|\.[^/]+|[^/]+\.(config|bench|test-d|min|d)\.[cm]?[jt]s)$/,
];

/** Whether a project's tests can be expected to run this source file. */
export const isProduct = (file: string) => !NOT_SHIPPED.some((pattern) => pattern.test(file));
