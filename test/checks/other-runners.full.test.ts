import path from 'node:path';
import { expect, test } from '@jest/globals';
import { TEST_CACHE } from '../../scripts/release.js';
import { writeFiles } from '../support/scratch.js';
import { check, checkout, describeWith, messageOfTest, run, statuses } from './support.js';

describeWith('pytest', (env) => {
  const files = {
    'pytest.ini': '[pytest]\naddopts = -x\ntestpaths = tests',
    'inner.py': 'def test_inner(): pass',
    'tests/test_broken.py': 'import nothing_like_it',
    'tests/test_a.py': `
import os, subprocess, sys, pytest
def test_fails(): assert 1 == 2, "one is not two"
class TestSums:
    @pytest.mark.parametrize("n", [1, 2])
    def test_adds(self, n): pass
@pytest.mark.skip
def test_waits(): pass
@pytest.fixture
def dirty():
    yield
    raise RuntimeError()
def test_teardown(dirty): pass
def test_starts_runners():
    assert "quintet-check-" not in str(os.environ)
    subprocess.run([sys.executable, "-m", "pytest", "inner.py"], check=True)
    assert pytest.main(["inner.py"]) == 0
`,
  };

  test('runs everything, also when a script sets PYTHONPATH', async () => {
    const result = await run(checkout(files), 'PYTHONPATH=src pytest --maxfail=1', env);
    expect(statuses(result)).toEqual({
      'tests/test_broken.py': 'failed',
      'tests/test_a.py::test_fails': 'failed',
      'tests/test_a.py::TestSums::test_adds[1]': 'passed',
      'tests/test_a.py::TestSums::test_adds[2]': 'passed',
      'tests/test_a.py::test_waits': 'skipped',
      'tests/test_a.py::test_teardown': 'failed',
      'tests/test_a.py::test_starts_runners': 'passed',
    });
    expect(result).toMatchObject({ exitCode: 1, onlyTestsFailed: true });
    expect(result.output).toContain('one is not two');
    expect(messageOfTest(result, 'tests/test_a.py::test_fails')).toContain('one is not two');
  });

  test('no tests are an empty list', async () => {
    expect(await run(checkout({ 'a.py': '' }), 'pytest', env)).toMatchObject({
      exitCode: 5,
      tests: [],
    });
  });

  test('its JUnit file is read', async () => {
    const junit = check('pytest --junitxml=out/a.xml -k "fails or waits"', { junit: 'out/a.xml' });
    expect(statuses(await run(checkout(files), junit, env))).toEqual({
      'pytest > tests.test_broken': 'failed',
      'pytest > tests.test_a > test_fails': 'failed',
      'pytest > tests.test_a > test_waits': 'skipped',
    });
  });
});

