// What every tool has in common: strict input, progress reports while it works, and a bounded reply.
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { explainError } from '../domain/render/explain-error.js';
import type { Quintet, ShownRun } from '../client/index.js';
import { withHint } from '../domain/errors.js';
import { clip, printable, printableJson } from '../domain/text.js';
import { PAGE_CHARS, type Page } from './paging.js';

export interface Context {
  mcp: McpServer;
  quintet: Quintet;
  /** The plan as the terminal shows it, so that a person approves the same thing wherever they are. */
  planView: (shown: ShownRun) => string;
}

/** What a tool is given for one call. */
export type Call = Context & { signal: AbortSignal };

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  title: string;
  description: string;
  input: Shape;
  annotations: ToolAnnotations;
  run(this: void, input: z.output<z.ZodObject<Shape>>, call: Call): Promise<CallToolResult>;
}

/** Only types the input of `run`. */
export const tool = <Shape extends z.ZodRawShape>(definition: Tool<Shape>): Tool => definition;

const HEARTBEAT_MS = 10_000;

export const runId = z.string().max(255).describe("The run's id; a sub-issue's is LEAD.KEY");

const block = (text: string) => ({ type: 'text' as const, text });

export function data(value: Record<string, unknown>): CallToolResult {
  const json = printableJson(value);
  return { content: [block(json)], structuredContent: JSON.parse(json) as typeof value };
}

/** The hint for the next page is a block of its own, so that the pages join into the whole. */
export function page({ text, next }: Page, whenEmpty: string): CallToolResult {
  const more = next === null ? [] : [block(`[There is more. Call again with offset ${next}.]`)];
  return { content: [block(printable(text) || whenEmpty), ...more] };
}

export function addTool(context: Context, { name, input, run, ...definition }: Tool): void {
  // Strict, so that a model that passes `yes` or `choice` is refused, and cannot think it was obeyed.
  const inputSchema = z.strictObject(input);
  context.mcp.registerTool(name, { ...definition, inputSchema }, async (given, call) => {
    const progressToken = call._meta?.progressToken;
    let progress = 0;
    const heartbeat = setInterval(() => {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress };
      call.sendNotification({ method: 'notifications/progress', params }).catch(() => {});
    }, HEARTBEAT_MS);
    try {
      return await run(given, { ...context, signal: call.signal });
    } catch (error) {
      const [problem, hint] = explainError(error);
      // Each is cut by itself, so that a long problem does not cost the hint.
      const text = withHint(clip(problem, PAGE_CHARS / 2), clip(hint, PAGE_CHARS / 2));
      return { content: [block(printable(text))], isError: true };
    } finally {
      clearInterval(heartbeat);
    }
  });
}
