// Which Claude Code takes the turns, and the SDK that drives it. The SDK would bring 312 MB of Claude
// Code to every install, so neither is a dependency: each is downloaded when it is first needed.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as Sdk from '@anthropic-ai/claude-agent-sdk';
import type { Environment } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import { findOnPath } from '../../processes/programs.js';
import {
  type Downloading,
  ensurePackage,
  packageFolder,
  type Pin,
} from '../shared/pinned-package.js';
import { inspectProgram, type Program } from '../shared/version.js';

const VERSIONS = {
  // In the Linux sandbox of an older one, every command of a reading role fails.
  oldest: '2.1.345',
  printed: /(\d+\.\d+\.\d+)\S* \(Claude Code\)/,
};

/** A test holds these to package-lock.json. */
export const SDK: Pin = {
  name: '@anthropic-ai/claude-agent-sdk',
  version: '0.3.358',
  integrity:
    'sha512-rvQrBEsWvsh0fBhu0v9gUTtub2UPiw6cJxkrclM8MZrSc9Xzh+7yd9aI1+330vPDDdxZpk65GYoGyCnWIMnKJQ==',
};

/** The SDK's own Claude Code, for each platform on which Temporal's worker runs. */
export const BUILDS: Pin[] = Object.entries({
  'darwin-arm64':
    'sha512-JotRkabD+AyB/ZzADR04TVPAj03CNllYsBbtYiGaPXOHEsY2w/3PVGeeuIaTu14/FPSUwk/ZnqMleAxKaotJ7Q==',
  'darwin-x64':
    'sha512-JL6Bu3evsZkuwRsW8B7wLTwZ9Qr2jFcdIqNeT1SDavEIc2Da03N8h9FXgo9Z4igahTg5P90REJ1jjCYbCE5Hew==',
  'linux-arm64':
    'sha512-QsDHgSqk7X3BJf5Vuk3qsPPb1LrvL2U3efaSw3fhiFeIB+XZLW+UbVLf3Yn1NiYLw9IAKuDnAtAKi0VjtBqb/g==',
  'linux-x64':
    'sha512-bZfCx2UTYBeCTNt/gPRSK+GnlHvqzbtgl0JYMsrWOh5cV71doO4Gg/cC4Qzf3cv+Jzj7Hjg5H4IG/3juMfnGXA==',
}).map(([platform, integrity]) => ({ ...SDK, name: `${SDK.name}-${platform}`, integrity }));

export const BUILD = BUILDS.find(({ name }) =>
  name.endsWith(`-${process.platform}-${process.arch}`),
);

export interface ChosenClaude extends Program {
  /** What must be downloaded before it can take a turn. */
  missing: Pin[];
}

/** The user's own Claude Code if it will do, or else the pinned one. Downloads nothing. */
export async function chooseClaude(
  env: Environment,
  build: Pin | null = BUILD ?? null,
): Promise<ChosenClaude> {
  const missing = (...pins: Pin[]) => pins.filter((pin) => !existsSync(packageFolder(pin, env)));
  const own = findOnPath('claude', env);
  const found = own ? { path: own, ...(await inspectClaude(own, env)) } : undefined;
  if (found && 'version' in found) return { ...found, missing: missing(SDK) };

  const advice = 'Run `claude update`, or install it again';
  if (!build) {
    throw found
      ? new InputError(`${found.fault}.`, `${advice}.`)
      : new InputError(
          'Claude Code was not found: there is no `claude` on PATH.',
          'Install Claude Code, or choose another agent with --agent.',
        );
  }
  return {
    path: path.join(packageFolder(build, env), 'claude'),
    version: null,
    missing: missing(SDK, build),
    notice:
      found &&
      `${found.fault}. Quintet uses its own copy of Claude Code instead. ${advice}, to use yours.`,
  };
}

/** Chooses, and downloads what is missing. */
export async function prepareClaude(how: Downloading): Promise<Program> {
  const { missing, ...program } = await chooseClaude(how.env);
  for (const pin of missing) await ensurePackage(pin, how);
  return program;
}

export async function loadSdk(how: Downloading): Promise<typeof Sdk> {
  const entry = path.join(await ensurePackage(SDK, how), 'sdk.mjs');
  return (await import(pathToFileURL(entry).href)) as typeof Sdk;
}

export const inspectClaude = (program: string, env: Environment) =>
  inspectProgram(program, VERSIONS, env);
