import { readFile } from 'node:fs/promises';
import type { SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import type { AttachedImage } from '../agent.js';

/** A prompt with images has to be a stream of messages. Claude Code scales down one that is too large. */
export function withImages(text: string, images: AttachedImage[] = []) {
  async function* asMessage(): AsyncGenerator<SDKUserMessage> {
    const blocks = await Promise.all(
      images.map(async ({ path, mediaType }) => ({
        type: 'image' as const,
        source: {
          type: 'base64' as const,
          media_type: mediaType,
          data: await readFile(path, 'base64'),
        },
      })),
    );
    const content = [...blocks, { type: 'text' as const, text }];
    yield { type: 'user', message: { role: 'user', content }, parent_tool_use_id: null };
  }
  return images.length > 0 ? asMessage() : text;
}
