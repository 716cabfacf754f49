import type { RunSpec } from '../../domain/run/spec.js';
import type { Home } from '../../store/home.js';

/** A run, and where this host keeps its files. */
export interface RunFiles {
  spec: RunSpec;
  home: Home;
}

export const runFile = ({ home, spec }: RunFiles, ...parts: string[]) =>
  home.run(spec.id, ...parts);
