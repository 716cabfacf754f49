import type { Command } from 'commander';
import { withClient } from '../define.js';
import { say } from '../terminal.js';
import { planView } from '../views/plan.js';

export function addMcpCommand(program: Command): void {
  program
    .command('mcp')
    .description('serve runs to your own agent, over MCP')
    .action(
      withClient(async (quintet) => {
        if (process.stdin.isTTY) {
          say(
            'This is for an MCP client to start; docs/reference/mcp.md says how. Ctrl-C stops it.',
          );
        }
        const { serve } = await import('../../mcp/server.js');
        await serve({ quintet, planView, version: program.version() ?? '' });
      }),
    );
}
