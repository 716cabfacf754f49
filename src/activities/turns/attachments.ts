// Gives a turn the run's attachments.
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { type AttachedFile, isImage } from '../../domain/run/turns/attachments.js';
import { writeBlob } from '../../git/attachments.js';
import type { Repository } from '../../git/repository.js';
import { makePrivateDir, readJson, writeJson } from '../../store/files.js';
import { runFile, type RunFiles } from '../run/files.js';

/** Among the notes, which every agent's sandbox can read and none can write. */
const pathOf = (deps: RunFiles, name: string) => runFile(deps, 'notes', 'attachments', name);

export function attachedFiles(deps: RunFiles): AttachedFile[] {
  return (deps.spec.attachments ?? []).map(({ name, mediaType }) => ({
    name,
    path: pathOf(deps, name),
    mediaType,
  }));
}

/** Writes those that this host lacks. */
export async function provideAttachments(deps: RunFiles & { repo: Repository }) {
  for (const { name, blob } of deps.spec.attachments ?? []) {
    const file = pathOf(deps, name);
    if (existsSync(file)) continue;
    makePrivateDir(path.dirname(file));
    await writeBlob(deps.repo, blob, file);
  }
  return attachedFiles(deps);
}

/** In the folder that a follow-up takes over with the conversations. */
function seenFile(deps: RunFiles, conversation: string): string {
  const name = hash('sha256', conversation).slice(0, 16);
  return runFile(deps, 'agents', `images-${name}.json`);
}

/** A conversation keeps its images, so sending one again would only cost tokens. */
export function unseenImages(deps: RunFiles, conversation: string | null) {
  const images = attachedFiles(deps).filter(isImage);
  const seen = conversation && readJson<string[]>(seenFile(deps, conversation));
  return seen ? images.filter(({ name }) => !seen.includes(name)) : images;
}

/** Call once the conversation has answered: before that, it may not have kept the prompt. */
export function markImagesSeen(deps: RunFiles, conversation: string | null): void {
  if (!conversation || unseenImages(deps, conversation).length === 0) return;
  const names = attachedFiles(deps).map(({ name }) => name);
  writeJson(seenFile(deps, conversation), names);
}
