// Serves a turn's tools to an ACP agent. Stdio is the one MCP transport that every such agent must
// support, so the agent starts a relay between its stdio and a socket that only this user can open.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { AgentTool } from '../agent.js';
import { mcpServerFor } from '../shared/mcp-server.js';

const RELAY =
  "process.stdin.pipe(require('net').connect(process.argv[1])).on('close', () => process.exit()).pipe(process.stdout)";

export async function openToolBridge(tools: AgentTool[]) {
  // Not in the run's folder, whose path can be too long for a socket.
  const dir = mkdtempSync(path.join(os.tmpdir(), 'quintet-'));
  const address = path.join(dir, 'tools');
  const sockets: Socket[] = [];
  const listener = createServer((socket) => {
    sockets.push(socket.on('error', () => socket.destroy()));
    mcpServerFor(tools)
      .connect(new StdioServerTransport(socket, socket))
      .catch(() => socket.destroy());
  });
  await once(listener.listen(address), 'listening');
  return {
    address,
    server: { name: 'quintet', command: process.execPath, args: ['-e', RELAY, address], env: [] },
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
