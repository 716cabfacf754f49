import { createRequire } from 'node:module';
import type { Environment } from '../../domain/environment.js';
import { findOnPath } from '../../processes/programs.js';

const SDK = '@anthropic-ai/claude-agent-sdk';

export const NO_CLAUDE =
  'Claude Code was not found: there is no `claude` on PATH, and Quintet was installed without its ' +
  'optional dependencies. Install Claude Code, or choose another agent with --agent.';

/** The user's own Claude Code, or else the one that comes with the SDK. */
export function findClaude(env: Environment): string | undefined {
  return findOnPath('claude', env) ?? bundledClaude();
}

function bundledClaude(): string | undefined {
  const { resolve } = createRequire(createRequire(import.meta.url).resolve(SDK));
  // npm installs only the build that fits this system's C library.
  for (const libc of ['', '-musl']) {
    try {
      return resolve(`${SDK}-${process.platform}-${process.arch}${libc}/claude`);
    } catch {
      // Not installed.
    }
  }
  return undefined;
}
