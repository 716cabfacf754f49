// Which program on PATH is good enough, and what happens when it is not.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { chooseClaude } from '../../src/agents/claude/program.js';
import { checkAgent, describeAgent } from '../../src/agents/probe.js';
import { InputError } from '../../src/domain/errors.js';
import { bundledClaude } from '../support/agent-programs.js';
import { claudeEnv, handOff, startModelServer } from '../support/model-server.js';
import { atEnd, scratchDir, scratchEnv, writeFiles } from '../support/scratch.js';
import { createSetting } from './setting.js';

const claude = { type: 'claude', name: 'claude' } as const;
const codex = { type: 'codex', name: 'codex' } as const;

function installed(name: string, script: string) {
  const bin = writeFiles(scratchDir(), { [name]: `#!/bin/sh\n${script}` });
  const env = scratchEnv({ PATH: `${bin}:${scratchEnv().PATH}` });
  return { env, repo: bin, program: path.join(bin, name) };
}

describe('a claude on PATH', () => {
  test.each([
    ['echo "2.1.290 (Claude Code)"', /is version 2\.1\.290, and Quintet needs/],
    ['echo "2.1.99 (Claude Code)"', /is version 2\.1\.99/],
    ['echo "Now using node 22.1.0"; echo "2.1.341 (Claude Code)"', /is version 2\.1\.341/],
    ['echo "another program 9.0.0"', /does not say which version/],
    ['echo damaged >&2; exit 1', /does not start.*damaged/],
  ])('that does `%s` gives way to the bundled one, with a notice', async (script, why) => {
    const here = installed('claude', script);

    const { program, notes } = await checkAgent(claude, here);

    expect(program).toBe(bundledClaude());
    expect(notes).toEqual([expect.stringMatching(why)]);
    expect(notes[0]).toMatch(/its own copy.*claude update/);
  });

  test.each(['2.1.345', '2.10.0', '3.0.0-beta.1'])(
    'at %s is used, and asked once',
    async (version) => {
      const here = installed('claude', `echo >> "$0.asked"; echo "${version} (Claude Code)"`);

      await checkAgent(claude, here);

      expect(await checkAgent(claude, here)).toMatchObject({ program: here.program, notes: [] });
      expect(readFileSync(`${here.program}.asked`, 'utf8')).toBe('\n');
    },
  );

  test('is used once it has been updated, even behind a shim', async () => {
    const { env, repo, program } = installed('claude', 'cat "$0.version"');
    writeFiles(repo, { 'claude.version': '2.0.0 (Claude Code)' });
    expect((await chooseClaude(env)).path).toBe(bundledClaude());
    writeFiles(repo, { 'claude.version': '3.0.0 (Claude Code)' });
    expect((await chooseClaude(env)).path).toBe(program);
  });

  test('that is too old is refused when there is no other', async () => {
    const { env } = installed('claude', 'echo "2.1.290 (Claude Code)"');
    await expect(chooseClaude(env, null)).rejects.toThrow(InputError);
    await expect(chooseClaude(env, null)).rejects.toThrow(/2\.1\.290.*claude update/);
  });

  test('that is too old is described with the one that replaces it', async () => {
    const found = await describeAgent(claude, installed('claude', 'echo "1.0.0 (Claude Code)"'));
    expect(found).toMatchObject({ program: bundledClaude(), version: expect.stringMatching(/^2/) });
    expect(found.notes[0]).toContain('is version 1.0.0');
  });

  test("that is too old takes no turn, and the run's log says so once", async () => {
    const server = await startModelServer(() => handOff({ summary: 'Done' }));
    atEnd(() => server.close());
    const { env } = installed('claude', 'echo "2.1.290 (Claude Code)"');
    const { take } = createSetting(claude, { ...env, ...claudeEnv(server.url) });

    const turns = [await take(), await take()];

    expect(turns.map(({ end }) => end.type)).toEqual(['result', 'result']);
    const said = turns.map(
      (turn) => turn.texts().filter((text) => text.includes('2.1.290')).length,
    );
    expect(said).toEqual([1, 0]);
  });
});

describe('a codex on PATH', () => {
  test.each([
    ['echo codex-cli 0.99.0', /is version 0\.99\.0.*npm install/],
    ['echo 0.1.2505172129', /does not say which version.*npm install/],
    ['echo damaged >&2; exit 1', /does not start.*damaged.*npm install/],
  ])('that does `%s` is refused, before a run and in a turn', async (script, why) => {
    const here = installed('codex', script);

    await expect(checkAgent(codex, here)).rejects.toThrow(InputError);
    await expect(checkAgent(codex, here)).rejects.toThrow(why);
    const { end } = await createSetting(codex, here.env).take();
    expect(end).toMatchObject({ kind: 'other', message: expect.stringMatching(why) });
  });
});
