import { lstatSync } from 'node:fs';
import type { Environment } from '../../domain/environment.js';
import { execProgram } from '../../processes/programs.js';

const PATHS_AT_ONCE = 400;

/** The bytes that each takes on the disk. No link is followed. */
export async function sizesOf(paths: string[], env: Environment): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  const folders: string[] = [];
  for (const each of paths) {
    const stat = lstatSync(each, { throwIfNoEntry: false });
    if (stat?.isDirectory()) folders.push(each);
    else sizes.set(each, (stat?.blocks ?? 0) * 512);
  }
  for (let start = 0; start < folders.length; start += PATHS_AT_ONCE) {
    const args = ['-sk', ...folders.slice(start, start + PATHS_AT_ONCE)];
    // It exits with 1 when a file goes while it counts, and still prints every sum.
    const { stdout } = await execProgram('du', args, { env, maxBuffer: Infinity }).catch(
      (error: Error & { code?: unknown; stdout: string }) => {
        if (error.code !== 1) throw error;
        return error;
      },
    );
    for (const [, kilobytes, folder = ''] of stdout.matchAll(/^(\d+)\t(.*)$/gm)) {
      sizes.set(folder, Number(kilobytes) * 1024);
    }
  }
  return sizes;
}
