import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { AgentTool } from '../agent.js';
import { callTool, toolDeclaration } from './tools.js';

/** A turn's tools as an MCP server, for one connection. */
export function mcpServerFor(tools: AgentTool[]): McpServer {
  const mcp = new McpServer({ name: 'quintet', version: '1' }, { capabilities: { tools: {} } });
  // `registerTool` would want zod schemas, and these are JSON Schema already.
  mcp.server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(toolDeclaration),
  }));
  mcp.server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { text, failed } = await callTool(tools, params.name, params.arguments);
    return { content: [{ type: 'text', text }], isError: failed };
  });
  return mcp;
}
