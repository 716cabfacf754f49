// `doctor --live`. The turn is a worker's code, so a process of its own takes it.
import { requireAgent, type RunLocation, scriptOf } from '../../agents/locate.js';
import type { Config } from '../../domain/config.js';
import { messageOf } from '../../domain/errors.js';
import { judgeLive, type LiveOutcome, type LiveRequest } from '../../domain/live-check.js';
import { inPackage } from '../../domain/package.js';
import { type AgentSpec, ROLES } from '../../domain/run/turns/role.js';
import type { RunSpec } from '../../domain/run/spec.js';
import { execProgram } from '../../processes/programs.js';
import type { Diagnosis } from './diagnosis.js';

interface Trial {
  agent: AgentSpec;
  roles: RunSpec['roles'];
  config: Config;
  home: string;
}

/** The turn is in a sample repository, which lacks a program that the user's has. */
function withFullPaths(agent: AgentSpec, location: RunLocation): AgentSpec {
  if (!('command' in agent)) return agent;
  const [first, ...args] = agent.command;
  const program = first.includes('/') ? requireAgent(agent, location) : first;
  const script = scriptOf(first, args[0], location.repo);
  return { ...agent, command: [program, ...(script ? [script, ...args.slice(1)] : args)] };
}

const wholeTurn = ({ name }: AgentSpec, level: Diagnosis['level'], detail: string): Diagnosis[] => [
  { name: `${name} turn`, level, detail, live: { agent: name, step: 'turn' } },
];

export async function diagnoseLive(
  { agent, roles, config, home }: Trial,
  location: RunLocation,
): Promise<Diagnosis[]> {
  if (agent.type === 'worker') {
    return wholeTurn(agent, 'note', 'Not tried: only your own worker has this agent.');
  }
  const request: LiveRequest = {
    home,
    agent: withFullPaths(agent, location),
    model:
      ROLES.map((role) => roles[role]).find((it) => it.agent.name === agent.name)?.model ?? null,
    sandbox: { ...config.sandbox, read: [...config.sandbox.read, location.repo] },
    idleMs: config.limits.idle,
  };
  let outcome: LiveOutcome;
  try {
    const taking = execProgram(process.execPath, [inPackage('dist/worker/live-turn.js')], {
      env: location.env,
    });
    taking.child.stdin?.on('error', () => {}).end(JSON.stringify(request));
    outcome = JSON.parse((await taking).stdout) as LiveOutcome;
  } catch (error) {
    return wholeTurn(agent, 'problem', messageOf(error));
  }
  return judgeLive(agent, outcome).map(([step, level, detail]) => ({
    name: `${agent.name} ${step}`,
    level,
    detail,
    live: { agent: agent.name, step, ...(step === 'cost' && { usage: outcome.usage }) },
  }));
}
