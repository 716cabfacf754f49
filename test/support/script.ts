import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { TurnRequest } from '../../src/agents/agent.js';
import type { Role } from '../../src/domain/run/turns/role.js';
import { scratchDir, until, writeFiles } from './scratch.js';

/** What the scripted agent does on one call, in the order of these fields. */
export interface Step {
  /** Protocol lines to send first. */
  emit?: object[];
  /** Run in the checkout, with $STAGE, $RUN and any $ATTACHED and $ATTEMPT set. The implementer's default writes change.txt, or KEY/file. */
  sh?: string;
  /** Calls these tools; then, with `listen`, waits for a message. Answers go to `heard-KEY`. */
  tools?: [name: string, input?: object][];
  listen?: boolean;
  /** Releases those that hold until this name. */
  release?: string;
  /** Waits until `release` is called with this name; `chatter` prints meanwhile. */
  holdUntil?: string;
  chatter?: boolean;
  /** Run in the checkout once it is released. */
  later?: string;
  error?: { kind: string; retryAt?: string };
  noResult?: boolean;
  /** Fields that replace those of a good hand-off; `raw` replaces all of it. */
  output?: object;
  /** When the prompt has this text, `otherwise` takes the place of `output`. */
  unless?: string;
  otherwise?: object;
  raw?: unknown;
  /** Run after the result is sent. */
  after?: string;
  /** Never exits. */
  linger?: boolean;
}

/** `api/planner` is the planner of the sub-issue `api`; a star for the key stands for any. `f1` is the first follow-up, and `2` the second attempt. */
export type Seat = Role | `${string}/${Role}`;
export type Script = Partial<Record<Seat, Step[]>>;
export type Call = TurnRequest & { pid: number; env: Record<string, string> };

export class ScriptedAgent {
  /** A folder outside every checkout, for what tests and scripts tell each other. */
  readonly stage: string;
  readonly command: string[];

  constructor(script: Script) {
    this.stage = writeFiles(scratchDir(), {
      'script.json': JSON.stringify(script),
      'calls.jsonl': '',
    });
    const program = fileURLToPath(new URL('scripted-agent.cjs', import.meta.url));
    this.command = [process.execPath, program, this.stage];
  }

  calls(seat?: Seat): Call[] {
    const lines = this.read('calls.jsonl').split('\n').slice(0, -1);
    return lines
      .map((line) => JSON.parse(line) as Call)
      .filter(({ key, attempt, role }) => {
        const owner = key ?? attempt;
        return !seat || seat === (owner ? `${owner}/${role}` : role);
      });
  }

  roles(): Role[] {
    return this.calls().map((call) => call.role);
  }

  prompt(role: Seat, index = 0): string {
    return this.calls(role).at(index)!.prompt;
  }

  /** Waits for the role's nth call. */
  async called(role: Seat, count = 1): Promise<Call> {
    await until(`the ${role} has had ${count} calls`, () => this.calls(role).length >= count);
    return this.calls(role)[count - 1]!;
  }

  release(name: string): void {
    writeFileSync(path.join(this.stage, name), '');
  }

  read(name: string): string {
    return readFileSync(path.join(this.stage, name), 'utf8');
  }
}

export function finding(id: string) {
  return {
    id,
    path: 'change.txt',
    line: 1,
    problem: `Problem ${id}`,
    fix: `Fix ${id}`,
    why: `Why ${id}`,
  };
}

/** A review that refuses, with these findings. */
export function refusal(...ids: string[]): Step {
  return { output: { verdict: 'needs_changes', summary: 'Not yet.', findings: ids.map(finding) } };
}
