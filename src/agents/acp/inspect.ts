// Asks an ACP agent what it can do. No prompt is sent.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as acp from '@agentclientprotocol/sdk';
import type { Environment } from '../../domain/environment.js';
import { QuintetError, withHint } from '../../domain/errors.js';
import { timeLimit } from '../../domain/time-limit.js';
import { Supervisor } from '../../processes/supervisor.js';
import type { TurnEnd } from '../agent.js';
import { talkOverStdio } from '../shared/agent-process.js';
import { otherError } from '../shared/failures.js';
import { turnEndFor } from './failure.js';
import {
  initializeAgent,
  modelFault,
  modelSetting,
  newSession,
  resumeMethod,
  streamOf,
} from './session.js';
import type { Confine } from '../../processes/confine.js';

const TIMEOUT_MS = 60_000;

export interface Answers {
  version: string | null;
  resumes: boolean;
  takesModel: boolean;
}

/** Rejects with a QuintetError when the agent cannot open a session, or lacks one of `models`. */
export async function inspectAcpAgent(
  command: [string, ...string[]],
  env: Environment,
  models: string[],
  confine?: Confine,
): Promise<Answers> {
  // Not in the user's checkout: an agent may write where it starts, or run what it finds there.
  const dir = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'quintet-')));
  const cwd = path.join(dir, 'empty');
  mkdirSync(cwd);
  const supervisor = new Supervisor(path.join(dir, 'processes'));
  const signal = timeLimit(TIMEOUT_MS);

  async function talk(child: ChildProcessWithoutNullStreams): Promise<TurnEnd> {
    const { agent } = acp.client({ name: 'quintet' }).connect(streamOf(child));
    try {
      const initialized = await initializeAgent(agent);
      const setting = modelSetting(await newSession(agent, { cwd, mcpServers: [] }));
      const fault = models.map((model) => modelFault(model, setting?.models)).find(Boolean);
      if (fault) return otherError(withHint(...fault));
      const output: Answers = {
        version: initialized.agentInfo?.version ?? null,
        resumes: resumeMethod(initialized) !== undefined,
        takesModel: setting !== undefined,
      };
      return { type: 'result', output };
    } catch (error) {
      return turnEndFor(error);
    }
  }

  try {
    const end = await talkOverStdio(
      { command, cwd, openings: { write: [cwd] } },
      { supervisor, env, signal, confine, onResult() {} },
      talk,
    );
    if (end.type === 'error') {
      throw new QuintetError(end.message, 'Check its command and model in the configuration.');
    }
    return end.output as Answers;
  } catch (error) {
    if (error !== signal.reason) throw error;
    throw new QuintetError(
      `It did not answer in ${TIMEOUT_MS / 1000} s.`,
      'Check that its command starts it as an ACP agent.',
    );
  } finally {
    supervisor.close();
    rmSync(dir, { recursive: true, force: true });
  }
}
