import { readFile } from 'node:fs/promises';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { AttachedImage } from '../agent.js';

export function imageBlocks(images: AttachedImage[] = []): Promise<ContentBlock[]> {
  return Promise.all(
    images.map(async ({ path, mediaType }) => ({
      type: 'image' as const,
      mimeType: mediaType,
      data: await readFile(path, 'base64'),
    })),
  );
}
