// The policy of each kind of process in a run.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { contains } from '../../domain/paths.js';
import type { Environment } from '../../domain/environment.js';
import { inPackage } from '../../domain/package.js';
import type { Access, AgentSpec } from '../../domain/run/turns/role.js';
import { type CommandKind, NO_SANDBOX } from '../../domain/sandbox/sandbox.js';
import type { Checkout } from '../../git/checkout/checkout.js';
import { programName, programNeeds, SIGNS_IN } from '../../sandbox/needs/agent-program.js';
import { provideCaches } from '../../sandbox/needs/caches.js';
import {
  npmrcWithoutSecrets,
  otherCredentials,
  registryCredentials,
} from '../../sandbox/needs/credentials.js';
import { userFolders } from '../../sandbox/needs/folders.js';
import type { Registries } from '../../sandbox/needs/registries.js';
import { isOnLoopback, splitHost } from '../../sandbox/network/reach.js';
import type { Endpoint, Policy } from '../../sandbox/policy.js';
import { outsideFolder } from '../../store/checkout-place.js';
import { makePrivateDir, textOrEmpty, realPath } from '../../store/files.js';
import { runFile, type RunFiles } from '../run/files.js';
import { borrowedVirtualenvs } from '../checkouts/tools.js';

export interface PolicyFacts extends RunFiles {
  env: Environment;
  registries: Registries;
  closed: Endpoint[];
  temporalFiles: string[];
  /** The folder for its tools' caches. */
  caches: string;
}

/** `variables` go with the policy: they send tools to what it opens. */
export interface Allowance {
  policy: Policy;
  variables: Environment;
}

export const TRIAL_CHECKOUT = 'sandbox-trial';
/** The checkout in which a set-up runs to be reused, and the folder of its caches. */
export const CLEAN_SETUP = 'quintet-clean-setup';

/** Only what exists can be opened. A name with an extension is taken for a file's. */
function makeIfMissing(dir: string): void {
  try {
    if (!path.extname(dir)) mkdirSync(dir, { recursive: true });
  } catch {
    // It is a file, or the user cannot write there either.
  }
}

/** What every process has. `hosts` on the loopback are reached as ports. */
function usual(
  facts: PolicyFacts,
  checkout: Checkout,
  hosts: string[],
  isAgent = false,
): Allowance {
  const { home, spec, env, registries, closed } = facts;
  const settings = spec.sandbox ?? NO_SANDBOX;
  const user = userFolders(env).home;
  const { folders: later = [], programs = [] } = spec.repo.later ?? {};
  const paths = (given: string[]) =>
    given
      .map((each) =>
        path.resolve(
          spec.repo.root,
          each.replace(/^~(?=\/|$)/, () => user),
        ),
      )
      // No setting may open an eval's answers, of which a folder such as `dist` has a copy.
      .filter((dir) => !later.some((hidden) => contains(hidden, realPath(dir))));
  const opened = paths(settings.write);
  if (settings.mode !== 'off') opened.forEach(makeIfMissing);
  const caches = provideCaches(facts.caches, env, {
    pnpm: registries.pnpm,
    addsDependencies: isAgent,
    isOpened: (dir) => opened.some((each) => contains(each, dir)),
  });
  mkdirSync(checkout.place.toolsDir, { recursive: true });

  const named = [...new Set([...settings.hosts, ...hosts])];
  const local = named.filter(isOnLoopback).map(splitHost);
  const ports = [...settings.ports, ...local.flatMap(({ port }) => port ?? [])];
  const quintets = [home.root, outsideFolder(user), path.join(userFolders(env).data, 'quintet')];
  const project = [spec.repo.root, spec.repo.gitDir];
  // Of two equal paths the open one wins.
  const notLater = (dir: string) => !later.includes(realPath(dir));
  const tools = later.length > 0 ? [...programs, ...borrowedVirtualenvs(checkout)] : [];
  const policy: Policy = {
    write: [checkout.dir, checkout.place.toolsDir, ...caches.folders, ...opened].filter(notLater),
    read: [...project, inPackage(''), ...paths(settings.read), ...tools].filter(notLater),
    hide: [
      ...later,
      ...quintets,
      checkout.place.folder,
      ...facts.temporalFiles,
      ...[spec.equipment?.ownConfig ?? []].flat(),
      ...otherCredentials(env),
    ],
    sockets: [],
    fixedPath: caches.fixedPath,
    guarded: [...quintets, ...project],
    hosts: named,
    anyPublicHost: false,
    ports: [...new Set(ports)].filter((port) => !closed.some((each) => each.port === port)),
    closed,
  };
  return { policy, variables: caches.variables };
}

/** Hides the registries' tokens. npm keeps its other settings, in a copy. */
function withoutRegistryTokens(facts: PolicyFacts, { policy, variables }: Allowance): Allowance {
  const { env } = facts;
  const hidden = { ...policy, hide: [...policy.hide, ...registryCredentials(env)] };
  const settings = npmrcWithoutSecrets(env);
  const isOpened = policy.read.includes(userFolders(env).npmrc);
  if (settings === undefined || isOpened) return { policy: hidden, variables };
  const copy = runFile(facts, 'npmrc');
  if (textOrEmpty(copy) !== `${settings}\n`) writeFileSync(copy, `${settings}\n`, { mode: 0o600 });
  return {
    policy: { ...hidden, read: [...hidden.read, copy] },
    variables: { ...variables, npm_config_userconfig: copy, NPM_CONFIG_USERCONFIG: copy },
  };
}

export function commandAllowance(facts: PolicyFacts, kind: CommandKind, checkout: Checkout) {
  const { all, forChecks } = facts.registries;
  if (kind !== 'setup') return withoutRegistryTokens(facts, usual(facts, checkout, forChecks));
  const { policy, variables } = usual(facts, checkout, all);
  return { policy: { ...policy, anyPublicHost: true }, variables };
}

export function agentAllowance(
  facts: PolicyFacts,
  agent: AgentSpec,
  access: Access,
  checkout: Checkout,
): Allowance {
  // Claude Code and Codex confine their shells, and not themselves.
  const program = 'command' in agent ? programNeeds(agent.command, facts.env) : undefined;
  const hosts = [...facts.registries.all, ...(program?.hosts ?? [])];
  const { policy, variables } = withoutRegistryTokens(facts, usual(facts, checkout, hosts, true));
  const notes = runFile(facts, 'notes');
  makePrivateDir(notes);
  const signsIn = 'command' in agent && SIGNS_IN.includes(programName(agent.command));
  const mayOpen = (dir: string) => signsIn || !policy.hide.some((file) => contains(file, dir));
  const [state = [], read = []] = [program?.state, program?.read].map((dirs) =>
    dirs?.filter(mayOpen),
  );
  const isOwn = (file: string) => signsIn && [...state, ...read].some((dir) => contains(dir, file));
  // Codex's sandbox opens all ports of a host or none.
  const noPorts = { ports: [], hosts: policy.hosts.filter((entry) => !isOnLoopback(entry)) };
  const write = policy.write.filter((dir) => access === 'write' || dir !== checkout.dir);
  return {
    variables,
    policy: {
      ...policy,
      write: [...write, ...state],
      read: [...policy.read, checkout.dir, notes, ...read],
      hide: policy.hide.filter((file) => !isOwn(file)),
      ...(agent.type === 'codex' && noPorts),
      // Its model may be anywhere.
      anyPublicHost: program !== undefined,
    },
  };
}
