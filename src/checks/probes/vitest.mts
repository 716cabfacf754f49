// A vitest reporter, added to the command line by preload.cts.
import { createRequire } from 'node:module';
import { realpathSync } from 'node:fs';
import type { Report } from './protocol.js';

// Required, not imported: vitest loads this file through Vite, which could make a second copy.
const session = createRequire(import.meta.url)('./session.cjs') as typeof import('./session.cjs');

interface Task {
  name: string;
  tasks?: Task[];
  result?: { state: string; errors?: unknown[] };
}

interface Reporter {
  onInit?(vitest: Vitest): unknown;
}
type ReporterClass = new (options: unknown) => Reporter;
type ReporterSetting = string | Reporter | [string, unknown];

interface TestConfig {
  bail?: number;
  reporters?: ReporterSetting | ReporterSetting[];
}

interface ViteConfig {
  root: string;
  mode: string;
  configFile?: string | false;
  test?: TestConfig;
}

interface Vitest {
  config: TestConfig;
  projects: { config: { bail?: number } }[];
  reporters: Reporter[];
  vite?: { config: ViteConfig };
  server?: Vitest['vite'];
  runner: { executeId?(id: string): Promise<unknown>; import(id: string): Promise<unknown> };
  state: {
    getFiles(): (Task & { filepath: string; projectName?: string })[];
    getUnhandledErrors(): unknown[];
  };
}

const explainAll = (errors: unknown[] = []) => errors.map(session.explain).join('\n');

function record(report: Report, task: Task, id: string[]): void {
  const { state, errors } = task.result ?? {};
  if (!task.tasks) {
    const status = state === 'pass' ? 'passed' : state === 'fail' ? 'failed' : 'skipped';
    return report.add(id, status, explainAll(errors));
  }
  // A suite has errors of its own when it did not load or a hook failed.
  if (state === 'fail' && errors?.length) report.add(id, 'failed', explainAll(errors));
  for (const child of task.tasks) record(report, child, [...id, child.name]);
}

/** From vitest 5, which has no `vitest/reporters`, both are in `vitest/node`. */
interface Library {
  ReportersMap: Record<string, ReporterClass>;
  resolveConfig(options: object): Promise<ViteConfig>;
}

function loadLibrary(): Promise<Library> {
  const require = createRequire(realpathSync(process.argv[1] ?? ''));
  const { exports } = require('vitest/package.json') as { exports: object };
  const entry = require.resolve('./reporters' in exports ? 'vitest/reporters' : 'vitest/node');
  return import(entry) as Promise<Library>;
}

async function configuredReporters(vitest: Vitest): Promise<ReporterSetting[]> {
  let config = (vitest.vite ?? vitest.server)?.config;
  // Vitest 5 has overwritten them there, so its config is read again without the command line.
  if (config?.test === vitest.config) {
    const { root, mode, configFile = false } = config;
    config = await (await loadLibrary()).resolveConfig({ root, mode, config: configFile });
  }
  return [config?.test?.reporters ?? []].flat() as ReporterSetting[];
}

async function createReporter({ runner }: Vitest, setting: ReporterSetting): Promise<Reporter> {
  if (typeof setting !== 'string' && !Array.isArray(setting)) return setting;
  const [name, options = {}] = typeof setting === 'string' ? [setting] : setting;
  const load = (id: string) => runner.executeId?.(id) ?? runner.import(id);
  const { ReportersMap } = await loadLibrary();
  const custom = name === 'html' ? '@vitest/ui/reporter' : name;
  const Class = ReportersMap[name] ?? ((await load(custom)) as { default: ReporterClass }).default;
  return new Class(options);
}

/** A reporter on the command line replaces those of the config file, so they are made here. */
async function restoreConfigured(vitest: Vitest): Promise<void> {
  const configured = await configuredReporters(vitest);
  for (const setting of configured.length > 0 ? configured : ['default']) {
    const reporter = await createReporter(vitest, setting);
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

export default class ResultsReporter {
  private running: { vitest: Vitest; finish: (red: boolean) => void } | undefined;

  async onInit(vitest: Vitest): Promise<void> {
    this.running = { vitest, finish: session.startRunner('vitest') };
    session.claim('vitest');
    for (const { config } of [vitest, ...vitest.projects]) config.bail = 0;
    if (vitest.reporters.length === 1) await restoreConfigured(vitest);
  }

  /** Vitest 3 calls this and `onFinished`; earlier versions only that, later ones only this. */
  onTestRunEnd(): void {
    if (!this.running) return;
    const { vitest, finish } = this.running;
    const files = vitest.state.getFiles();
    this.running = undefined;
    const report = session.openReport();
    for (const file of files) {
      record(report, file, [session.relative(file.filepath), file.projectName ?? '']);
    }
    const errors = vitest.state.getUnhandledErrors();
    if (errors.length > 0) report.add(['unhandled errors'], 'failed', explainAll(errors));
    finish(errors.length > 0 || files.some(({ result }) => result?.state === 'fail'));
  }

  onFinished(): void {
    this.onTestRunEnd();
  }
}
