const DEPENDENCY_FILES = [
  /(^|\/)(package\.(json5?|yaml)|package-lock\.json|npm-shrinkwrap\.json|\.npmrc)$/,
  /(^|\/)(pnpm-(lock|workspace)\.yaml|\.pnpmfile\.[cm]js)$/,
  /(^|\/)(yarn\.lock|\.yarnrc(\.yml)?|\.yarn\/(releases|plugins)\/.+)$/,
  /(^|\/)(bun\.lockb?|bunfig\.toml|patches\/.+\.patch)$/,
  /(^|\/)(pyproject\.toml|uv\.(lock|toml)|poetry\.lock|Pipfile(\.lock)?|setup\.(py|cfg))$/,
  /(^|\/)((requirements|constraints)[^/]*\.(txt|in)|requirements\/[^/]+\.(txt|in))$/,
  /(^|\/)(Cargo\.(toml|lock)|\.cargo\/config(\.toml)?|rust-toolchain(\.toml)?)$/,
  /(^|\/)go\.(mod|sum|work|work\.sum)$/,
  /(^|\/)(Gemfile(\.lock)?|composer\.(json|lock)|\.python-version)$/,
];

/** Whether a change to this path calls for running set-up again. */
export function isDependencyFile(path: string): boolean {
  return DEPENDENCY_FILES.some((pattern) => pattern.test(path));
}
