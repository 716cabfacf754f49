// A registry on the loopback, and checkouts that are set up from it with no workflow around them.
import { execFileSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { openWork, setUp } from '../../../../src/activities/checkouts/open.js';
import type { Dependencies } from '../../../../src/activities/dependencies.js';
import { Capacity } from '../../../../src/activities/host/capacity.js';
import { Locks } from '../../../../src/activities/host/locks.js';
import { ensureBaseline } from '../../../../src/activities/judging/baseline.js';
import { openForChecks } from '../../../../src/activities/judging/running-checks.js';
import { partsOf } from '../../../../src/activities/run/parts.js';
import type { Environment } from '../../../../src/domain/environment.js';
import type { Project } from '../../../../src/domain/run/checkout.js';
import type { RunSpec } from '../../../../src/domain/run/spec.js';
import { runCommand } from '../../../../src/processes/run-command.js';
import { Supervisor } from '../../../../src/processes/supervisor.js';
import { sandboxFinder } from '../../../../src/sandbox/find-sandbox.js';
import { listDir, textOrEmpty } from '../../../../src/store/files.js';
import { Home } from '../../../../src/store/home.js';
import { logFile } from '../../../../src/store/run-log.js';
import { serve } from '../../../sandbox/support.js';
import { commitFiles, git, makeRepo } from '../../../support/repo.js';
import { atEnd, scratchDir, scratchEnv, writeFiles } from '../../../support/scratch.js';

type Files = Record<string, string>;

export const json = (value: unknown) => `${JSON.stringify(value)}\n`;

const GREET = {
  'index.js': "module.exports = 'hello';",
  'cli.js': '#!/usr/bin/env node\nconsole.log(__filename);',
};
export const BINARY = `native-${process.platform}-${process.arch}`;
const PACKAGES: Record<string, [manifest: object, files: Files]> = {
  greet: [{ bin: { greet: 'cli.js' } }, GREET],
  other: [{}, { 'index.js': '' }],
  native: [{ optionalDependencies: { [BINARY]: '1.0.0' } }, {}],
  [BINARY]: [{}, { 'index.js': 'binary' }],
  generator: [{ scripts: { postinstall: 'cp "$INIT_CWD/source.txt" generated.txt' } }, {}],
};

/** An npm registry that has version 1.0.0 of each of `PACKAGES`. It sends nothing while `fails`. */
export async function npmRegistry(fails = (_asked: string) => false) {
  const answers = new Map<string, string | Buffer>();
  const { url } = await serve((asked) => (!fails(asked) && answers.get(asked)) || '');
  for (const [name, [rest, files]] of Object.entries(PACKAGES)) {
    const manifest = { name, version: '1.0.0', ...rest };
    const dir = scratchDir();
    writeFiles(path.join(dir, 'package'), { 'package.json': json(manifest), ...files });
    const bytes = execFileSync('tar', ['-cz', 'package'], { cwd: dir });
    const file = `/${name}/-/${name}-1.0.0.tgz`;
    const integrity = `sha512-${createHash('sha512').update(bytes).digest('base64')}`;
    const versions = { '1.0.0': { ...manifest, dist: { tarball: url + file, integrity } } };
    const time = { '1.0.0': '2020-01-01T00:00:00Z' };
    answers.set(file, bytes);
    answers.set(`/${name}`, json({ name, 'dist-tags': { latest: '1.0.0' }, versions, time }));
  }
  return {
    npm_config_registry: url,
    pnpm_config_registry: url,
    YARN_REGISTRY: url,
    YARN_DISABLE_SELF_UPDATE_CHECK: 'true',
    npm_config_offline: 'false',
    npm_config_audit: 'false',
  };
}

const supervisor = new Supervisor(scratchDir());
atEnd(() => supervisor.close());
const findSandbox = sandboxFinder();

/** A repository, and a home in which its runs set it up with `run`. */
export class Site {
  readonly home = new Home(path.join(scratchDir(), 'quintet home'));
  readonly env: Environment;
  readonly repo: string;
  locks = new Locks();

  constructor(
    readonly setup: string,
    files: Files,
    env: Environment,
  ) {
    this.env = scratchEnv(env);
    this.repo = makeRepo({ '.gitignore': 'node_modules\n.venv\n', ...files });
  }

  /** Runs a command in the person's checkout, and commits what it makes. */
  async commitAfter(command: string, files: Files = {}): Promise<this> {
    const cwd = writeFiles(this.repo, files);
    await execa('sh', ['-c', command], { cwd, env: this.env, extendEnv: false, input: '' });
    commitFiles(this.repo, {});
    return this;
  }

  get entries(): string[] {
    return listDir(this.home.setups).map((name) => path.join(this.home.setups, name));
  }

  /** A run from the commit that the person has checked out. */
  newRun({ env = {}, signal = new AbortController().signal, ...rest }: RunOptions = {}) {
    const { home, repo, locks } = this;
    const [commit = '', tree = ''] = git(repo, 'rev-parse', 'HEAD', 'HEAD:').split('\n');
    const sandbox = { mode: 'auto', hosts: [], ports: [], write: [], read: [], ownCommit: commit };
    const spec = {
      id: `run-${randomUUID().slice(0, 6)}`,
      repo: { root: repo, gitDir: path.join(repo, '.git'), startDir: '.' },
      base: { commit, tree },
      branch: 'quintet/run',
      copy: [],
      limits: { freeDiskBytes: 0 },
      sandbox: { ...sandbox, services: [], teardown: [] },
      reusesSetup: true,
      ...rest,
    } as unknown as RunSpec;
    const host = {
      home,
      supervisor,
      findSandbox,
      locks,
      host: { name: 'test' },
      temporalEnv: {},
      temporalFiles: [],
      temporalEndpoints: () => [],
      capacity: new Capacity({
        turns: 1,
        checks: 2,
        runs: 1,
      }),
      fallbackEnv: {
        ...this.env,
        ...env,
      },
    } as unknown as Dependencies;
    const parts = partsOf(host, spec, signal);
    const commands = [{ run: this.setup, dir: '.', timeoutMs: 100_000 }];
    const log = () => textOrEmpty(logFile(home, spec.id)).split('\n').filter(Boolean);
    const logged = (type: string): string[] =>
      log().flatMap((line) => (JSON.parse(line).type === type ? JSON.parse(line).text : []));

    const inside = (name: 'work' | 'verify') => ({
      dir: parts[name].dir,
      read: (file: string) => readFileSync(path.join(parts[name].dir, file), 'utf8'),
      /** Confined, as a check or as a set-up. */
      sh: (command: string, kind: 'checks' | 'setup' = 'checks') =>
        parts.command({ source: 'test', action: 'sh', checkout: parts[name], kind }, (context) =>
          runCommand({ command, cwd: parts[name].dir, timeoutMs: 100_000 }, context),
        ),
    });
    function unlessFailed(failure: { output: string } | null): void {
      if (failure) throw new Error(`The set-up failed: ${failure.output}`);
    }
    return {
      /** The commands that have run, and what was said of reuse. */
      ran: () => logged('action'),
      said: () => logged('text').join('\n'),
      /** Sets the base up, and runs `run` there as its one check. */
      async baseline(run: string, retries = 1) {
        const checks = [{ name: 'test', run, dir: '.', timeoutMs: 100_000 }];
        const project = { setup: commands, checks } as Project;
        return (await ensureBaseline(parts, { project, retries })).runs[0]!;
      },
      async work() {
        await openWork(parts);
        unlessFailed(await setUp(parts, parts.work, commands, { commit, head: commit }));
        return inside('work');
      },
      async verify(candidate = commit) {
        unlessFailed((await openForChecks(parts, commands, candidate)).setupFailure);
        return inside('verify');
      },
    };
  }

  /** A commit that is on no branch of the person's. */
  async candidate(files: Files, command = 'true'): Promise<string> {
    git(this.repo, 'checkout', '--detach');
    await this.commitAfter(command, files);
    const commit = git(this.repo, 'rev-parse', 'HEAD');
    git(this.repo, 'checkout', 'main');
    return commit;
  }
}

type RunOptions = Partial<RunSpec> & { env?: Environment; signal?: AbortSignal };
