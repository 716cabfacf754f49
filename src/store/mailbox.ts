// Messages between the members of a team, one file each, so that they outlast any process.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { listDir, readJson, writeJson } from './files.js';

export interface TeamMessage {
  /** Derived from what it says, so that a repeated turn does not send it twice. */
  id: string;
  from: string;
  to: string;
  text: string;
  /** How many messages led up to this one, itself included. */
  depth: number;
  at: string;
  read: boolean;
}

export class Mailbox {
  constructor(private readonly dir: string) {}

  /** The oldest first. */
  all(): TeamMessage[] {
    return listDir(this.dir)
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => readJson<TeamMessage>(path.join(this.dir, name)) ?? [])
      .sort((a, b) => a.at.localeCompare(b.at));
  }

  unread(to: string): TeamMessage[] {
    return this.all().filter((message) => message.to === to && !message.read);
  }

  post(message: TeamMessage): void {
    if (!existsSync(this.fileOf(message))) writeJson(this.fileOf(message), message);
  }

  markRead(message: TeamMessage): void {
    writeJson(this.fileOf(message), { ...message, read: true });
  }

  private fileOf({ id }: TeamMessage): string {
    return path.join(this.dir, `${id}.json`);
  }
}
