// Whether each process of a run is confined, and to what, for one attempt of an activity.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../domain/environment.js';
import type { Access, AgentSpec } from '../../domain/run/turns/role.js';
import { unconfinedGrants } from '../../domain/sandbox/grants.js';
import { NoSandboxError } from '../../domain/sandbox/errors.js';
import {
  COMMAND_KINDS,
  type CommandKind,
  NO_SANDBOX,
  type SandboxReport,
  type SandboxSettings,
} from '../../domain/sandbox/sandbox.js';
import {
  type Circumstances,
  rolesIn,
  sandboxStatus,
  takesSandbox,
  whyUnconfined,
} from '../../domain/sandbox/status.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import type { Repository } from '../../git/repository.js';
import type { Confine } from '../../processes/confine.js';
import { confineWith } from '../../sandbox/confine.js';
import type { Found } from '../../sandbox/find-sandbox.js';
import { manifestsAmong, type Registries, registriesOf } from '../../sandbox/needs/registries.js';
import type { Policy } from '../../sandbox/policy.js';
import { readJson, writeJson } from '../../store/files.js';
import { cachesOf } from '../../store/removal.js';
import type { Dependencies } from '../dependencies.js';
import { runFile, type RunFiles } from '../run/files.js';
import { copiedCaches, copyCachesIn, emptyCaches, shareCaches } from './checkout-caches.js';
import { decide, readDecisions } from './decisions.js';
import { agentAllowance, CLEAN_SETUP, commandAllowance, type PolicyFacts } from './policies.js';

type Run = RunFiles &
  Pick<Dependencies, 'findSandbox' | 'temporalEndpoints' | 'temporalFiles' | 'host'> & {
    env: Environment;
    repo: Repository;
    signal: AbortSignal;
  };

/** How to start a process. With no `confine`, Quintet's sandbox is not put around it. */
export interface Surroundings {
  variables: Environment;
  confine?: Confine;
}

export interface AgentSurroundings extends Surroundings {
  policy: Policy;
  /** Whether any sandbox holds it to the policy, be it Quintet's or its own. */
  isConfined: boolean;
  ownLoopback: boolean;
  /** Holds a program that Quintet starts for the agent to the same policy. */
  confineOther?: Confine;
}

/** A run of the base that shows whether the sandbox is in its way. */
export type Trial = 'outside' | 'with new caches';

export class RunSandbox {
  private found: Promise<Found> | undefined;
  private trial: Trial | undefined;

  constructor(private readonly run: Run) {}

  /** `required` lasts until a person accepts less. */
  get mode(): SandboxSettings['mode'] {
    const { mode } = this.run.spec.sandbox ?? NO_SANDBOX;
    const { NoSandbox, FailsInSandbox } = readDecisions(this.run).answers ?? {};
    return mode === 'required' && [NoSandbox, FailsInSandbox].includes('accept') ? 'auto' : mode;
  }

  get isInTrial(): boolean {
    return this.trial !== undefined;
  }

  /** Where confined tools keep their caches when they run in this checkout. */
  cachesOf({ place }: Checkout): string {
    if (this.startsWithEmptyCaches) return emptyCaches(place);
    if (path.basename(place.link) !== CLEAN_SETUP) return copiedCaches(place);
    return path.join(cachesOf(this.run.home, this.run.spec.repo.gitDir), CLEAN_SETUP);
  }

  /** For a checkout in which nothing has run but the person's own commit. */
  shareCachesOf(checkout: Checkout): Promise<void> {
    return shareCaches(this.run, this.cachesOf(checkout));
  }

  async confines(subject: CommandKind | AgentSpec): Promise<boolean> {
    return whyUnconfined(subject, await this.circumstances()) === undefined;
  }

  /** For a sandbox that passed its trial, and cannot start a command. Throws unless a person has accepted that. */
  doWithout(error: NoSandboxError): void {
    if (readDecisions(this.run).answers?.NoSandbox !== 'accept') throw error;
    const why = `a person accepted it. ${error.message}`;
    const all = Object.fromEntries(COMMAND_KINDS.map((kind) => [kind, why]));
    decide(this.run, ({ outside }) => ({ outside: { ...outside, ...all } }));
  }

  async during<T>(trial: Trial, work: () => Promise<T>): Promise<T> {
    this.trial = trial;
    try {
      return await work();
    } finally {
      this.trial = undefined;
    }
  }

  async forCommand(kind: CommandKind, checkout: Checkout): Promise<Surroundings> {
    if (this.mode === 'off' || this.trial === 'outside') return { variables: {} };
    const { sandbox, fault } = await this.find();
    if (!sandbox) this.requireLeaveToGoWithout(fault);
    if (!sandbox || !(await this.confines(kind))) return { variables: {} };
    const facts = await this.facts(await this.cachesFor(checkout, 'copy'));
    const { policy, variables } = commandAllowance(facts, kind, checkout);
    return { variables, confine: confineWith(sandbox, policy) };
  }

