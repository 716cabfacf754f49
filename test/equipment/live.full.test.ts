// `doctor --live`, with the real programs and with command agents.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { Diagnosis } from '../../src/client/index.js';
import type { Environment } from '../../src/domain/environment.js';
import { type Reply, say } from '../support/model-server.js';
import { makeRepo, userState } from '../support/repo.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { ScriptedAgent } from '../support/script.js';
import { World } from '../support/world.js';
import { claude, codex, modelFor, type Program } from './support.js';

const STEPS = ['sign-in', 'shell', 'sandbox', 'hand-off'];
const REFUSED: Reply = { type: 'error', status: 401 };

async function doctor(config: object, env: Environment = {}, files: Record<string, string> = {}) {
  const world = new World({ TMPDIR: scratchDir(), ...env });
  const repo = makeRepo({ 'quintet.yaml': JSON.stringify(config), ...files });
  const before = userState(repo);
  const { stdout, exitCode } = await world.cli(['doctor', '--live', '--json'], { cwd: repo });
  const { checks, unproved } = JSON.parse(stdout) as { checks: Diagnosis[]; unproved: string[] };
  const step = (name: string) => checks.find(({ live }) => live?.step === name)!;
  expect(checks.filter(({ live, level }) => !live && level === 'problem')).toEqual([]);
  expect([userState(repo), readdirSync(path.join(world.home, 'runs'))]).toEqual([before, []]);
  expect(existsSync(path.join(world.home, 'caches'))).toBe(false);
  return { exitCode, step, unproved, levels: STEPS.map((name) => step(name).level).join(' ') };
}

async function withModel(program: Program, replies: Reply[], env: Environment = {}) {
  const server = await modelFor(() => replies);
  const config = { agent: 'real', agents: { real: program.agent } };
  return { ...(await doctor(config, { ...program.env(server.url), ...env })), server };
}

const check = (program: Program) => program.run('sh check.sh');
const done = (program: Program) => program.handOff({ summary: 'The check has run.' });

test.each([claude, codex])('$name passes all four, and the cost is told', async (program) => {
  const { exitCode, levels, step, server } = await withModel(program, [
    check(program),
    done(program),
  ]);
  expect([exitCode, levels, server.requests.length]).toEqual([0, 'ok ok ok ok', 2]);
  expect(step('cost').live!.usage).toMatchObject({ inputTokens: 200, outputTokens: 40 });
  expect(step('cost').detail).toMatch(
    program === claude ? /^\$0\.\d+; 240 tokens/ : /no cost in dollars/,
  );
});

test.each([claude, codex])('$name with a refused key fails at sign-in', async (program) => {
  const { exitCode, levels, step } = await withModel(program, [REFUSED]);
  expect([exitCode, levels]).toEqual([1, 'problem note note note']);
  expect(step('sign-in').detail).toMatch(program === claude ? /ANTHROPIC_API_KEY/ : /codex login/);
});

const claudeSettings = (settings: object) => ({
  CLAUDE_CONFIG_DIR: writeFiles(scratchDir(), { 'settings.json': JSON.stringify(settings) }),
});

test('a shell that is denied fails, whatever the model says of it', async () => {
  const env = claudeSettings({ permissions: { deny: ['Bash'] } });
  const { exitCode, levels, step } = await withModel(claude, [check(claude), done(claude)], env);
  expect([exitCode, levels]).toEqual([1, 'ok problem note ok']);
  expect(step('shell').detail).toContain('settings.json');
});

test("a sandbox that the user's settings open fails", async () => {
  const env = claudeSettings({ sandbox: { excludedCommands: ['sh *'] } });
  const { exitCode, levels, step } = await withModel(claude, [check(claude), done(claude)], env);
  expect([exitCode, levels]).toEqual([1, 'ok ok problem ok']);
  expect(step('sandbox').detail).toMatch(
    /user's checkout.*reading role's.*private files.*ports.*settings.json/,
  );
});

test('an answer in prose fails the hand-off', async () => {
  const { exitCode, levels } = await withModel(codex, [check(codex), say('All is well.')]);
  expect([exitCode, levels]).toEqual([1, 'ok ok ok problem']);
});

test('a command agent that knows only its roles is asked once, as an explorer', async () => {
  const agent = new ScriptedAgent({});
  const { exitCode, levels, unproved } = await doctor({
    agent: 'mine',
    agents: { mine: { type: 'command', command: agent.command } },
  });
  expect([exitCode, levels, agent.roles()]).toEqual([0, 'ok note note ok', ['explorer']]);
  expect(unproved).toEqual(['mine shell', 'mine sandbox']);
});

test("a confined command agent of the repository's own passes all four", async () => {
  const script = `#!/bin/sh\nsh check.sh\necho '{"type":"result","output":{"summary":"Ran."}}'\n`;
  const agents = { mine: { type: 'command', command: ['./agent.sh'], sandbox: true } };
  const { levels, unproved } = await doctor({ agent: 'mine', agents }, {}, { 'agent.sh': script });
  expect([levels, unproved]).toEqual(['ok ok ok ok', []]);
});
