// The secrets that a scan has found in a run's change. They are hidden in whatever is shown of the run.
import { readJson, writeJson } from './files.js';
import type { Home } from './home.js';

export const HIDDEN = '[secret]';

const SHORTEST_START = 12;

/** A line that was clipped for display can end in the middle of a secret. */
function hideWithItsStarts(text: string, value: string): string {
  const start = value.slice(0, SHORTEST_START);
  let [hidden, from] = ['', 0];
  for (let at; (at = text.indexOf(start, from)) >= 0;) {
    let length = start.length;
    while (length < value.length && text[at + length] === value[length]) length++;
    hidden += text.slice(from, at) + HIDDEN;
    from = at + length;
  }
  return hidden + text.slice(from);
}

export class FoundSecrets {
  private readonly file: string;
  private readonly scanFile: string;
  private values: string[];

  constructor(home: Home, runId: string) {
    this.file = home.run(runId, 'secrets.json');
    this.scanFile = home.run(runId, 'secret-scan.json');
    this.values = this.read();
  }

  get any(): boolean {
    return this.values.length > 0;
  }

  /** Also takes in what another activity has found meanwhile. */
  add(found: string[]): void {
    const known = this.read();
    this.values = [...new Set([...known, ...found])].sort((a, b) => b.length - a.length);
    if (this.values.length > known.length) writeJson(this.file, this.values);
  }

  /** What the last scan found, if `key` names what it scanned. */
  lastScan<Found>(key: string): Found[] | undefined {
    const last = readJson<{ key: string; found: Found[] }>(this.scanFile);
    return last?.key === key ? last.found : undefined;
  }

  keepScan(key: string, found: { values: string[] }[]): void {
    this.add(found.flatMap(({ values }) => values));
    writeJson(this.scanFile, { key, found });
  }

  readonly hide = (text: string): string => this.values.reduce(hideWithItsStarts, text);

  private read(): string[] {
    return readJson<string[]>(this.file) ?? [];
  }
}