  async forAgent(
    agent: AgentSpec,
    access: Access,
    checkout: Checkout,
    more: Pick<Policy, 'read' | 'hide'> = { read: [], hide: [] },
  ): Promise<AgentSurroundings> {
    const { sandbox, fault } = await this.find();
    if (!sandbox && (takesSandbox(agent) || agent.type === 'claude')) {
      this.requireLeaveToGoWithout(fault);
    }
    const isConfined = await this.confines(agent);
    // The first turn must not wait for a copy.
    const caches = await this.cachesFor(
      checkout,
      isConfined && access === 'write' ? 'copy' : 'do without',
    );
    const { policy: usual, variables } = agentAllowance(
      await this.facts(caches),
      agent,
      access,
      checkout,
    );
    const policy = {
      ...usual,
      read: [...usual.read, ...more.read],
      hide: [...usual.hide, ...more.hide],
    };
    const confine = sandbox && isConfined ? confineWith(sandbox, policy) : undefined;
    // pnpm refuses to add to what it has installed from another store.
    const ofPnpm = (await this.confines('setup')) ? /^p?npm_config_store_dir$/ : /^$/;
    const needed = Object.entries(variables).filter(([name]) => isConfined || ofPnpm.test(name));
    return {
      policy,
      variables: Object.fromEntries(needed),
      confine: takesSandbox(agent) ? confine : undefined,
      confineOther: confine,
      isConfined,
      ownLoopback: sandbox?.ownLoopback ?? false,
    };
  }

  async report(): Promise<SandboxReport> {
    const { spec } = this.run;
    const circumstances = await this.circumstances();
    const { fault } = circumstances;
    const { services = [], teardown = [] } = spec.sandbox ?? {};
    const agents = rolesIn(spec).map((role): [string, AgentSpec] => [role, spec.roles[role].agent]);
    for (const [index, { agent }] of (spec.attempts?.implementers ?? []).entries()) {
      if (agent.name === spec.roles.implementer.agent.name) continue;
      agents.push([`attempt ${index + 1}`, agent]);
    }
    const none = `This machine has no sandbox (${fault}), so set-up, checks, hooks and agents run with all your rights. To be asked first, set sandbox.mode to required.`;
    const status = sandboxStatus(agents, services.length + teardown.length > 0, circumstances);
    status.unconfined.push(...unconfinedGrants(spec, rolesIn(spec)));
    return {
      status,
      warnings: [
        ...(fault && this.mode === 'auto' ? [none] : []),
        ...readDecisions(this.run).warnings,
      ],
    };
  }

  private get startsWithEmptyCaches(): boolean {
    return this.trial === 'with new caches' || !!readDecisions(this.run).ownCaches;
  }

  private async cachesFor(checkout: Checkout, ifMissing: 'copy' | 'do without'): Promise<string> {
    const { place } = checkout;
    const dir = this.cachesOf(checkout);
    if (dir !== copiedCaches(place)) return dir;
    if (ifMissing === 'copy') await copyCachesIn(this.run, place);
    return existsSync(dir) ? dir : emptyCaches(place);
  }

  private find(): Promise<Found> {
    const { run } = this;
    return (this.found ??= run.findSandbox(run.env).then((found) => {
      const { name } = run.host;
      if (found.sandbox && this.mode !== 'off' && !readDecisions(run).workedOn.includes(name)) {
        decide(run, ({ workedOn }) => ({ workedOn: [...workedOn, name] }));
      }
      return found;
    }));
  }

  /** A process can use up what a sandbox needs, so one that has worked here stays required. */
  private requireLeaveToGoWithout(fault: string): void {
    const { workedOn, answers } = readDecisions(this.run);
    if (this.mode === 'off' || answers?.NoSandbox === 'accept') return;
    if (this.mode === 'required') {
      throw new NoSandboxError(
        `sandbox.mode is required, and this machine has no sandbox: ${fault}.`,
      );
    }
    if (workedOn.includes(this.run.host.name)) {
      throw new NoSandboxError(
        `The sandbox worked earlier in this run, and now there is none: ${fault}.`,
      );
    }
  }

  private async circumstances(): Promise<Circumstances> {
    const { fault } = await this.find();
    return { mode: this.mode, fault, outside: readDecisions(this.run).outside };
  }

  private async facts(caches: string): Promise<PolicyFacts> {
    const { run } = this;
    return {
      ...run,
      registries: await this.registries(),
      closed: run.temporalEndpoints(),
      caches,
    };
  }

  /** The settings are read anew each time, since a person may mend them at a gate. */
  private async registries(): Promise<Registries> {
    const { spec, repo, env } = this.run;
    const file = runFile(this.run, 'manifests.json');
    let saved = readJson<{ tree: string; names: string[] }>(file);
    if (saved?.tree !== spec.base.tree) {
      saved = { tree: spec.base.tree, names: manifestsAmong(await repo.filesIn(spec.base.tree)) };
      writeJson(file, saved);
    }
    return registriesOf(saved.names, spec.repo.root, env);
  }
}
