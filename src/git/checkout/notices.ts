// What the person should hear of their checkouts. It waits on disk for the next step that can warn.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { readJson, writeJson } from '../../store/files.js';

export class Notices {
  private readonly file: string;

  constructor(runDir: string) {
    this.file = path.join(runDir, 'notices.json');
  }

  add(text: string): void {
    writeJson(this.file, [...new Set(readJson<string[]>(this.file)).add(text)]);
  }

  take(): string[] {
    const texts = readJson<string[]>(this.file) ?? [];
    rmSync(this.file, { force: true });
    return texts;
  }
}
