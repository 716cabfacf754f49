// Asks an ACP agent what it can do. No prompt is sent.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as acp from '@agentclientprotocol/sdk';
import type { Environment } from '../../domain/environment.js';
import { QuintetError } from '../../domain/errors.js';
import { Supervisor } from '../../processes/supervisor.js';
import { type Dialogue, holdDialogue } from '../dialogue.js';
import { otherError } from '../failures.js';
import { endingFor } from './failure.js';
import { greet, modelFault, modelSetting, newSession, resumeMethod, streamOf } from './session.js';

const PATIENCE_MS = 60_000;

export interface Answers {
  version: string | null;
  resumes: boolean;
  takesModel: boolean;
}

/** Rejects with a QuintetError when the agent cannot open a session, or lacks one of `models`. */
export async function interview(
  command: [string, ...string[]],
  env: Environment,
  models: string[],
): Promise<Answers> {
  // Not in the user's checkout: an agent may write where it starts, or run what it finds there.
  const cwd = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'quintet-')));
  const supervisor = new Supervisor(path.join(cwd, '.processes'));
  const signal = AbortSignal.timeout(PATIENCE_MS);

  const talk: Dialogue['talk'] = async (child) => {
    const { agent } = acp.client({ name: 'quintet' }).connect(streamOf(child));
    try {
      const greeting = await greet(agent);
      const setting = modelSetting(await newSession(agent, { cwd, mcpServers: [] }));
      const fault = models.map((model) => modelFault(model, setting?.models)).find(Boolean);
      if (fault) return otherError(fault);
      const output: Answers = {
        version: greeting.agentInfo?.version ?? null,
        resumes: resumeMethod(greeting) !== undefined,
        takesModel: setting !== undefined,
      };
      return { type: 'result', output };
    } catch (error) {
      return endingFor(error);
    }
  };

  try {
    const dialogue = { name: command[0], command, cwd, talk };
    const end = await holdDialogue(dialogue, { supervisor, env, signal, onResult() {} });
    if (end.type === 'error') throw new QuintetError(end.message);
    return end.output as Answers;
  } catch (error) {
    if (error !== signal.reason) throw error;
    throw new QuintetError(
      `It did not answer in ${PATIENCE_MS / 1000} s. Check that its command starts it as an ACP agent.`,
    );
  } finally {
    supervisor.close();
    rmSync(cwd, { recursive: true, force: true });
  }
}
