// Remembers which checkpoint a checkout's index holds. Most turns change no file, and finding that
// out then takes one call of git instead of three.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { Checkpoint } from '../../domain/run/spec.js';
import { textOrEmpty } from '../../store/files.js';

export class IndexNote {
  private readonly file: string;

  constructor(
    private readonly index: string,
    private readonly base: string,
  ) {
    this.file = `${index}.note`;
  }

  /** Undefined once anything has rewritten the index. */
  read(): Checkpoint | undefined {
    const [commit = '', tree = '', digest] = textOrEmpty(this.file).split(' ');
    return digest && digest === this.digest() ? { commit, tree } : undefined;
  }

  write({ commit, tree }: Checkpoint): Checkpoint {
    // Overwriting a file makes some file systems flush it.
    this.drop();
    // The digest comes last, so that a note which was cut short matches nothing.
    writeFileSync(this.file, `${commit} ${tree} ${this.digest()}`);
    return { commit, tree };
  }

  drop(): void {
    rmSync(this.file, { force: true });
  }

  private digest(): string {
    const hash = createHash('sha256').update(this.base);
    return hash.update(existsSync(this.index) ? readFileSync(this.index) : '').digest('hex');
  }
}