describeWith('go', (tools) => {
  // Kept between runs, because compiling the standard library takes most of a minute.
  const GOCACHE = path.join(TEST_CACHE, 'go');
  const env = { ...tools, GOCACHE, GOPROXY: 'off', GOTOOLCHAIN: 'local', CGO_ENABLED: '0' };
  const module = {
    'go.mod': 'module example.test/m\ngo 1.19\n',
    '.config/go/telemetry/mode': 'off',
    'lib/lib.go': 'package lib',
  };
  const go = (files: Record<string, string>, command: string) => {
    const root = checkout({ ...module, ...files });
    return run(root, command, { ...env, XDG_CONFIG_HOME: `${root}/.config` });
  };

  test('tests, subtests, a crash and a package that does not compile', async () => {
    const result = await go(
      {
        'a/a_test.go': `package a
import ("os"; "strings"; "testing")
func TestFails(t *testing.T) {
  t.Run("bad", func(t *testing.T) { t.Fatal("one is not two") })
  t.Run("good", func(t *testing.T) { t.Log("chatter") })
}
func TestWaits(t *testing.T) { t.Skip() }
func TestSeesNoProbe(t *testing.T) {
  if strings.Contains(strings.Join(os.Environ(), ""), "quintet-check-") { t.Fail() }
}`,
        'broken/b_test.go': 'package broken\nvar x int = "text"',
        'exits/e_test.go': `package exits
import ("os"; "testing")
func TestExits(t *testing.T) { os.Exit(3) }`,
      },
      'go test -vet=off -failfast ./...',
    );
    expect(statuses(result)).toEqual({
      'example.test/m/a > TestFails/bad': 'failed',
      'example.test/m/a > TestFails/good': 'passed',
      'example.test/m/a > TestWaits': 'skipped',
      'example.test/m/a > TestSeesNoProbe': 'passed',
      'example.test/m/broken': 'failed',
      'example.test/m/exits > TestExits': 'failed',
    });
    expect(result).toMatchObject({ exitCode: 1, onlyTestsFailed: false });
    expect(result.output).toMatch(/a_test.go:4: one is not two/);
    expect(result.output).toContain('cannot use "text"');
    expect(result.output).not.toMatch(/"Action"|chatter/);
  });

  test.each([
    ['t.Fail()', true],
    ['panic("the tests after it do not run")', false],
  ])('a test that calls %s accounts for the exit: %s', async (call, onlyTestsFailed) => {
    const files = {
      'a/a_test.go': `package a\nimport "testing"\nfunc TestA(t *testing.T) { ${call} }`,
    };
    expect(await go(files, 'go test -vet=off ./...')).toMatchObject({
      exitCode: 1,
      onlyTestsFailed,
    });
  });

  test('a test in which the code exits with 0 has not passed', async () => {
    const files = {
      'a/a_test.go':
        'package a\nimport ("syscall"; "testing")\nfunc TestA(t *testing.T) { syscall.Exit(0) }',
    };
    const result = await go(files, 'go test -vet=off ./a');
    expect(statuses(result)).toEqual({ 'example.test/m/a > TestA': 'failed' });
    expect(result.unreported).toMatch(/ended before/);
  });

  test('no result comes from the cache', async () => {
    const files = { 'a/a_test.go': 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}' };
    const { output } = await go(files, 'go test -vet=off ./a && go test -vet=off ./a');
    expect(output).toMatch(/^(ok\s+example.test\/m\/a\s+[\d.]+s\n){2}$/);
  });

  test('no tests are an empty list, and other commands are left alone', async () => {
    expect(await go({}, 'go test -vet=off ./...')).toMatchObject({ exitCode: 0, tests: [] });
    expect(await go({}, 'go list ./...')).toMatchObject({
      output: 'example.test/m/lib\n',
      tests: null,
    });
  });
});

describeWith('cargo', (env) => {
  test('unit, integration and doc tests, a crash, and then a compile error', async () => {
    const root = checkout({
      'Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"',
      'src/lib.rs': `
/// \`\`\`
/// sums::add();
/// \`\`\`
pub fn add() {}
#[test] fn fails() { println!("test fake ... ok"); panic!("one is not two") }
#[test] #[should_panic] fn panics() { panic!() }
#[test] #[ignore = "later"] fn waits() {}`,
      'tests/it.rs': '#[test] fn adds() {}',
      'tests/crash.rs': '#[test] fn aborts() { std::process::abort() }',
    });
    const result = await run(root, 'cargo test -q --offline -- --test-threads=1', env);
    expect(statuses(result)).toEqual({
      'sums > src/lib.rs > fails': 'failed',
      'sums > src/lib.rs > panics': 'passed',
      'sums > src/lib.rs > waits': 'skipped',
      'crash > tests/crash.rs > aborts': 'failed',
      'it > tests/it.rs > adds': 'passed',
      'sums > doc > src/lib.rs - add': 'passed',
    });
    expect(result).toMatchObject({ exitCode: 101, onlyTestsFailed: false });
    expect(messageOfTest(result, 'sums > src/lib.rs > fails')).toContain('one is not two');

    const whole = await run(root, 'cargo test --offline --lib', {
      ...env,
      CARGO_TERM_QUIET: 'true',
    });
    expect(whole).toMatchObject({ exitCode: 101, onlyTestsFailed: true, tests: { length: 3 } });

    writeFiles(root, { 'src/lib.rs': 'pub fn add() -> u8 { "text" }' });
    const broken = await run(root, 'cargo test --offline', env);
    expect(statuses(broken)).toEqual({ sums: 'failed' });
    expect(broken.onlyTestsFailed).toBe(false);
    expect(messageOfTest(broken, 'sums')).toContain('mismatched types');
  });
});
