import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { contains } from '../../src/domain/paths.js';
import { parseConfig } from '../../src/request/files/config-file.js';
import { allowingLine, type Denial, explainDenials } from '../../src/domain/sandbox/denial.js';
import { getsFurther, mayBeHindered } from '../../src/domain/sandbox/fallback.js';
import { sandboxLines, sandboxStatus } from '../../src/domain/sandbox/status.js';
import type { CheckRun, TestResult } from '../../src/domain/verdicts/check.js';
import { profileFor } from '../../src/sandbox/macos/profile.js';
import { programName, programNeeds } from '../../src/sandbox/needs/agent-program.js';
import { manifestsAmong, registriesOf } from '../../src/sandbox/needs/registries.js';
import { portsInNetstat } from '../../src/sandbox/network/listening.js';
import { denialOf, mayResolve } from '../../src/sandbox/network/reach.js';
import { type NetworkRules, ruleFor, rulesOf } from '../../src/sandbox/policy.js';
import { scratchEnv, scratchDir, writeFiles } from '../support/scratch.js';

const asGiven = (file: string) => file;

describe('files', () => {
  const file = fc
    .array(fc.constantFrom('a', 'ab', 'b'), { minLength: 1, maxLength: 3 })
    .map((names) => `/${names.join('/')}`);
  const list = fc.array(file, { maxLength: 4 });

  test('the longest path decides, and of equal ones the most open', () => {
    fc.assert(
      fc.property(fc.record({ write: list, read: list, hide: list }), file, (files, asked) => {
        const above = Object.values(files)
          .flat()
          .filter((dir) => contains(dir, asked));
        const [longest = ''] = above.toSorted((one, other) => other.length - one.length);
        const expected = (['write', 'read', 'hide'] as const).find((it) =>
          files[it].includes(longest),
        );
        expect(ruleFor(rulesOf(files, asGiven), asked).access).toBe(expected ?? 'read');
      }),
    );
  });

  test('a folder does not hold another whose name starts alike', () => {
    expect([contains('/a', '/ab'), contains('/a', '/a/b'), contains('/', '/a')]).toEqual([
      false,
      true,
      true,
    ]);
  });
});

// No connection is made here: these are addresses as text.
describe('the proxy', () => {
  const none: NetworkRules = { hosts: [], anyPublicHost: false, ports: [], closed: [] };
  const machine = {
    addresses: ['192.0.2.10'],
    closed: [
      { host: 'localhost', port: 7233, addresses: ['127.0.0.1'] },
      { host: 'temporal', port: 7233, addresses: ['198.51.100.7'] },
    ],
  };
  const verdict = (
    rules: Partial<NetworkRules>,
    host: string,
    port: number,
    ...addresses: string[]
  ) => {
    const denial = denialOf({ ...none, ...rules }, { host, port, addresses }, machine);
    return denial ? `${denial.kind} ${denial.allow ?? 'never'}` : 'allowed';
  };
  const any = { anyPublicHost: true };

  test.each([
    [{}, 'a.test', 443, ['203.0.113.1'], 'hosts a.test'],
    [{ hosts: ['a.test'] }, 'a.test', 443, ['203.0.113.1'], 'allowed'],
    [{ hosts: ['A.test'] }, 'a.test', 443, ['10.0.0.1'], 'allowed'],
    [{ hosts: ['a.test:8443'] }, 'a.test', 443, ['203.0.113.1'], 'hosts a.test'],
    [{ hosts: ['*.a.test'] }, 'x.a.test', 443, ['203.0.113.1'], 'allowed'],
    [{ hosts: ['*.a.test'] }, 'xa.test', 443, ['203.0.113.1'], 'hosts xa.test'],
    [{ hosts: ['a.test'] }, 'a.test', 8080, ['127.0.0.1'], 'ports 8080'],
    [{ hosts: ['a.test:8080'] }, 'a.test', 8080, ['127.0.0.1'], 'allowed'],
    [{ ports: [5432] }, 'localhost', 5432, ['::1', '127.0.0.1'], 'allowed'],
    [any, 'a.test', 443, ['203.0.113.1'], 'allowed'],
    [any, 'a.test', 443, ['203.0.113.1', '10.0.0.1'], 'hosts a.test'],
    [any, 'a.test', 8080, ['192.0.2.10'], 'ports 8080'],
    [any, 'a.test', 8080, ['::ffff:7f00:1'], 'ports 8080'],
    [any, 'ui.test', 8080, ['198.51.100.7'], 'hosts never'],
    [any, 'temporal', 7233, [], 'hosts never'],
  ])('with %j, %s:%d at %j is %s', (rules, host, port, addresses, expected) => {
    expect(verdict(rules, host, port, ...addresses)).toBe(expected);
  });

  test('nothing that is named opens Temporal, by any address', () => {
    const address = fc.oneof(
      fc.constantFrom('::1', '::', '0.0.0.0', '::ffff:127.0.0.1', '192.0.2.10', '198.51.100.7'),
      fc.ipV4().map((each) => each.replace(/^\d+/, '127')),
    );
    fc.assert(
      fc.property(fc.domain(), address, fc.boolean(), (host, at, anyPublicHost) => {
        const rules = { hosts: [host, `${host}:7233`], ports: [7233], anyPublicHost };
        expect(verdict(rules, host, 7233, '203.0.113.1', at)).toMatch(/never$/);
      }),
    );
  });

  test('a name that is not allowed is not even resolved', () => {
    const to = { host: 'secret.a.test', port: 443 };
    expect([none, { ...none, hosts: ['*.a.test'] }].map((it) => mayResolve(it, to))).toEqual([
      false,
      true,
    ]);
  });
});

