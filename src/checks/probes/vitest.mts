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

interface Vitest {
  config: { bail?: number };
  projects: { config: { bail?: number } }[];
  reporters: Reporter[];
  vite?: { config: { test?: { reporters?: ReporterSetting | ReporterSetting[] } } };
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

async function createReporter({ runner }: Vitest, setting: ReporterSetting): Promise<Reporter> {
  if (typeof setting !== 'string' && !Array.isArray(setting)) return setting;
  const [name, options = {}] = typeof setting === 'string' ? [setting] : setting;
  const builtIn = createRequire(realpathSync(process.argv[1] ?? '')).resolve('vitest/reporters');
  const load = (id: string) => runner.executeId?.(id) ?? runner.import(id);
  const { ReportersMap } = (await import(builtIn)) as {
    ReportersMap: Record<string, ReporterClass>;
  };
  const custom = name === 'html' ? '@vitest/ui/reporter' : name;
  const Class = ReportersMap[name] ?? ((await load(custom)) as { default: ReporterClass }).default;
  return new Class(options);
}

/** A reporter on the command line replaces those of the config file, so they are made here. */
async function restoreConfigured(vitest: Vitest): Promise<void> {
  const configured = [(vitest.vite ?? vitest.server)?.config.test?.reporters ?? []].flat();
  for (const setting of configured.length > 0 ? configured : ['default']) {
    const reporter = await createReporter(vitest, setting as ReporterSetting);
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

export default class ResultsReporter {
  private vitest: Vitest | undefined;

  async onInit(vitest: Vitest): Promise<void> {
    this.vitest = vitest;
    session.claim('vitest');
    for (const { config } of [vitest, ...vitest.projects]) config.bail = 0;
    if (vitest.reporters.length === 1) await restoreConfigured(vitest);
  }

  /** Vitest 3 calls this and `onFinished`; earlier versions only that, later ones only this. */
  onTestRunEnd(): void {
    if (!this.vitest) return;
    const { state } = this.vitest;
    this.vitest = undefined;
    const report = session.openReport();
    for (const file of state.getFiles()) {
      record(report, file, [session.relative(file.filepath), file.projectName ?? '']);
    }
    const errors = state.getUnhandledErrors();
    if (errors.length > 0) report.add(['unhandled errors'], 'failed', explainAll(errors));
  }

  onFinished(): void {
    this.onTestRunEnd();
  }
}
