import { runEnvironment } from '../domain/environment.js';
import { InputError, messageOf, QuintetError } from '../domain/errors.js';
import type { DemoOptions } from '../request/setup/demo.js';
import type { Diagnosis } from '../request/setup/diagnosis.js';
import { requireAnswer, type ServiceProblem, serviceProblems } from '../local/health/problems.js';
import { isWatched } from '../local/records.js';
import {
  ensureServices,
  inspectServices,
  killHungServices,
  stopServices,
} from '../local/services.js';
import type { Home } from '../store/home.js';
import type { Backend } from './backend.js';
import { requirePerson } from './control/deciding.js';

const NO_TEMPORAL = 'Its CLI is not here yet. The first run installs it.';
const NO_WATCHDOG: Diagnosis = {
  name: 'watchdog',
  level: 'note',
  detail:
    'Not running, so a service that dies stays dead. `quintet up` starts it, unless QUINTET_WATCHDOG is off.',
};

/** What belongs to this machine and its home, and to no one run. */
export class Machine {
  constructor(private readonly backend: Backend) {}

  get home(): Home {
    return this.backend.options.home;
  }

  /** Starts or repairs the embedded server and worker. With a server of your own, only connects. */
  async up() {
    if (this.backend.embedded) {
      await killHungServices(this.backend.options);
      return ensureServices(this.backend.options);
    }
    await this.backend.connect('server');
    const { address } = (await this.backend.target()).connectionOptions;
    return { address, uiUrl: null, serverPid: null, workerPid: null };
  }

  /** Stops them. Runs stand still, and lose nothing. */
  down() {
    requirePerson(this.backend);
    return stopServices(this.backend.options);
  }

  /** With `wanted`, has the services start at each login, or no longer. Says whether they do. */
  async atLogin(wanted?: boolean) {
    const login = await import('../local/login/at-login.js');
    const { options } = this.backend;
    if (wanted === undefined) return login.atLogin(options);
    requirePerson(this.backend);
    if (!wanted) return login.stopStartingAtLogin(options);
    if (!this.backend.embedded) {
      throw new InputError(
        '--at-login starts the embedded services.',
        'With a server of your own, run `quintet worker` as a service.',
      );
    }
    await this.up();
    return login.startAtLogin(options);
  }

  /** Throws under an agent, a check or a hook. Every decision asks this too. */
  requirePerson(): void {
    requirePerson(this.backend);
  }

  /** True when it is known that runs cannot move. */
  lacksWorker(): boolean {
    return this.backend.embedded && inspectServices(this.home).worker !== 'up';
  }

  /** The embedded services that are dead, hang or keep failing. Takes five seconds when one hangs. */
  async problems(): Promise<ServiceProblem[]> {
    return this.backend.embedded ? serviceProblems(this.home) : [];
  }

  /** Throws when the embedded server hangs. Other calls wait until it is replaced. */
  async requireAnswer(): Promise<void> {
    if (this.backend.embedded) await requireAnswer(this.home);
  }

  /** A run's page in the Temporal UI. For an outside server, QUINTET_UI_URL says where that is. */
  linkTo(id: string): string | undefined {
    const page = this.backend.workflowsPage();
    return page && `${page}/${id}`;
  }

  /** Saved preferences and open proposals. Only a person may change them. */
  async memory(use: 'read' | 'change') {
    if (use === 'change') requirePerson(this.backend);
    const { Memory } = await import('../memory/memory.js');
    return new Memory(this.home);
  }

  /** What names the project of this folder in memory, when it is in a repository. */
  async project(): Promise<string | undefined> {
    const { locateRepository } = await import('../request/repository/local.js');
    const env = runEnvironment(this.backend.options.env);
    return (await locateRepository(process.cwd(), env).catch(() => undefined))?.gitDir;
  }

  /** A request for a run on a new sample repository. */
  async demo(options: DemoOptions) {
    const { demoRequest } = await import('../request/setup/demo.js');
    return demoRequest(this.home, runEnvironment(this.backend.options.env), options);
  }

  async init(repo = '.') {
    const { writeConfig } = await import('../request/setup/init.js');
    return writeConfig(repo, runEnvironment(this.backend.options.env));
  }

  /** Looks at everything that a run needs. It starts and installs nothing, but with `live` each agent takes one small turn. */
  async doctor(
    options: { repo?: string; config?: string; live?: boolean } = {},
  ): Promise<Diagnosis[]> {
    if (options.live) requirePerson(this.backend);
    const live = options.live ? { home: this.home.root } : undefined;
    const { diagnoseProject } = await import('../request/setup/doctor.js');
    return [
      { name: 'node', level: 'ok', detail: process.version },
      { name: 'home', level: 'ok', detail: this.home.root },
      ...(await this.diagnoseTemporal().catch((error: unknown): Diagnosis[] => {
        if (!(error instanceof QuintetError)) throw error;
        return [{ name: 'temporal', level: 'problem', detail: messageOf(error) }];
      })),
      ...(await diagnoseProject(options, runEnvironment(this.backend.options.env), live)),
    ];
  }

  private async diagnoseTemporal(): Promise<Diagnosis[]> {
    if (!this.backend.embedded) {
      return [{ name: 'temporal', level: 'ok', detail: `${(await this.up()).address} answers` }];
    }
    const { locateTemporal } = await import('../local/server/temporal-binary.js');
    const program = locateTemporal(this.backend.options.env);
    const services = inspectServices(this.home);
    const problems = await this.problems();
    function service(name: 'server' | 'worker', where = ''): Diagnosis {
      const problem = problems.find(({ service }) => service === name);
      const up = services[name] === 'up';
      if (problem) {
        // Any command that needs a dead service starts it, so that alone stops no run.
        const stopsRuns = problem.kind === 'hung' || (problem.kind === 'unstable' && !up);
        return { name, level: stopsRuns ? 'problem' : 'note', detail: problem.text };
      }
      const detail = up ? `up ${where}`.trim() : 'stopped; it starts when needed';
      return { name, level: 'ok', detail };
    }
    const unwatched = services.server !== 'stopped' && !isWatched(this.home);
    const { file, notes } = await this.atLogin();
    const login: Diagnosis = {
      name: 'at login',
      level: notes.length > 0 ? 'note' : 'ok',
      detail: notes[0] ?? `started by ${file}`,
    };
    return [
      { name: 'temporal', level: program ? 'ok' : 'note', detail: program ?? NO_TEMPORAL },
      service('server', `at ${services.address}, UI at ${services.uiUrl}`),
      service('worker'),
      ...(unwatched ? [NO_WATCHDOG] : []),
      ...(file ? [login] : []),
    ];
  }
}
