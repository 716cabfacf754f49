// What each kind of agent can do, as data.
import type { AgentSpec } from '../domain/run/turns/role.js';

/** `varies`: it is up to the program behind the adapter. */
export type Support = 'yes' | 'no' | 'varies';

const MEANINGS = {
  model: 'take a model',
  resume: 'resume a conversation',
  readOnly: 'enforce read-only roles',
  schema: 'enforce the hand-off schema',
  tools: 'call team tools',
  steering: 'take messages in mid-turn',
  tokens: 'count every token',
  cost: 'report cost',
  servers: 'take MCP servers',
  web: 'be given web search',
};

export type Capabilities = Record<keyof typeof MEANINGS, Support>;

const ALL: Capabilities = {
  model: 'yes',
  resume: 'yes',
  readOnly: 'yes',
  schema: 'yes',
  tools: 'yes',
  steering: 'yes',
  tokens: 'yes',
  cost: 'yes',
  servers: 'yes',
  web: 'yes',
};

const UNKNOWN: Capabilities = {
  model: 'varies',
  resume: 'varies',
  readOnly: 'varies',
  schema: 'no',
  tools: 'varies',
  steering: 'varies',
  tokens: 'varies',
  cost: 'varies',
  servers: 'no',
  web: 'no',
};

export const CAPABILITIES: Record<AgentSpec['type'], Capabilities> = {
  claude: ALL,
  codex: { ...ALL, cost: 'no' },
  acp: { ...UNKNOWN, tools: 'yes', steering: 'no', servers: 'yes' },
  command: UNKNOWN,
  worker: UNKNOWN,
};

/** Such as "Can take a model, call team tools. Cannot report cost." */
export function describeCapabilities(capabilities: Capabilities): string {
  const names = Object.keys(MEANINGS) as (keyof Capabilities)[];
  const sentence = (verb: string, support: Support) => {
    const those = names.filter((name) => capabilities[name] === support);
    return those.length > 0 ? `${verb} ${those.map((name) => MEANINGS[name]).join(', ')}.` : [];
  };
  return [sentence('Can', 'yes'), sentence('May', 'varies'), sentence('Cannot', 'no')]
    .flat()
    .join(' ');
}
