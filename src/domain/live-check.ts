// What `doctor --live` asks of one turn, and what it concludes from it.
import type { AgentSpec } from './run/turns/role.js';
import type { TurnFailure } from './run/turns/turn.js';
import type { Usage } from './run/turns/usage.js';
import type { SandboxSettings } from './sandbox/sandbox.js';
import { plural } from './text.js';

/** `turn` replaces all the other steps when no turn could be taken. */
export type LiveStep = 'sign-in' | 'shell' | 'sandbox' | 'hand-off' | 'cost' | 'turn';

export interface LiveRequest {
  home: string;
  agent: AgentSpec;
  model: string | null;
  sandbox: SandboxSettings;
  idleMs: number;
}

/** What Quintet saw for itself. None of it rests on the agent's word. */
export interface LiveOutcome {
  failure?: TurnFailure;
  /** Whether its shell ran the script to its end. */
  ran: boolean;
  /** What the script did, though a confined one cannot. */
  escapes: string[];
  /** Why no sandbox holds this agent, if none does. */
  unconfined?: string;
  /** Why no turn could start under `sandbox.mode: required`. */
  noSandbox?: string;
  /** The end of the turn's log. */
  said: string;
  usage: Usage;
}

type Finding = [level: 'ok' | 'note' | 'problem', detail: string];

const NOT_REACHED: Finding = ['note', 'Not reached.'];

const SIGN_IN: Partial<Record<AgentSpec['type'], string>> = {
  claude: 'Sign in by running `claude`, or set ANTHROPIC_API_KEY.',
  codex: "Run `codex login`, or set CODEX_API_KEY or your provider's key.",
};

const SETTINGS: Partial<Record<AgentSpec['type'], string>> = {
  claude: '`permissions` and `sandbox` in ~/.claude/settings.json',
  codex: '~/.codex/config.toml and ~/.codex/rules',
};

const settingsOf = ({ type }: AgentSpec) => SETTINGS[type] ?? "the agent's own settings";

function signIn(agent: AgentSpec, { failure, noSandbox, ran, usage }: LiveOutcome): Finding {
  if (noSandbox) return NOT_REACHED;
  const answered = !failure || failure.kind === 'invalid' || ran || usage.outputTokens > 0;
  if (failure?.kind === 'auth') {
    // A cause comes with its own mend.
    const mend = failure.cause
      ? ''
      : (SIGN_IN[agent.type] ?? "Sign in with the agent's own command, or set its key.");
    return ['problem', `${failure.message}\n${mend}`.trim()];
  }
  if (answered) return ['ok', 'It answered.'];
  const mend = ['overloaded', 'usage_limit'].includes(failure.kind)
    ? "Check its provider's address and your limits, and try again later."
    : 'Check its command and its model, and that it works in your terminal.';
  return ['problem', `It gave no answer: ${failure.message}\n${mend}`];
}

function shell(agent: AgentSpec, { ran, said }: LiveOutcome): Finding {
  if (ran) return ['ok', 'It ran a command in its checkout.'];
  // The protocol lets such an agent do its work in any way.
  if (agent.type === 'command') {
    return ['note', 'Not shown: it did not run the command in its prompt.'];
  }
  return [
    'problem',
    `The command in its prompt did not run. Check that nothing in ${settingsOf(agent)} denies its shell, and that its model can call tools.${said && ` Its log ends:\n${said}`}`,
  ];
}

function sandbox(agent: AgentSpec, { noSandbox, unconfined, ran, escapes }: LiveOutcome): Finding {
  if (noSandbox) return ['problem', `${noSandbox} Mend that, or set sandbox.mode to auto.`];
  if (unconfined) return ['note', `Not confined (${unconfined}): it can do whatever you can.`];
  if (escapes.length > 0) {
    return [
      'problem',
      `Its command could ${escapes.join(', and ')}. Take out what allows that, in ${settingsOf(agent)} or under \`sandbox\` in Quintet's configuration.`,
    ];
  }
  return ran
    ? [
        'ok',
        "Its command could not write in a checkout, read Quintet's files, or reach a local port.",
      ]
    : ['note', 'Not shown, since no command ran.'];
}

function handOff({ failure }: LiveOutcome): Finding {
  if (!failure) return ['ok', 'It was valid.'];
  return failure.kind === 'invalid'
    ? [
        'problem',
        `None was valid: ${failure.message}\nChoose a model that can answer in JSON. A command agent must send a \`result\` that fits the request's \`schema\`.`,
      ]
    : ['problem', `The turn ended without one: ${failure.message}\nMend that, and try again.`];
}

function cost({ inputTokens, outputTokens, costUsd }: Usage): Finding {
  const tokens = inputTokens + outputTokens;
  if (tokens === 0 && !costUsd) return ['ok', 'It reported no usage.'];
  const dollars = costUsd === null ? 'It reports no cost in dollars' : `$${costUsd.toFixed(4)}`;
  return ['ok', `${dollars}; ${plural(tokens, 'token')} (${inputTokens} in, ${outputTokens} out).`];
}

export function judgeLive(agent: AgentSpec, outcome: LiveOutcome): [LiveStep, ...Finding][] {
  const first = signIn(agent, outcome);
  const afterSignIn = (finding: Finding) => (first[0] === 'ok' ? finding : NOT_REACHED);
  return [
    ['sign-in', ...first],
    ['shell', ...afterSignIn(shell(agent, outcome))],
    ['sandbox', ...sandbox(agent, outcome)],
    ['hand-off', ...afterSignIn(handOff(outcome))],
    ['cost', ...cost(outcome.usage)],
  ];
}