describe('a denial', () => {
  test('is told with the line that allows it, unless it is of something of Quintet', () => {
    const denials: Denial[] = [
      { kind: 'write', target: '~/.cache/tool/x', allow: '~/.cache/tool' },
      { kind: 'ports', target: '5432', allow: '5432' },
      { kind: 'ports', target: '7233' },
    ];
    expect(explainDenials(denials)).toMatch(
      /^The sandbox denied writing ~\/.cache\/tool\/x.*port 5432.*: sandbox: \{ write: \[~\/.cache\/tool\], ports: \[5432\] \}$/,
    );
    expect(explainDenials(denials.slice(2))).toBe(
      'The sandbox denied reaching port 7233 of this machine.',
    );
  });

  test('has a line that the configuration takes, whatever the path', () => {
    fc.assert(
      fc.property(fc.string(), (name) => {
        const allow = `/${name}`;
        const line = allowingLine([{ kind: 'read', target: allow, allow }]);
        expect(parseConfig(line, 'quintet.yaml').sandbox.read).toEqual([allow]);
      }),
    );
  });
});

test.each([
  ['sandbox: { mode: on }', /sandbox\.mode.*auto/],
  ['sandbox: { hosts: ["https://a.test"] }', /sandbox\.hosts.*such as api\.example\.com/],
  ['sandbox: { ports: [70000] }', /sandbox\.ports.*1 to 65535/],
  ['sandbox: { write: [cache] }', /sandbox\.write.*starts with \/ or ~\//],
  ['agents: { mine: { type: claude, sandbox: false } }', /sandbox/],
])('%s is refused', (text, message) => {
  expect(() => parseConfig(text, 'quintet.yaml')).toThrow(message);
});

test('the sandbox is suspected for a red base, or for skipped tests after a denial', () => {
  const run = (exitCode: number, ...statuses: TestResult['status'][]): CheckRun => ({
    exitCode,
    timedOut: false,
    output: '',
    tests: statuses.map((status, at) => ({ id: `t${at}`, status })),
  });
  const denials: Denial[] = [{ kind: 'ports', target: '5432' }];
  const skipping = run(0, 'passed', 'skipped');

  expect([run(1), { ...run(0, 'passed'), denials }, skipping].map(mayBeHindered)).toEqual([
    true,
    false,
    true,
  ]);
  expect(mayBeHindered({ ...run(1), problems: [{ id: 'a.js: unused', line: 1 }] })).toBe(false);
  expect(getsFurther(run(0, 'passed', 'passed'), skipping)).toBe(true);
  expect(getsFurther(run(1, 'passed', 'failed'), run(1, 'failed', 'failed'))).toBe(true);
  expect(getsFurther(run(1, 'passed', 'failed'), run(1, 'failed', 'passed'))).toBe(false);
});

test('the status says why each thing is not confined', () => {
  const command: [string] = ['agent'];
  const status = sandboxStatus(
    [
      ['planner', { type: 'acp', name: 'a', command }],
      ['implementer', { type: 'command', name: 'b', command }],
      ['reviewer', { type: 'command', name: 'c', command, sandbox: true }],
    ],
    false,
    { mode: 'auto', outside: { hooks: 'they need it' } },
  );
  expect(sandboxLines(status)).toEqual([
    'Confined: setup, checks, planner, reviewer',
    'Not confined: hooks (they need it)',
    'Not confined: implementer (a command agent opts in with agents.b.sandbox: true)',
  ]);
});

test("registries are those of the project's languages, and the user's mirrors", () => {
  const env = scratchEnv({ GOPROXY: 'https://go.mirror.test,direct' });
  writeFiles(env.HOME!, {
    '.npmrc': '@acme:registry=https://me:pw@npm.acme.test:8443/\nhome=https://no.test',
  });
  const root = writeFiles(scratchDir(), { '.npmrc': '# registry=https://old.test' });

  const names = manifestsAmong(['web/package.json', 'go.mod', 'README.md']);
  const { all, forChecks } = registriesOf(names, root, env);

  expect(forChecks).toEqual(['proxy.golang.org', 'sum.golang.org', 'go.mirror.test']);
  expect(all.filter((host) => !/npmjs|yarnpkg/.test(host))).toEqual([
    'npm.acme.test:8443',
    ...forChecks,
  ]);
});

test.each([
  [['opencode', 'acp'], 'opencode'],
  [['npx', '-y', '@google/gemini-cli@latest', '--acp'], 'gemini'],
  [['/opt/bin/claude-code-acp'], 'claude'],
  [['node', '/opt/ssh.mjs'], ''],
  [['sh', '..'], ''],
])('the state of %j is in folders named "%s"', (command, name) => {
  expect(programName(command)).toBe(name);
});

test("an agent's model is found in its variables and its settings", () => {
  const env = scratchEnv({ OLLAMA_HOST: 'localhost:11434', DATABASE_URL: 'http://localhost:1' });
  const settings = '{"baseURL": "http://127.0.0.1:1234/v1", "$schema": "https://no.test/a"}';
  writeFiles(env.HOME!, { '.config/opencode/opencode.json': settings });

  expect(programNeeds(['opencode'], env).hosts).toEqual(['localhost:11434', '127.0.0.1:1234']);
});

test("a launcher's folders are not the agent's to write", () => {
  const env = scratchEnv();
  const PATH = `${env.HOME}/.tools/shims`;

  expect(programName(['mise', 'exec', '--', 'gemini'])).toBe('gemini');
  expect(programNeeds(['tools', 'agent'], { ...env, PATH }).state).not.toContain(
    `${env.HOME}/.tools`,
  );
});

test('an agent that is installed beside its state cannot write its own program', () => {
  const env = scratchEnv();
  const own = writeFiles(`${env.HOME}/.opencode`, { 'bin/opencode': '#!/bin/sh\n' });

  const { state, read } = programNeeds(['opencode'], { ...env, PATH: `${own}/bin` });

  const rules = rulesOf({ write: state, read, hide: [] });
  expect(['log', 'bin/opencode'].map((it) => ruleFor(rules, `${own}/${it}`).access)).toEqual([
    'write',
    'read',
  ]);
});

describe("macOS's profile, as text", () => {
  const files = { hide: ['/Users/a/home'], write: ['/Users/a/home/run/work'], read: [] };
  const { profile, paths } = profileFor({
    rules: rulesOf(files, asGiven),
    sockets: ['/private/tmp/tools'],
    closedPorts: [7233],
  });
  const at = (text: string) => profile.split('\n').indexOf(text);

  test('denies by default, and has each exception after the rule that it overrides', () => {
    const order = [
      '(deny default)',
      '(allow network-outbound (remote ip "localhost:*"))',
      '(deny network-outbound (remote ip "localhost:7233"))',
      '(deny file-read-data (subpath (param "P0")))',
      '(allow file-read-data file-write* (subpath (param "P1")))',
      '(deny file-write-unlink (literal (param "P1")))',
      '(allow network-outbound (remote unix-socket (path-literal (param "P2"))))',
    ].map(at);
    expect(order).not.toContain(-1);
    expect(order).toEqual(order.toSorted((one, other) => one - other));
    expect(paths).toEqual(['/Users/a/home', '/Users/a/home/run/work', '/private/tmp/tools']);
    expect(profile).not.toMatch(/remote ip "\*|SecurityServer|appleevent/);
    expect(profile.split('(').length).toBe(profile.split(')').length);
  });

  test('is the same whatever the paths', () => {
    fc.assert(
      fc.property(fc.string(), (name) => {
        const odd = { hide: [`/${name}`], write: [`/${name}/work`], read: [] };
        const given = { rules: rulesOf(odd, asGiven), sockets: [name], closedPorts: [7233] };
        expect(profileFor(given).profile).toBe(profile);
      }),
    );
  });

  test('closes the ports that netstat shows as listening', () => {
    const table = [
      'Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)',
      'tcp4       0      0  127.0.0.1.7233         *.*                    LISTEN',
      'tcp46      0      0  *.8080                 *.*                    LISTEN',
      'tcp6       0      0  ::1.5432               *.*                    LISTEN',
      'tcp4       0      0  127.0.0.1.50000        127.0.0.1.7233         ESTABLISHED',
    ];
    expect(portsInNetstat(table.join('\n'))).toEqual([7233, 8080, 5432]);
  });
});
