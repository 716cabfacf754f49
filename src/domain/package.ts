import { fileURLToPath } from 'node:url';

/** Where a file of Quintet's own lies. This module is two folders deep as source, built and bundled. */
export function inPackage(file: string): string {
  return fileURLToPath(new URL(`../../${file}`, import.meta.url));
}
