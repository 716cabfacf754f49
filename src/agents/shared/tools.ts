import { messageOf } from '../../domain/errors.js';
import type { AgentTool } from '../agent.js';

/** A tool as an agent is told of it. */
export function toolDeclaration({ name, description, inputSchema }: AgentTool) {
  return { name, description, inputSchema };
}

/** Never rejects: whatever goes wrong is for the agent to read. */
export async function callTool(tools: AgentTool[], name: string, input: unknown) {
  const tool = tools.find((each) => each.name === name);
  if (!tool) return { text: `There is no tool "${name}" in this turn.`, failed: true };
  try {
    return { text: await tool.call(input ?? {}), failed: false };
  } catch (error) {
    return { text: messageOf(error), failed: true };
  }
}
