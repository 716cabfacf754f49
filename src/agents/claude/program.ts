import { createRequire } from 'node:module';
import type { Environment } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import { findOnPath } from '../../processes/programs.js';
import { inspectProgram, type Program } from '../shared/version.js';

const SDK = '@anthropic-ai/claude-agent-sdk';

const VERSIONS = {
  // In the Linux sandbox of an older one, every command of a reading role fails.
  oldest: '2.1.345',
  printed: /(\d+\.\d+\.\d+)\S* \(Claude Code\)/,
};

const NOT_BUNDLED = 'Quintet was installed without its optional dependencies';

/** The user's own Claude Code if it will do, or else the one that comes with the SDK. */
export async function chooseClaude(env: Environment, bundled = bundledClaude()): Promise<Program> {
  const own = findOnPath('claude', env);
  if (!own) {
    if (bundled) return { path: bundled, version: null };
    throw new InputError(
      `Claude Code was not found: there is no \`claude\` on PATH, and ${NOT_BUNDLED}.`,
      'Install Claude Code, or choose another agent with --agent.',
    );
  }
  const found = await inspectClaude(own, env);
  if ('version' in found) return { path: own, version: found.version };
  const advice = 'Run `claude update`, or install it again';
  if (!bundled) {
    throw new InputError(`${found.fault}. ${NOT_BUNDLED}, so it has no other.`, `${advice}.`);
  }
  const notice = `${found.fault}. Quintet uses the Claude Code that comes with it instead. ${advice}, to use your own.`;
  return { path: bundled, version: null, notice };
}

export const inspectClaude = (program: string, env: Environment) =>
  inspectProgram(program, VERSIONS, env);

export function bundledClaude(): string | null {
  const { resolve } = createRequire(createRequire(import.meta.url).resolve(SDK));
  // npm installs only the build that fits this system's C library.
  for (const libc of ['', '-musl']) {
    try {
      return resolve(`${SDK}-${process.platform}-${process.arch}${libc}/claude`);
    } catch {
      // Not installed.
    }
  }
  return null;
}
