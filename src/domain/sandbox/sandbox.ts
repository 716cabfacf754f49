// What a run asks of the sandbox, and what it reports of it.
import type { Command } from '../verdicts/check.js';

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
}

/** At a `sandbox` gate: `accept` lets the run do as `auto` does, and `continue` keeps it confined. */
export type SandboxAnswer = 'accept' | 'continue';

export interface SandboxReport {
  status: SandboxStatus;
  /** One for each time that the run left the sandbox without being configured to. */
  warnings: string[];
}

export interface SandboxState {
  sandbox?: SandboxReport;
  sandboxAnswer?: SandboxAnswer;
}

/** The variable that holds the run's free port. */
export const PORT_VARIABLE = 'QUINTET_PORT';
