// What a run asks of the sandbox, and what it reports of it.
import type { Command } from '../verdicts/check.js';
import type { SANDBOX_QUESTIONS } from './errors.js';

export const SANDBOX_MODES = ['auto', 'required', 'off'] as const;

/** The `sandbox` of quintet.yaml. */
export interface SandboxSettings {
  mode: (typeof SANDBOX_MODES)[number];
  hosts: string[];
  ports: number[];
  write: string[];
  read: string[];
}

export interface SandboxSpec extends SandboxSettings {
  /** The person's own commit. No other is ever tried outside the sandbox, or starts a service. */
  ownCommit: string;
  services: Command[];
  teardown: Command[];
}

/** For a run that an earlier release started. Its baseline was taken with no sandbox. */
export const NO_SANDBOX: SandboxSettings = {
  mode: 'off',
  hosts: [],
  ports: [],
  write: [],
  read: [],
};

/** The proof's commands count as checks. */
export const COMMAND_KINDS = ['setup', 'checks', 'hooks'] as const;
export type CommandKind = (typeof COMMAND_KINDS)[number];

export interface SandboxStatus {
  /** Kinds of command, and roles. */
  confined: string[];
  unconfined: { what: string; why: string }[];
  /** Kinds of command that start confined, and leave the sandbox if the base passes only outside it. */
  undecided?: string[];
}

/** At a `sandbox` gate: `accept` lets out what needs it, and `continue` keeps it confined. */
export type SandboxAnswers = Partial<
  Record<(typeof SANDBOX_QUESTIONS)[number], 'accept' | 'continue'>
>;

export interface SandboxReport {
  status: SandboxStatus;
  /** One for each time that the run left the sandbox without being configured to. */
  warnings: string[];
}

export interface SandboxState {
  sandbox?: SandboxReport;
  sandboxAnswers?: SandboxAnswers;
}

/** The variable that holds the run's free port. */
export const PORT_VARIABLE = 'QUINTET_PORT';
