import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { requireAgent } from '../../src/agents/locate.js';
import { describeAgent } from '../../src/agents/probe.js';
import { InputError } from '../../src/domain/errors.js';
import { scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';

type Command = [string, ...string[]];

const repo = writeFiles(scratchDir(), { 'agent.sh': '#!/bin/sh', 'tools/agent.mjs': '' });
const env = scratchEnv();
const spec = (command: Command) => ({ type: 'command', name: 'mine', command }) as const;
const claude = { type: 'claude', name: 'claude' } as const;

describe('a command agent', () => {
  test.each<[Command]>([
    [['./agent.sh', '/a/log/to/write']],
    [['node', 'tools/agent.mjs']],
    [['sh', '-c', 'cat /missing']],
  ])('%j is accepted', (command) => {
    expect(() => requireAgent(spec(command), { env, repo })).not.toThrow();
  });

  test.each<[Command, RegExp]>([
    [['no-such-program'], /not on PATH.*Install it/],
    [['./gone.sh'], /gone.sh does not exist.*agents.mine.command/],
    [['./tools'], /is not a file/],
    [['tools/agent.mjs'], /not executable.*chmod/],
    [['node', '/abs/missing.mjs'], /script \/abs\/missing.mjs does not exist/],
    [[process.execPath, 'missing.mjs'], /missing.mjs does not exist/],
  ])('%j is refused', (command, message) => {
    const check = () => requireAgent(spec(command), { env, repo });
    expect(check).toThrow(InputError);
    expect(check).toThrow(message);
  });

  test("is looked for on the run's PATH, not this process's", () => {
    expect(() => requireAgent(spec(['sh']), { env: {}, repo })).toThrow('not on PATH');
  });

  test('is described', async () => {
    expect(await describeAgent(spec(['./agent.sh']), { env, repo })).toMatchObject({
      program: path.join(repo, 'agent.sh'),
      version: null,
      sandbox: 'none',
    });
  });
});

describe('Claude Code', () => {
  test("is the SDK's own when none is installed", async () => {
    const found = await describeAgent(claude, { env: { ...env, PATH: scratchDir() }, repo });
    expect(found.program).toContain('claude-agent-sdk');
    expect(found.version).toMatch(/^\d+\.\d+\.\d+$/);
    expect(found.sandbox).toBe(process.platform === 'darwin' ? 'seatbelt' : 'none');
  });
});
