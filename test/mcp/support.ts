// The official MCP client, connected to the built `quintet mcp`.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import {
  type CallToolResult,
  type ElicitRequestFormParams,
  ElicitRequestSchema,
  type ElicitResult,
} from '@modelcontextprotocol/sdk/types.js';
import { readFileSync } from 'node:fs';
import { commitFiles } from '../support/repo.js';
import { atEnd } from '../support/scratch.js';
import { CLI, type Scenario, type World } from '../support/world.js';

/** What the person does with one form. */
export type Reply = ElicitResult | ((withdrawn: AbortSignal) => Promise<ElicitResult>);

export const fills = (content: Record<string, string>): ElicitResult => ({
  action: 'accept',
  content,
});

/** A scenario whose configuration is the repository's own, as no tool takes one. */
export function repoFor(world: World, scenario: Scenario = {}) {
  const { repo, config, agent } = world.arrange(scenario);
  commitFiles(repo, { 'quintet.yaml': readFileSync(config, 'utf8') });
  return { repo, agent };
}

export async function connect(world: World, options: { forms: boolean; cwd?: string }) {
  const capabilities = options.forms ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: 'test', version: '1' }, { capabilities });
  const [forms, replies, faults]: [ElicitRequestFormParams[], Reply[], Error[]] = [[], [], []];
  // A line on stdout that is not protocol arrives here.
  client.onerror = (error) => faults.push(error);
  if (options.forms) {
    client.setRequestHandler(ElicitRequestSchema, ({ params }, { signal }) => {
      forms.push(params as ElicitRequestFormParams);
      const reply = replies.shift() ?? { action: 'cancel' };
      return typeof reply === 'function' ? reply(signal) : reply;
    });
  }
  const { env } = world;
  const server = { command: process.execPath, args: [CLI, 'mcp'], cwd: options.cwd ?? env.HOME };
  await client.connect(new StdioClientTransport({ ...server, env, stderr: 'ignore' }));
  atEnd(() => client.close());

  async function raw(name: string, input: object, signal?: AbortSignal) {
    const call = { name, arguments: { ...input } };
    const result = (await client.callTool(call, undefined, { signal })) as CallToolResult;
    const texts = result.content.map((block) => (block.type === 'text' ? block.text : ''));
    if (result.isError) throw new Error(texts.join('\n'));
    return texts;
  }
  const call = async (name: string, input: object = {}) => JSON.parse((await raw(name, input))[0]!);

  return {
    client,
    forms,
    faults,
    raw,
    call,
    /** Queues what the person does with the next forms. */
    person: (...next: Reply[]) => void replies.push(...next),
    async wait(id: string) {
      for (;;) {
        const status = await call('wait', { id });
        if (status.state !== 'running') return status;
      }
    },
    async pages(name: string, input: object): Promise<string[]> {
      const pages = [];
      for (let offset: string | undefined = '0'; offset;) {
        const [text, more] = await raw(name, { ...input, offset: Number(offset) });
        pages.push(text!);
        offset = more?.match(/\d+/)?.[0];
      }
      return pages;
    },
  };
}
