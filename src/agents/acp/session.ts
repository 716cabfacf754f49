// Opening a session with an ACP agent, and choosing its model.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { type Explanation, known, QuintetError } from '../../domain/errors.js';
import { someOf } from '../../domain/text.js';

const { initialize, session } = acp.methods.agent;

export interface Session {
  id: string;
  options: acp.SessionConfigOption[];
}

export function streamOf(child: ChildProcessWithoutNullStreams): acp.Stream {
  return acp.ndJsonStream(
    Writable.toWeb(child.stdin),
    Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>,
  );
}

/** Quintet offers no files and no terminal: the agent works in the checkout with its own. */
export async function initializeAgent(agent: acp.ClientContext): Promise<acp.InitializeResponse> {
  const initialized = await agent.request(initialize, {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: 'quintet', version: '1' },
  });
  if (initialized.protocolVersion === acp.PROTOCOL_VERSION) return initialized;
  throw new QuintetError(
    `It speaks version ${initialized.protocolVersion} of ACP, and Quintet speaks ${acp.PROTOCOL_VERSION}.`,
    'Update whichever is older.',
  );
}

/** How it continues a conversation, if it does. `load` replays the whole of it first. */
export function resumeMethod({ agentCapabilities: can }: acp.InitializeResponse) {
  if (can?.sessionCapabilities?.resume) return session.resume;
  return can?.loadSession ? session.load : undefined;
}

export async function newSession(
  agent: acp.ClientContext,
  place: acp.NewSessionRequest,
): Promise<Session> {
  const { sessionId, configOptions } = await agent.request(session.new, place);
  return { id: sessionId, options: configOptions ?? [] };
}

/** The session's setting for the model, with the values that it takes. */
export function modelSetting({ options }: Session): { id: string; models: string[] } | undefined {
  const option = options.find(({ category, id }) => (category ?? id) === 'model');
  if (option?.type !== 'select') return undefined;
  const choices = option.options.flatMap((each) => ('group' in each ? each.options : each));
  return { id: option.id, models: choices.map(({ value }) => value) };
}

/** Why an agent with these models, or with no choice of model, cannot take `model`. */
export function modelFault(model: string, models: string[] | undefined): Explanation | undefined {
  if (!models) {
    return [
      `It offers no choice of model, so it cannot take "${model}".`,
      "Leave the model out, and choose it in the agent's own command or settings.",
    ];
  }
  if (models.includes(model)) return undefined;
  const alike = models.filter((each) => each.includes(model));
  return [
    `It has no model "${model}".`,
    `Use one of: ${someOf(alike.length > 0 ? alike : models, 12)}.`,
  ];
}

export async function chooseModel(
  agent: acp.ClientContext,
  opened: Session,
  model: string,
): Promise<void> {
  const setting = modelSetting(opened);
  const fault = modelFault(model, setting?.models);
  if (fault) throw new QuintetError(...fault);
  await agent.request(session.setConfigOption, {
    sessionId: opened.id,
    configId: known(setting, 'model setting').id,
    value: model,
  });
}
